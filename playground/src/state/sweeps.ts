/** Runs a sweep and gathers its points. Where the server may measure, it then times them. */

import { computed, effect, signal, untracked } from "@preact/signals";
import { measureBody, sweepBody, transformBody } from "../api/bodies";
import * as client from "../api/client";
import { isSameKnob, type Knobs } from "../api/knobs";
import { errorOf, retryMs, Trouble } from "../api/trouble";
import type { Measured, Measurement, Point } from "../api/types";
import { course } from "./course";
import { isSameDraft, type Draft } from "./draft";
import { shown, untested } from "./runs";
import { askServer, doubtServer, version } from "./server";
import { draft, loads, sweepTargets, token } from "./store";

export const OWN = "own";
const EFFORT = { seconds: 0.2, patience: 2 };

export interface Sweep {
  draft: Draft;
  ticked: string[];
  /** Name to text. */
  targets: Record<string, string>;
  fixed: Knobs;
  stage: "sweeping" | "timing" | "ended";
  points: Point[];
  /** By the index of the point. */
  times: Record<number, Measurement>;
  baselines?: Measured;
  trouble?: Trouble;
}

export const ticked = computed(() => {
  const known = [OWN, ...Object.keys(course.value.targets)];
  const chosen = known.filter((name) => sweepTargets.value.includes(name));
  return chosen.length ? chosen : [OWN];
});

export const ownName = computed(() =>
  draft.value.target.trim() ? "your target" : "the payload's own target",
);

/** A knob with no list of options cannot be swept, so it keeps the value that was typed. */
const fixed = computed<Knobs>(() => {
  const unlisted = shown.value?.answer.knobs.filter(({ options }) => !options) ?? [];
  return Object.fromEntries(
    Object.entries(draft.value.knobs).filter(([name]) => unlisted.some((it) => it.name === name)),
  );
});

export const sweep = signal<Sweep | null>(null);

/** Whether the last sweep is about this draft. Choosing one of its points does not outdate it. */
export const isSweepCurrent = computed(() => {
  const [swept, now] = [sweep.value, draft.value];
  if (!swept || swept.ticked.join() !== ticked.value.join()) return false;
  return (
    isSameDraft({ ...swept.draft, knobs: now.knobs, target: now.target }, now) &&
    (!swept.ticked.includes(OWN) || Object.values(swept.targets).includes(now.target)) &&
    Object.keys({ ...swept.fixed, ...fixed.value }).every((name) =>
      isSameKnob(swept.fixed[name], fixed.value[name]),
    )
  );
});

let flight: AbortController | undefined;
let retry: number | undefined;
let failures = 0;

export function stopSweep(): void {
  clearTimeout(retry);
  flight?.abort();
}

export function watchSweeps(): void {
  effect(() => {
    if (!isSweepCurrent.value) stopSweep();
  });
  effect(() => {
    void loads.value;
    flight?.abort();
    flight = undefined;
    sweep.value = null;
  });
  effect(() => {
    void token.value;
    untracked(() => {
      if (sweep.value?.trouble?.kind === "token" && isSweepCurrent.value) void runSweep();
    });
  });
}

export async function runSweep(): Promise<void> {
  stopSweep();
  const own = (flight = new AbortController());
  const call = { token: token.value, signal: own.signal };
  const targets = ticked.value.map((name) =>
    name === OWN ? [ownName.value, draft.value.target] : [name, course.value.targets[name]],
  );
  let state: Sweep = {
    draft: draft.value,
    ticked: ticked.value,
    targets: Object.fromEntries(targets) as Sweep["targets"],
    fixed: fixed.value,
    stage: "sweeping",
    points: [],
    times: {},
  };
  const update = (change: Partial<Sweep>) => {
    state = { ...state, ...change };
    if (flight === own) sweep.value = state;
  };
  update({});
  try {
    const body = sweepBody(state.draft, state.targets, state.fixed);
    for await (const points of client.sweep(body, call))
      update({ points: [...state.points, ...points] });
    await askServer();
    if (version.value?.measure) for await (const change of timings(state, call)) update(change);
    failures = 0;
    update({ stage: "ended" });
  } catch (error) {
    const trouble = Trouble.of(own.signal.aborted ? own.signal.reason : error);
    update({ stage: "ended", trouble });
    if (!trouble.mayPass) return;
    doubtServer();
    retry = window.setTimeout(() => void runSweep(), retryMs(failures++));
  }
}

/** One request for each point, so that the plot grows and Stop is heard soon. */
async function* timings(swept: Sweep, call: client.Call): AsyncGenerator<Partial<Sweep>> {
  const measure = async (body: string) => {
    const measured = await client.measure(body, call);
    if (measured.status === "ok") return measured;
    throw new Trouble("refused", "The points cannot be timed", errorOf(measured));
  };
  const points = swept.points.filter(({ status }) => status === "ok");
  if (!points[0]) return;
  yield { stage: "timing" };
  const baselines = ["unscheduled" as const, "numpy" as const];
  const first = untested(draftAt(swept, points[0]));
  yield { baselines: await measure(measureBody(first, [], { ...EFFORT, baselines })) };
  let { times } = swept;
  for (const point of points.toSorted((one, other) => one.index - other.index)) {
    const at = untested(draftAt(swept, point));
    const [time] = (await measure(measureBody(at, [at.knobs], { ...EFFORT, baselines: [] })))
      .points;
    if (time) yield { times: (times = { ...times, [point.index]: time }) };
  }
}

export function draftAt({ draft, targets, fixed }: Sweep, { knobs, target }: Point): Draft {
  return { ...draft, knobs: { ...knobs, ...fixed }, target: targets[target ?? ""] ?? "" };
}

/** The script with a point's knobs and queries as constants, which mlir-opt can run. */
export async function pinnedScript(swept: Sweep, point: Point): Promise<string> {
  const body = transformBody(untested(draftAt(swept, point)), { pin: true });
  const answer = await client.transform(body, { token: token.value });
  if (answer.pinned_script === null) throw new Error(errorOf(answer));
  return answer.pinned_script;
}
