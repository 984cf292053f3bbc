/** What is known of whether a step is right. docs/checking.md defines the outcomes. */

import type { Finding, Step } from "../api/types";

export type Outcome = Finding["outcome"];

/** From the weakest. */
export const TONES = {
  refuted: "bad",
  unverified: "bad",
  trusted: "unsure",
  assumed: "unsure",
  tested: "remark",
  proved: "good",
} satisfies Record<Outcome, string>;

export function weakest(findings: Finding[]): Outcome | undefined {
  const outcomes = Object.keys(TONES) as Outcome[];
  return outcomes.find((outcome) => findings.some((each) => each.outcome === outcome));
}

/** A built-in rewrite with no condition is right for every input. A mere look has no outcome. */
export function outcomeOf({ legality, diff, engine, outcome }: Step): Outcome | undefined {
  const isAlwaysRight = diff && engine === "builtin" && outcome === "ok";
  return weakest(legality) ?? (isAlwaysRight ? "proved" : undefined);
}
