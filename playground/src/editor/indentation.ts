/** Indents after an opening bracket, and back to its line at the closing one. */

import { indentOnInput, indentService, indentUnit } from "@codemirror/language";
import { withoutComments } from "../state/mlir-text";

const UNIT = "  ";
const FARTHEST = 20_000;

const indentOf = (line: string) => Math.max(0, line.search(/\S/));

/** The indent of the line whose brace is still open at the end of `lines`. */
function openerIndent(lines: string[]): number {
  let depth = 0;
  for (const line of lines.toReversed()) {
    const braces = line.replace(/"(?:[^"\\]|\\.)*"/g, "").match(/[{}]/g) ?? [];
    for (const brace of braces.reverse())
      if ((depth += brace === "}" ? 1 : -1) < 0) return indentOf(line);
  }
  return 0;
}

export const indentation = [
  indentUnit.of(UNIT),
  indentOnInput(),
  indentService.of((context, position) => {
    const { from } = context.lineAt(position, 1);
    const above = withoutComments(context.state.sliceDoc(Math.max(0, from - FARTHEST), from));
    const lines = above.split("\n").filter((line) => line.trim());
    if (/^\s*\}/.test(context.textAfterPos(position, 1))) return openerIndent(lines);
    const last = lines.at(-1) ?? "";
    if (/[{([]\s*$|^\s*\^.*:\s*$/.test(last)) return indentOf(last) + UNIT.length;
    return null; // as the line above
  }),
];
