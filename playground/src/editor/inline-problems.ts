/** Underlines each problem, and says it below its line. */

import { setDiagnostics } from "@codemirror/lint";
import { Decoration, WidgetType, type EditorView } from "@codemirror/view";
import type { Problem } from "../trace/problems";
import { clipped } from "../ui/words";
import { element, lastLineOfOp, prose, rangeAt } from "./basics";
import { layer } from "./layer";

const MOST_SHOWN = 500;
const MOST_ON_A_LINE = 3;
const SEVERITIES = {
  error: "error",
  warning: "warning",
  hint: "warning",
  remark: "info",
  note: "info",
} as const;

class Message extends WidgetType {
  constructor(
    private readonly kind: string,
    private readonly text: string,
  ) {
    super();
  }

  override eq(other: Message): boolean {
    return other.kind === this.kind && other.text === this.text;
  }

  toDOM(): HTMLElement {
    return element(
      "div",
      `inline-problem ${this.kind}`,
      element("b", "", this.kind),
      " ",
      ...(this.kind === "remark" ? [this.text] : prose(this.text)),
    );
  }
}

const messages = layer();
export const inlineProblems = messages.extension;

export function showProblems(view: EditorView, file: string, problems: Problem[]): void {
  const { doc } = view.state;
  const here = problems
    .flatMap((problem) => [problem, ...problem.notes])
    .flatMap(({ at, kind, message }) =>
      at?.file === file && at.line > 0
        ? { kind, message: clipped(message, 300), ...rangeAt(doc, at) }
        : [],
    )
    .slice(0, MOST_SHOWN);
  const counts = new Map<number, number>();
  const widgets = here.flatMap(({ from, kind, message }) => {
    const { to } = doc.line(lastLineOfOp(doc, doc.lineAt(from).number));
    const above = counts.get(to) ?? 0;
    counts.set(to, above + 1);
    const widget = new Message(kind, message);
    return above < MOST_ON_A_LINE
      ? Decoration.widget({ widget, block: true, side: 1 + above }).range(to)
      : [];
  });
  const underlines = here.map((each) => ({ ...each, severity: SEVERITIES[each.kind] }));
  view.dispatch(setDiagnostics(view.state, underlines), { effects: messages.set(widgets) });
}
