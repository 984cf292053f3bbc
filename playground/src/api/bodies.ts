/**
 * A draft as the body of a request. The user's JSON goes in as it was typed: parsing and printing
 * it would turn 1.0 into an integer, and round a 64-bit one.
 */

import { DEFAULT_ENTRY_POINT, type Draft } from "../state/draft";
import { knobNames, withoutComments } from "../state/mlir-text";
import { BadField } from "./client";

type Fields = Record<string, string | false>;

const quote = JSON.stringify;

const isObject = (value: unknown) => value instanceof Object && !Array.isArray(value);
const JSON_FIELDS = {
  target: { fits: isObject, wanted: 'a JSON object such as {"CPU": {"tile": 32}}, or #dlti text' },
  devices: {
    fits: (value: unknown) => Array.isArray(value) && value.every(isObject),
    wanted: 'a JSON list such as [{"name": "/device:GPU:0"}]',
  },
  shapes: { fits: isObject, wanted: 'a JSON object such as {"matmul": [[8, 8], [8, 4], []]}' },
};

export function transformBody(draft: Draft, trace: boolean): string {
  // A value for a knob that was edited away would make the request invalid.
  const knobs = Object.entries(draft.knobs).filter(([name]) =>
    [draft.script, draft.payload].some((text) => knobNames(text).includes(name)),
  );
  return object({
    ...common(draft),
    target: target(draft.target),
    knobs: knobs.length > 0 && quote(Object.fromEntries(knobs)),
    trace: trace && "true",
  });
}

/** `targets` maps a name to a target's text. An empty text leaves the payload's own in force. */
export function sweepBody(draft: Draft, targets: Record<string, string>): string {
  const named = Object.entries(targets).map(
    ([name, text]) => [name, target(text) || "{}"] as const,
  );
  return object({ ...common(draft), targets: object(Object.fromEntries(named)) });
}

export function curlCommand(draft: Draft, url: string, hasToken: boolean): string {
  const words = [
    `curl --fail-with-body '${url.replaceAll("'", "'\\''")}'`,
    ...(hasToken ? ['-H "Authorization: Bearer $TRANSFORMD_TOKEN"'] : []),
    "-H 'Content-Type: application/json' --data-binary @- <<'JSON'",
  ];
  // The quotes stop all expansion, and no line of valid JSON reads JSON.
  return `${words.join(" \\\n  ")}\n${transformBody(draft, false)}\nJSON\n`;
}

function common(draft: Draft): Fields {
  const entryPoint = draft.entryPoint.trim().replace(/^@/, "");
  const hasScript =
    draft.script.trim() !== "" || draft.payload.includes("transform.named_sequence");
  const runs = hasScript && entryPoint ? entryPoint : null;
  return {
    payload: quote(draft.payload),
    script: draft.script.trim() !== "" && quote(draft.script),
    entry_point: runs !== DEFAULT_ENTRY_POINT && quote(runs),
    passes: draft.passes.trim() !== "" && quote([draft.passes.trim()]),
    devices: json("devices", draft.devices),
    shapes: json("shapes", draft.shapes),
    check: quote(draft.check),
    strict: draft.strict && "true",
  };
}

function target(text: string): string | false {
  return withoutComments(text).trimStart().startsWith("#") ? quote(text) : json("target", text);
}

function json(field: keyof typeof JSON_FIELDS, typed: string): string | false {
  const text = withoutComments(typed); // the editors comment a line out with //
  if (!text.trim()) return false;
  const { fits, wanted } = JSON_FIELDS[field];
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    const [, line = 0, column = 0] = /line (\d+) column (\d+)/.exec(message) ?? [];
    const at = { file: field, line: Number(line), column: Number(column) };
    throw new BadField(`\`${field}\` is not valid JSON: ${message}`, at);
  }
  if (!fits(value))
    throw new BadField(`\`${field}\` must be ${wanted}`, { file: field, line: 1, column: 1 });
  return text.trim();
}

function object(fields: Fields): string {
  const given = Object.entries(fields).filter(([, text]) => text);
  return `{\n${given.map(([name, text]) => `${quote(name)}: ${text}`).join(",\n")}\n}`;
}
