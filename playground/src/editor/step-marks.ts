/** Marks the chosen step's line, and the lines that its handles' ops came from. */

import { Decoration, type EditorView } from "@codemirror/view";
import type { Location, Step } from "../api/types";
import type { LitHandle } from "../trace/handles";
import { lastLineOfOp } from "./basics";
import { layer } from "./layer";

const marks = layer();
export const stepMarks = marks.extension;

/** Returns the first line that it marked. */
export function showStep(
  view: EditorView,
  file: string,
  step: Step | undefined,
  handles: LitHandle[],
): number | undefined {
  const { doc } = view.state;
  const classes = new Map<number, string>();
  const mark = (at: Location | null | undefined, name: string) => {
    if (at?.file !== file || at.line < 1 || at.line > doc.lines || classes.has(at.line)) return;
    for (let line = at.line; line <= lastLineOfOp(doc, at.line); line++) classes.set(line, name);
  };
  mark(step?.location, "step-line");
  const resultsFirst = handles.toSorted((a, b) => +(b.role === "gives") - +(a.role === "gives"));
  for (const { targets, colour } of resultsFirst)
    for (const { origin } of targets) mark(origin, `lit ${colour}`);
  const lines = [...classes].map(([line, name]) =>
    Decoration.line({ class: name }).range(doc.line(line).from),
  );
  view.dispatch({ effects: marks.set(lines) });
  return [...classes.keys()][0];
}
