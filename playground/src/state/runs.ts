/**
 * Runs the draft as it changes. One run is in flight at a time, so answers cannot overtake each
 * other. Aborting it costs the server a worker, so only a slow one gives way to a newer draft.
 *
 * A run proves its steps, which is quick. Testing the numbers can take far longer, so it is a
 * request of its own that nothing waits for, and that takes nothing away if it does not end.
 */

import { batch, computed, effect, signal } from "@preact/signals";
import { transformBody } from "../api/bodies";
import * as client from "../api/client";
import { BadField, errorOf, retryMs, Trouble } from "../api/trouble";
import type { Answer } from "../api/types";
import { bookmark, findBookmark, type Bookmark } from "../trace/bookmarks";
import { culprit } from "../trace/culprit";
import type { Draft } from "./draft";
import { askServer, doubtServer } from "./server";
import { chosenStep, draft, token } from "./store";

const TYPING_PAUSE_MS = 200;
const WORTH_A_WORKER_MS = 1000;
const PATIENCE_MS = 2000;
const TESTING_PAUSE_MS = 1200;
const COSTLY = { characters: 20_000, ms: 1000 };
const JUDGED: Answer["status"][] = ["ok", "mismatch", "unverified"];

export interface Run {
  draft: Draft;
  answer: Answer;
  /** The test of the numbers that the draft asks for is yet to come. */
  awaitsTest?: boolean;
  /** Why that test never ended. */
  untested?: string;
}

export const latest = signal<Run | null>(null);
/** The last run that got as far as the script. It stays in view while an edit does not parse. */
export const shown = signal<Run | null>(null);
export const trouble = signal<Trouble | null>(null);
export const isRunning = signal(false);
export const isCurrent = computed(() => latest.value?.draft === draft.value);
export const isTesting = computed(() => isCurrent.value && !!latest.value?.awaitsTest);
/** Whether `shown` is not what the draft now gives, or is not yet known to be. */
export const isOutdated = computed(
  () => shown.value !== null && (shown.value !== latest.value || !isCurrent.value),
);

let flight: { draft: Draft; control: AbortController } | null = null;
let test: AbortController | undefined;
let isWanted = false;
let timer: number | undefined;
let failures = 0;
let scene = 0;
let sentAt = 0;
let lastRunMs = 0;
let lastTestMs = 0;
/** The step that the user chose last. An edit that fails leads away from it only for a while. */
let chosen: Bookmark | null = null;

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
  test?.abort();
}

/** Answers about what was loaded before say nothing of what is loaded now. A slow one is dropped. */
export function forgetRuns(): void {
  scene += 1;
  lastRunMs = lastTestMs = 0;
  if (performance.now() - sentAt > WORTH_A_WORKER_MS) stop();
  latest.value = shown.value = chosen = null;
}

async function run(): Promise<void> {
  isWanted = true;
  test?.abort();
  test = undefined;
  if (flight) {
    // A large model is slow each time, and sending it again would bring it no sooner.
    const { draft: sent, control } = flight;
    const patience = Math.max(PATIENCE_MS, 2 * lastRunMs) - (performance.now() - sentAt);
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
  if (isTesting.value && latest.value && !trouble.value) await testNumbers(latest.value);
}

/** As quick as the draft allows: proved, or not checked at all. */
export function untested(given: Draft): Draft {
  return given.check === "on" ? { ...given, check: "auto" } : given;
}

async function send(sent: Draft, signal: AbortSignal): Promise<void> {
  const sentIn = scene;
  sentAt = performance.now();
  let answer;
  try {
    const body = transformBody(untested(sent), { trace: true });
    answer = await client.transform(body, { token: token.value, signal });
  } catch (error) {
    if (sentIn !== scene || (signal.aborted && isWanted)) return;
    if (error instanceof BadField) return accept({ draft: sent, answer: error.asAnswer() });
    trouble.value = Trouble.of(error);
    if (!trouble.value.mayPass) return;
    doubtServer();
    return runAfter(retryMs(failures++));
  }
  failures = 0;
  void askServer();
  if (sentIn !== scene) return;
  if (answer.ir !== null) lastRunMs = performance.now() - sentAt;
  const awaitsTest = sent.check === "on" && JUDGED.includes(answer.status);
  accept({ draft: sent, answer, awaitsTest });
}

async function testNumbers(run: Run): Promise<void> {
  const own = (test = new AbortController());
  if (run.draft.payload.length > COSTLY.characters || lastTestMs > COSTLY.ms)
    await new Promise((resume) => setTimeout(resume, TESTING_PAUSE_MS));
  if (draft.value !== run.draft) return;
  const began = performance.now();
  let outcome: Partial<Run>;
  try {
    const call = { token: token.value, signal: own.signal };
    const tested = await client.transform(transformBody(run.draft), call);
    const { status, check, diagnostics, legality, ir } = tested;
    outcome = JUDGED.includes(status)
      ? { answer: { ...run.answer, status, check, diagnostics, legality, ir } }
      : { untested: errorOf(tested) };
  } catch (error) {
    outcome = { untested: own.signal.aborted ? "it was stopped" : Trouble.of(error).title };
  }
  if (test !== own || latest.value !== run) return;
  lastTestMs = performance.now() - began;
  accept({ ...run, awaitsTest: false, ...outcome });
}

function accept(run: Run): void {
  const { answer } = run;
  batch(() => {
    trouble.value = null;
    latest.value = run;
    if (answer.ir_before === null && answer.ir === null) return;
    const before = shown.value;
    shown.value = run;
    if (!before || (before.draft === run.draft && before.answer.status === answer.status)) return;
    if (chosenStep.value !== null) chosen = bookmark(before.answer, chosenStep.value);
    chosenStep.value = chosen && culprit(answer) === null ? findBookmark(answer, chosen) : null;
  });
}
