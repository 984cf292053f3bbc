/** Hover text: ops from /v1/ops, and handles from the last run. */

import { hoverTooltip, type EditorView, type Tooltip } from "@codemirror/view";
import type { Op } from "../api/types";
import { shown } from "../state/runs";
import { ops } from "../state/server";
import { contents } from "../trace/handles";
import { element, prose } from "./basics";

const WORD = /%[\w$.]+(?:#\d+)?|[a-zA-Z_][\w$.]*/g;

export function opHover(file?: string) {
  return hoverTooltip((view, position) => hover(view, position, file));
}

function hover(view: EditorView, position: number, file?: string): Tooltip | null {
  const line = view.state.doc.lineAt(position);
  const start = Math.max(line.from, position - 200);
  const word = [
    ...view.state.sliceDoc(start, Math.min(line.to, position + 200)).matchAll(WORD),
  ].find(
    (match) => start + match.index <= position && position <= start + match.index + match[0].length,
  );
  if (!word) return null;
  const op = ops.value.get(word[0]);
  const dom = op ? describeOp(op) : describeHandle(word[0], line.number, file);
  const pos = start + word.index;
  return dom && { pos, end: pos + word[0].length, above: true, create: () => ({ dom }) };
}

export function describeOp({
  name,
  summary,
  usage,
  constraints,
  consumes,
  engine,
}: Op): HTMLElement {
  const parts = [
    element("code", "name", name),
    summary && element("p", "", ...prose(summary)),
    usage && element("pre", "", usage),
    ...constraints.map((each) => element("div", "quiet", ...prose(each))),
    consumes.length > 0 &&
      element("p", "warning", `Consumes ${consumes.map((each) => `%${each}`).join(", ")}.`),
    engine === "mlir-opt" && element("p", "warning", "Runs only on a server that has mlir-opt."),
  ];
  return element("div", "op-help", ...parts.filter((part) => part instanceof HTMLElement));
}

/** What the nearest step above that gave this name last bound to it. */
function describeHandle(name: string, line: number, file?: string): HTMLElement | null {
  const handles = (shown.value?.answer.steps ?? [])
    .filter(({ location }) => location && location.file === file && location.line <= line)
    .sort((one, other) => (one.location?.line ?? 0) - (other.location?.line ?? 0))
    .map(({ results }) =>
      results.filter((each) => [each.name, each.name.split("#")[0]].includes(name)),
    )
    .findLast((found) => found.length);
  const rows = handles?.map((each) =>
    element("div", "", element("code", "name", each.name), ` ${contents(each)}`),
  );
  return rows ? element("div", "op-help", ...rows) : null;
}
