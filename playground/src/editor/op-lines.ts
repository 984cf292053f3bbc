/** Which lines of the payload, as it was typed, are which op's. */

import type { Text } from "@codemirror/state";
import type { ModelOp } from "../trace/inputs";

/** With its regions. The text is not parsed, so this goes by indentation. */
export function linesOf(
  doc: Text,
  { written_at: at }: ModelOp,
): { first: number; last: number } | null {
  if (at?.file !== "payload" || at.line < 1 || at.line > doc.lines) return null;
  const depth = doc.line(at.line).text.search(/\S/);
  let last = at.line;
  for (let next = last + 1; next <= doc.lines; next++) {
    const { text } = doc.line(next);
    const indent = text.search(/\S/);
    if (indent < 0) continue;
    if (indent < depth || (indent === depth && !/^\s*([})^:]|->|(in|out)s ?\()/.test(text))) break;
    last = next;
  }
  return { first: at.line, last };
}

/** The innermost op at a position. */
export function opAt(doc: Text, ops: ModelOp[], position: number): ModelOp | undefined {
  const { number, from } = doc.lineAt(position);
  const begun = ops.filter(({ written_at: at }) => at?.file === "payload" && at.line <= number);
  const onLine = begun.filter(({ written_at: at }) => at?.line === number);
  const before = onLine.findLast(({ written_at: at }) => (at?.column ?? 0) <= position - from + 1);
  let op = before ?? onLine[0] ?? begun.at(-1);
  while (op && (linesOf(doc, op)?.last ?? 0) < number) op = ops[op.parent ?? -1];
  return op;
}
