/**
 * A draft as the body of a request. The user's JSON goes in as it was typed: parsing and printing
 * it would turn 1.0 into an integer, and round a 64-bit one.
 */

import { DEFAULT_ENTRY_POINT, type Draft } from "../state/draft";
import { Trouble } from "./client";

type Fields = Record<string, string | false>;

const quote = JSON.stringify;

export function transformBody(draft: Draft, trace: boolean): string {
  const knobs = Object.entries(draft.knobs).filter(([name]) => hasKnob(draft, name));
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
    devices: json("Devices", draft.devices),
    shapes: json("Shapes", draft.shapes),
    check: quote(draft.check),
    strict: draft.strict && "true",
  };
}

/** A value for a knob that was edited away would make the request invalid. */
function hasKnob({ payload, script }: Draft, name: string): boolean {
  return [script, payload].some((text) => text.includes(quote(name)));
}

function target(text: string): string | false {
  return text.trimStart().startsWith("#") ? quote(text) : json("Target", text);
}

function json(field: string, text: string): string | false {
  if (!text.trim()) return false;
  try {
    JSON.parse(text);
  } catch (error) {
    throw new Trouble("refused", `${field}: not valid JSON`, (error as Error).message);
  }
  return text.trim();
}

function object(fields: Fields): string {
  const given = Object.entries(fields).filter(([, text]) => text);
  return `{\n${given.map(([name, text]) => `${quote(name)}: ${text}`).join(",\n")}\n}`;
}
