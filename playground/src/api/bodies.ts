/**
 * A draft as the body of a request. The user's JSON goes in as it was typed: parsing and printing
 * it would turn 1.0 into an integer, and round a 64-bit one.
 */

import { DEFAULT_ENTRY_POINT, type Draft } from "../state/draft";
import { knobNames, withoutComments } from "../state/mlir-text";
import { knobJson, type Knobs } from "./knobs";
import { typedJson } from "./typed-json";
import type { CompileRequest, MeasureRequest, SweepRequest, TransformRequest } from "./types";

/** Each field of a request as JSON text, or false to leave it out. */
type Fields<Request> = { [Name in keyof Request]?: string | false };

const quote = JSON.stringify;

export function transformBody(
  draft: Draft,
  asks: Pick<TransformRequest, "trace" | "pin"> = {},
): string {
  return object<TransformRequest>({ ...single(draft), ...quoted(asks) });
}

export function compileBody(draft: Draft, asks: Pick<CompileRequest, "emit" | "cpu">): string {
  return object<CompileRequest>({ ...single(draft), ...quoted(asks) });
}

export function measureBody(
  draft: Draft,
  points: Knobs[],
  asks: Pick<MeasureRequest, "baselines" | "seconds" | "patience">,
): string {
  return object<MeasureRequest>({
    ...common(draft),
    target: target(draft.target),
    points: `[${points.map((each) => knobs(each)).join()}]`,
    ...quoted(asks),
  });
}

/** `targets` maps a name to a target's text. An empty text leaves the payload's own in force. */
export function sweepBody(draft: Draft, targets: Record<string, string>, fixed: Knobs): string {
  const named = Object.entries(targets).map(
    ([name, text]) => [name, target(text) || "{}"] as const,
  );
  return object<SweepRequest>({
    ...common(draft),
    targets: object(Object.fromEntries(named)),
    knobs: knobs(fixed, (json) => `[${json}]`),
  });
}

export function curlCommand(draft: Draft, url: string, hasToken: boolean): string {
  const words = [
    `curl --fail-with-body '${url.replaceAll("'", "'\\''")}'`,
    ...(hasToken ? ['-H "Authorization: Bearer $TRANSFORMD_TOKEN"'] : []),
    "-H 'Content-Type: application/json' --data-binary @- <<'JSON'",
  ];
  // The quotes stop all expansion, and no line of valid JSON reads JSON.
  return `${words.join(" \\\n  ")}\n${transformBody(draft)}\nJSON\n`;
}

function single(draft: Draft): Fields<TransformRequest | CompileRequest> {
  // A value for a knob that was edited away would make the request invalid.
  const declared = Object.entries(draft.knobs).filter(([name]) =>
    [draft.script, draft.payload].some((text) => knobNames(text).includes(name)),
  );
  return {
    ...common(draft),
    target: target(draft.target),
    knobs: declared.length > 0 && knobs(Object.fromEntries(declared)),
  };
}

function common(draft: Draft): Fields<Omit<SweepRequest, "knobs" | "targets">> {
  const entryPoint = draft.entryPoint.trim().replace(/^@/, "");
  const hasScript =
    draft.script.trim() !== "" || draft.payload.includes("transform.named_sequence");
  const runs = hasScript && entryPoint ? entryPoint : null;
  return {
    payload: quote(draft.payload),
    script: draft.script.trim() !== "" && quote(draft.script),
    entry_point: runs !== DEFAULT_ENTRY_POINT && quote(runs),
    passes: draft.passes.trim() !== "" && quote([draft.passes.trim()]),
    devices: typedJson("devices", draft.devices),
    shapes: typedJson("shapes", draft.shapes),
    check: quote(draft.check),
    strict: draft.strict && "true",
  };
}

function target(text: string): string | false {
  const isDlti = withoutComments(text).trimStart().startsWith("#");
  return isDlti ? quote(text) : typedJson("target", text);
}

function knobs(values: Knobs, wrap = (json: string) => json): string {
  const entries = Object.entries(values).map(
    ([name, value]) => `${quote(name)}: ${wrap(knobJson(value))}`,
  );
  return `{${entries.join(", ")}}`;
}

function quoted<Request extends object>(asks: Request): Fields<Request> {
  const entries = Object.entries(asks).map(([name, value]) => [name, quote(value)]);
  return Object.fromEntries(entries) as Fields<Request>;
}

function object<Request>(fields: Fields<Request>): string {
  const given = Object.entries<string | false | undefined>(fields).filter(([, text]) => text);
  return `{\n${given.map(([name, text]) => `${quote(name)}: ${text}`).join(",\n")}\n}`;
}
