/** Diagnostics and hints as one list, errors first. */

import type { Answer, Diagnostic, Location } from "../api/types";

export interface Problem {
  kind: Diagnostic["severity"] | "hint";
  message: string;
  help: string | null;
  at: Location | null;
  notes: Problem[];
}

const ORDER: Problem["kind"][] = ["error", "warning", "hint", "remark", "note"];

export function problemsOf({
  diagnostics,
  hints,
}: Pick<Answer, "diagnostics" | "hints">): Problem[] {
  return [
    ...diagnostics.map((each) => problem(each)),
    // The page asked for the trace, not the user, and the verdict says that there is none.
    ...hints.filter(({ code }) => code !== "no-trace").map((each) => problem(each, "hint")),
  ].sort((one, other) => ORDER.indexOf(one.kind) - ORDER.indexOf(other.kind));
}

function problem(diagnostic: Diagnostic, kind: Problem["kind"] = diagnostic.severity): Problem {
  const { message, help, written_at, location, notes } = diagnostic;
  return {
    kind,
    message,
    help,
    at: written_at ?? location,
    notes: notes.map((note) => problem(note)),
  };
}
