/** Completion and hover text: ops from /v1/ops, and handles from the last run. */

import {
  autocompletion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { hoverTooltip, type EditorView, type Tooltip } from "@codemirror/view";
import type { Op } from "../api/types";
import { ops, shown } from "../state/runs";
import { contents } from "../trace/handles";
import { element } from "./basics";

const WORD = /%[\w$.]+(?:#\d+)?|[a-zA-Z_][\w$.]*/g;
const NEARBY = 20_000;

export function opHover(file?: string) {
  return hoverTooltip((view, position) => hover(view, position, file));
}

export function opCompletion(file: string) {
  return autocompletion({
    override: [(context) => completeOp(context, file), completeValue],
    icons: false,
  });
}

function completeOp(context: CompletionContext, file: string): CompletionResult | null {
  const word = context.matchBefore(/[%@!#^]?[\w$.]*/);
  const line = context.state.doc.lineAt(context.pos);
  if (!word || !/^([a-z]|$)/.test(word.text) || (word.text.length < 2 && !context.explicit))
    return null;
  const before = line.text.slice(0, word.from - line.from);
  const isQuoted = /ops\{\[[^\]]*"$|operation_name .*"$|op_name = "$|!transform\.op<"$/.test(
    before,
  );
  // Elsewhere a word is a keyword or a type, and Enter should not turn it into an op.
  if (!isQuoted && !/^\s*(%[^=]*=\s*)?$/.test(before)) return null;
  const wantsTransforms = file === "script" && !isQuoted;
  const options = [...ops.value.values()]
    .filter((op) => !(isQuoted && op.engine))
    .map((op) => ({
      label: op.name,
      detail: op.engine === "mlir-opt" ? "needs mlir-opt" : undefined,
      boost: op.engine === "mlir-opt" ? -50 : !!op.engine === wantsTransforms ? 50 : -99,
      info: () => describe(op),
    }));
  return { from: word.from, options, validFor: /^[\w.]*$/ };
}

function completeValue(context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/%[\w$]*/);
  if (!word) return null;
  const above = context.state.sliceDoc(Math.max(0, word.from - NEARBY), word.from);
  const options = [...new Set(above.match(/%[\w$]+/g))].map((label) => ({ label }));
  return { from: word.from, options, validFor: /^%[\w$]*$/ };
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
  const dom = op ? describe(op) : describeHandle(word[0], line.number, file);
  const pos = start + word.index;
  return dom && { pos, end: pos + word[0].length, above: true, create: () => ({ dom }) };
}

function describe({ name, summary, usage, constraints, consumes, engine }: Op): HTMLElement {
  const parts = [
    element("code", "name", name),
    summary && element("p", "", summary),
    usage && element("pre", "", usage),
    ...constraints.map((each) => element("div", "quiet", each)),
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
