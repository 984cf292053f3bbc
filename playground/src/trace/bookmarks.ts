/** Finds a step again after an edit has added or removed others. */

import type { Answer } from "../api/types";
import { INPUT } from "./timeline";

export type Bookmark = "input" | "result" | { name: string; occurrence: number };

export function bookmark(answer: Answer, position: number): Bookmark {
  const name = answer.steps?.[position]?.name;
  if (name === undefined) return position === INPUT ? "input" : "result";
  return { name, occurrence: positionsOf(answer, name).indexOf(position) };
}

/** null stands for the result. */
export function findBookmark(answer: Answer, wanted: Bookmark): number | null {
  if (typeof wanted === "string") return wanted === "input" ? INPUT : null;
  const positions = positionsOf(answer, wanted.name);
  return positions[wanted.occurrence] ?? positions.at(-1) ?? null;
}

function positionsOf({ steps }: Answer, name: string): number[] {
  return (steps ?? []).flatMap((step, at) => (step.name === name ? at : []));
}
