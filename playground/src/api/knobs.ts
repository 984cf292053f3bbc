/** The values of knobs, which may be numbers that a double cannot hold. */

/** A number as it is written, such as 9007199254740993 or 1.0. */
interface Literal {
  literal: string;
}

export type KnobValue = boolean | number | string | Literal;
export type Knobs = Record<string, KnobValue>;

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/;

export function isKnobValue(value: unknown): value is KnobValue {
  if (typeof value !== "object") return true;
  return !!value && "literal" in value && NUMBER.test(String(value.literal));
}

export function knobJson(value: KnobValue): string {
  return typeof value === "object" ? value.literal : JSON.stringify(value);
}

export function knobText(value: KnobValue): string {
  return typeof value === "object" ? value.literal : String(value);
}

export function isSameKnob(one: KnobValue | null | undefined, other: typeof one): boolean {
  return one != null && other != null ? knobJson(one) === knobJson(other) : one === other;
}

export function typedKnob(text: string): KnobValue {
  if (text === "true" || text === "false") return text === "true";
  if (!NUMBER.test(text)) return text;
  return Number.isSafeInteger(Number(text)) && /^-?\d+$/.test(text) ? +text : { literal: text };
}

/** As `JSON.parse`, but the long integers under `knobs` keep their digits. */
export function parseWithKnobs(json: string): unknown {
  const parsed = JSON.parse(json) as { knobs?: unknown };
  if (!/\d{16}/.test(JSON.stringify(parsed.knobs ?? null))) return parsed;
  const keepDigits = (_: string, value: unknown, { source = "" } = {}) =>
    /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? { literal: source } : value;
  return { ...parsed, knobs: (JSON.parse(json, keepDigits) as typeof parsed).knobs };
}
