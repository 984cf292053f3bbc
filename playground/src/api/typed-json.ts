/** The JSON that a user types into a field. Its faults are found here, where its lines are known. */

import { withoutComments } from "../state/mlir-text";
import { BadField } from "./trouble";

const isObject = (value: unknown) => value instanceof Object && !Array.isArray(value);
const FIELDS = {
  target: { fits: isObject, wanted: 'a JSON object such as {"CPU": {"tile": 32}}, or #dlti text' },
  devices: {
    fits: (value: unknown) => Array.isArray(value) && value.every(isObject),
    wanted: 'a JSON list such as [{"name": "/device:GPU:0"}]',
  },
  shapes: { fits: isObject, wanted: 'a JSON object such as {"matmul": [[8, 8], [8, 4], []]}' },
};

/** The text as it goes into a request, or false if there is none. */
export function typedJson(field: keyof typeof FIELDS, typed: string): string | false {
  const text = withoutComments(typed); // the editors comment a line out with //
  if (!text.trim()) return false;
  const fault = (words: string, line = 1, column = 1) =>
    new BadField(`\`${field}\` ${words}`, { file: field, line, column });
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    const [, line = 0, column = 0] = /line (\d+) column (\d+)/.exec(message) ?? [];
    throw fault(`is not valid JSON: ${message}`, Number(line), Number(column));
  }
  if (!FIELDS[field].fits(value)) throw fault(`must be ${FIELDS[field].wanted}`);
  const repeated = repeatedKey(text);
  if (!repeated) return text.trim();
  const above = text.slice(0, repeated.index).split("\n");
  throw fault(
    `has the key ${repeated[1]} twice`,
    above.length,
    [...(above.at(-1) ?? "")].length + 1,
  );
}

/** A parser would keep the last of the two, and say nothing. */
function repeatedKey(json: string): RegExpExecArray | undefined {
  const open: Set<string>[] = [];
  for (const token of json.matchAll(/("(?:[^"\\]+|\\.)*")(\s*:)?|[{}]/g)) {
    if (token[0] === "{") open.push(new Set());
    if (token[0] === "}") open.pop();
    if (!token[1] || !token[2]) continue;
    const key = JSON.parse(token[1]) as string;
    if (open.at(-1)?.has(key)) return token;
    open.at(-1)?.add(key);
  }
}
