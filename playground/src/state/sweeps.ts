/** Runs a sweep and gathers its points. */

import { computed, signal } from "@preact/signals";
import { sweepBody } from "../api/bodies";
import * as client from "../api/client";
import type { Point } from "../api/types";
import type { Draft } from "./draft";
import { course } from "./scenes";
import { draft, sweepTargets, token } from "./store";

export interface Sweep {
  draft: Draft;
  targets: Record<string, string>;
  points: Point[];
  isRunning: boolean;
  trouble?: client.Trouble;
}

/** Name to text: the samples that are ticked, or else the draft's own. */
export const targets = computed<Record<string, string>>(() => {
  const ticked = Object.entries(course.value.targets).filter(([name]) =>
    sweepTargets.value.includes(name),
  );
  const { target } = draft.value;
  const own = target.trim() ? "your target" : "the payload's own target";
  return Object.fromEntries(ticked.length ? ticked : [[own, target]]);
});

const last = signal<Sweep | null>(null);

/** The last sweep, while it is about this draft. Choosing one of its points does not outdate it. */
export const sweep = computed(() => {
  const swept = last.value;
  const fields = Object.keys(draft.value) as (keyof Draft)[];
  const isSame = (field: keyof Draft) =>
    field === "knobs" || field === "target" || swept?.draft[field] === draft.value[field];
  const isAboutThis =
    fields.every(isSame) && JSON.stringify(swept?.targets) === JSON.stringify(targets.value);
  return isAboutThis ? swept : null;
});

let flight: AbortController | undefined;

export function stopSweep(): void {
  flight?.abort();
}

export async function runSweep(): Promise<void> {
  stopSweep();
  const own = (flight = new AbortController());
  let state: Sweep = { draft: draft.value, targets: targets.value, points: [], isRunning: true };
  const update = (change: Partial<Sweep>) => {
    state = { ...state, ...change };
    if (flight === own) last.value = state;
  };
  update({});
  try {
    const body = sweepBody(state.draft, state.targets);
    for await (const points of client.sweep(body, { token: token.value, signal: own.signal }))
      update({ points: [...state.points, ...points] });
    update({ isRunning: false });
  } catch (error) {
    update({ isRunning: false, trouble: client.Trouble.of(error) });
  }
}
