/**
 * Runs the draft as it changes. One request is in flight at a time, so answers cannot overtake
 * each other. Aborting it costs the server a worker, so only a slow one gives way to a newer draft.
 *
 * Checking a model takes many times as long as transforming it. Such a draft is first run with the
 * check at `auto`, and then in full once the user pauses.
 */

import { batch, computed, effect, signal } from "@preact/signals";
import { transformBody } from "../api/bodies";
import * as client from "../api/client";
import type { Answer, Op } from "../api/types";
import { culprit } from "../trace/culprit";
import type { Draft } from "./draft";
import { chosenStep, draft, token } from "./store";

const TYPING_PAUSE_MS = 200;
const WORTH_A_WORKER_MS = 1000;
const PATIENCE_MS = 2000;
const CHECKING_PAUSE_MS = 1200;
const COSTLY = { characters: 20_000, ms: 1500 };
const RETRY_MS = [1000, 2000, 4000, 8000];

export interface Run {
  draft: Draft;
  answer: Answer;
  /** The check that the draft asks for is yet to come. */
  awaitsCheck: boolean;
}

export const latest = signal<Run | null>(null);
/** The last run that got as far as the script. It stays in view while an edit does not parse. */
export const shown = signal<Run | null>(null);
export const trouble = signal<client.Trouble | null>(null);
export const isRunning = signal(false);
export const isCurrent = computed(() => latest.value?.draft === draft.value);
/** Whether `shown` is not what the draft now gives. */
export const isOutdated = computed(
  () =>
    shown.value !== null &&
    (latest.value?.answer.status !== shown.value.answer.status ||
      latest.value.draft !== shown.value.draft ||
      (!!trouble.value && !isCurrent.value)),
);
export const ops = signal<ReadonlyMap<string, Op>>(new Map());

let flight: { draft: Draft; control: AbortController } | null = null;
let isWanted = false;
let timer: number | undefined;
let failures = 0;
let scene = 0;
let sentAt = 0;
let lastCheckMs = 0;
let lastStepsMs = 0;

export function runOnEachChange(): void {
  effect(() => {
    void draft.value;
    void token.value;
    runAfter(latest.peek() ? TYPING_PAUSE_MS : 0);
  });
}

export function runAfter(delay: number): void {
  clearTimeout(timer);
  timer = window.setTimeout(() => void run(), delay);
}

export function stop(): void {
  flight?.control.abort();
}

/** Answers about what was loaded before say nothing of what is loaded now. A slow one is dropped. */
export function forgetRuns(): void {
  scene += 1;
  lastCheckMs = lastStepsMs = 0;
  if (performance.now() - sentAt > WORTH_A_WORKER_MS) stop();
  latest.value = shown.value = null;
}

async function run(): Promise<void> {
  isWanted = true;
  if (flight) {
    // A model's steps are slow too, and sending them again would bring them no sooner.
    const { draft: sent, control } = flight;
    const stepsMs = uncheckedAnswer(sent) ? 0 : lastStepsMs;
    const patience = Math.max(PATIENCE_MS, 2 * stepsMs) - (performance.now() - sentAt);
    if (sent !== draft.value) setTimeout(() => control.abort(), patience);
    return;
  }
  isRunning.value = true;
  while (isWanted) {
    isWanted = false;
    flight = { draft: draft.value, control: new AbortController() };
    await send(flight.draft, flight.control.signal);
  }
  flight = null;
  isRunning.value = false;
}

/** The first half of the run of `sent`, if its check is what comes next. */
function uncheckedAnswer(sent: Draft): Answer | null {
  const run = latest.value;
  return run?.draft === sent && run.awaitsCheck ? run.answer : null;
}

function withTrace(answer: Answer, traced: Answer): Answer {
  const { steps, tilings, ir_before, ir_after, trace_omits } = traced;
  return { ...answer, steps, tilings, ir_before, ir_after, trace_omits };
}

async function send(sent: Draft, signal: AbortSignal): Promise<void> {
  const sentIn = scene;
  sentAt = performance.now();
  const isCostly = sent.payload.length > COSTLY.characters || lastCheckMs > COSTLY.ms;
  const isFirstHalf = sent.check === "on" && isCostly && latest.value?.draft !== sent;
  const traced = uncheckedAnswer(sent); // tracing a model again would take as long as its check
  let answer;
  try {
    const body = transformBody(isFirstHalf ? { ...sent, check: "auto" } : sent, !traced);
    answer = await client.transform(body, { token: token.value, signal });
    if (traced) answer = withTrace(answer, traced);
  } catch (error) {
    if (sentIn !== scene || (signal.aborted && isWanted)) return;
    if (error instanceof client.BadField)
      return accept({ draft: sent, answer: error.asAnswer(), awaitsCheck: false });
    const { kind } = (trouble.value = client.Trouble.of(error));
    if (kind === "down" || kind === "busy")
      runAfter(RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)] ?? 0);
    return;
  }
  failures = 0;
  if (!ops.value.size) void loadOps();
  if (sentIn !== scene) return;
  if (isFirstHalf) lastStepsMs = performance.now() - sentAt;
  else if (answer.ir !== null) lastCheckMs = performance.now() - sentAt;
  const awaitsCheck =
    isFirstHalf && answer.status === "ok" && answer.check.verdict === "not_checked";
  accept({ draft: sent, answer, awaitsCheck });
  if (awaitsCheck && sent === draft.value) runAfter(CHECKING_PAUSE_MS);
}

function accept(run: Run): void {
  const { answer } = run;
  batch(() => {
    trouble.value = null;
    latest.value = run;
    if (answer.ir_before === null && answer.ir === null) return;
    const before = shown.value?.answer;
    if (shown.value?.draft === run.draft && before?.status === answer.status) return; // nothing moves
    const stepIn = ({ steps }: Answer) => steps?.[chosenStep.value ?? -1]?.name;
    if (before && (culprit(answer) !== null || stepIn(before) !== stepIn(answer)))
      chosenStep.value = null;
    shown.value = run;
  });
}

let isLoadingOps = false;

async function loadOps(): Promise<void> {
  if (isLoadingOps) return;
  isLoadingOps = true;
  const list = await client.ops({ token: token.value }).catch(() => []); // the next run asks again
  ops.value = new Map(list.map((op) => [op.name, op]));
  isLoadingOps = false;
}
