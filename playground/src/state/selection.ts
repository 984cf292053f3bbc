/** The place in the run that the page shows. */

import { batch, computed } from "@preact/signals";
import { culprit } from "../trace/culprit";
import { litHandles } from "../trace/handles";
import { INPUT, Timeline } from "../trace/timeline";
import type { View } from "./draft";
import { shown } from "./runs";
import { chosenStep, chosenView } from "./store";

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

export function choose(next: number): void {
  const staysAmongSteps = step.value && timeline.value?.steps[next];
  batch(() => {
    if (!staysAmongSteps || view.value !== "ir") chosenView.value = null;
    chosenStep.value = next;
  });
}
