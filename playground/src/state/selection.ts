/** The place in the run that the page shows, and the op that it follows. */

import { batch, computed } from "@preact/signals";
import { culprit } from "../trace/culprit";
import { litHandles } from "../trace/handles";
import { Family, modelOps, type ModelOp } from "../trace/inputs";
import { INPUT, Timeline } from "../trace/timeline";
import type { View } from "./draft";
import { shown } from "./runs";
import { chosenStep, chosenView, followedKey, moves } from "./store";

export const timeline = computed(
  () => shown.value && new Timeline(shown.value.answer, shown.value.draft.payload),
);
export const blamed = computed(() => shown.value && culprit(shown.value.answer));

/** `INPUT`, a step's number, or the timeline's `end`. */
export const position = computed(() => {
  const end = timeline.value?.end ?? 0;
  return Math.max(INPUT, Math.min(chosenStep.value ?? blamed.value ?? end, end));
});
export const step = computed(() => timeline.value?.steps[position.value]);
export const handles = computed(() => (step.value ? litHandles(step.value) : []));
export const view = computed<View>(() => chosenView.value ?? (step.value ? "diff" : "ir"));

export const inputOps = computed(() => modelOps(shown.value?.answer.input_ops ?? []));
export const followed = computed(() => inputOps.value.find(({ key }) => key === followedKey.value));
export const family = computed(() => followed.value && new Family(inputOps.value, followed.value));

/** The numbers of the steps that have to do with the followed op, or of all. */
export const history = computed(() =>
  (timeline.value?.steps ?? []).flatMap((each, at) =>
    (family.value?.isTouchedBy(each) ?? true) || at === blamed.value ? at : [],
  ),
);

export function choose(next: number): void {
  const staysAmongSteps = step.value && timeline.value?.steps[next];
  batch(() => {
    if (!staysAmongSteps || view.value !== "ir") chosenView.value = null;
    chosenStep.value = next;
    moves.value++;
  });
}

/** A chosen step that has no part in the op's history gives way to its like that has. */
export function follow(op: ModelOp | undefined): void {
  if (op === followed.value) return;
  const [before, at] = [history.value, position.value];
  batch(() => {
    followedKey.value = op?.key ?? null;
    moves.value++;
    if (!step.value || history.value.includes(at)) return;
    const [steps, place] = [timeline.value?.steps ?? [], JSON.stringify(step.value.location)];
    const isAlike = (number: number) => JSON.stringify(steps[number]?.location) === place;
    const alike = history.value.filter(isAlike);
    chosenStep.value = alike[before.filter(isAlike).indexOf(at)] ?? alike[0] ?? steps.length;
  });
}

/** For a click on a line. One on a function's own line is more likely the start of an edit. */
export function followClicked(number: number | null | undefined): void {
  const op = inputOps.value[number ?? -1];
  if (op && !op.is_scope) follow(op);
}
