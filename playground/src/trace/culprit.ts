import type { Answer, Location, Step } from "../api/types";

/** The number of the step that a failed run should open on. */
export function culprit({ status, steps, check, diagnostics }: Answer): number | null {
  if (status === "ok" || !steps) return null;
  const error = diagnostics.findLast((each) => each.severity === "error");
  const isBlamed = (step: Step) => isSamePlace(step.location, check.first_bad_step?.location);
  // The steps around a failed one fail with it, and began before it.
  const lastFailed = (test: (step: Step) => boolean) =>
    steps.findLastIndex((step) => step.outcome !== "ok" && test(step));
  const objected = (outcome: string) =>
    steps.findLastIndex(({ legality }) => legality.some((each) => each.outcome === outcome));
  const guesses =
    status === "unverified"
      ? [objected("unverified")]
      : status === "mismatch"
        ? [
            objected("refuted"),
            steps.findIndex((step) => isBlamed(step) && step.diff),
            steps.findIndex(isBlamed),
          ]
        : [
            lastFailed((step) => step.message === error?.message),
            lastFailed((step) => step.depth === 0),
          ];
  return guesses.find((number) => number >= 0) ?? null;
}

function isSamePlace(one: Location | null, other: Location | null | undefined): boolean {
  return (
    !!one && one.file === other?.file && one.line === other.line && one.column === other.column
  );
}
