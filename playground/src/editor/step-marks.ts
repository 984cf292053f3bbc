/** Marks the chosen step's line, the followed op, and the lines that the step has to do with. */

import { Decoration, type EditorView } from "@codemirror/view";
import type { Location, Step } from "../api/types";
import type { LitHandle } from "../trace/handles";
import type { Family, ModelOp } from "../trace/inputs";
import { lastLineOfOp } from "./basics";
import { layer } from "./layer";
import { linesOf } from "./op-lines";

const marks = layer();
export const stepMarks = marks.extension;

export interface Marked {
  step?: Step;
  handles?: LitHandle[];
  ops?: ModelOp[];
  followed?: ModelOp;
  family?: Family;
}

/** Returns the line that matters most. */
export function showStep(view: EditorView, file: string, marked: Marked): number | undefined {
  const { step, handles = [], ops = [], followed, family } = marked;
  const { doc } = view.state;
  const classes = new Map<number, string>();
  const mark = (at: Location | null | undefined, name: string) => {
    if (at?.file !== file || at.line < 1 || at.line > doc.lines || classes.has(at.line)) return;
    for (let line = at.line; line <= lastLineOfOp(doc, at.line); line++) classes.set(line, name);
  };
  mark(step?.location, "step-line");
  for (const { kind, location, sites } of step?.buffers ?? [])
    if (kind === "copy" && (family?.isAt(location) ?? true))
      for (const site of sites) mark(site.location, `lit site-${site.role}`);
  const resultsFirst = handles.toSorted((a, b) => +(b.role === "gives") - +(a.role === "gives"));
  for (const { targets, colour } of resultsFirst)
    for (const { origin, input_op } of targets)
      if (family?.has(input_op) ?? true)
        mark(ops[input_op ?? -1]?.written_at ?? origin, `lit ${colour}`);

  const own = followed && file === "payload" ? linesOf(doc, followed) : null;
  const [first] = classes.keys();
  for (let line = own?.first ?? 1; own && line <= own.last; line++)
    classes.set(line, `${classes.get(line) ?? ""} followed`);
  const lines = [...classes].map(([line, name]) =>
    Decoration.line({ class: name }).range(doc.line(line).from),
  );
  view.dispatch({ effects: marks.set(lines) });
  return own?.first ?? first;
}
