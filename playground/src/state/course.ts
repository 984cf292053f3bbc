/** The lessons and the sample targets. */

import { computed, signal } from "@preact/signals";
import type { Draft } from "./draft";
import { lessonId } from "./store";

export interface Lesson {
  id: string;
  title: string;
  exercise: string;
  draft: Partial<Draft>;
}

export const course = signal<{ lessons: Lesson[]; targets: Record<string, string> }>({
  lessons: [],
  targets: {},
});
export const lesson = computed(() => course.value.lessons.find(({ id }) => id === lessonId.value));

export async function loadCourse(): Promise<void> {
  course.value = (await (await fetch("static/course.json")).json()) as typeof course.value;
}
