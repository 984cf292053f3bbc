/** Loads lessons, links and kept drafts, and sees that no edit is lost to one of them. */

import { batch, computed, effect, signal } from "@preact/signals";
import { readScene, type Draft, type Scene } from "./draft";
import { BadLink, decodeLink, encodeLink, isLink } from "./links";
import { forgetRuns } from "./runs";
import { shelve } from "./shelf";
import { keep, recall } from "./storage";
import {
  chosenStep,
  chosenView,
  draft,
  edit,
  inputTab,
  lessonId,
  notice,
  sweepTargets,
} from "./store";

const SAVING_PAUSE_MS = 400;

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

/** The draft as a lesson or link gave it, which needs no shelving. */
let unedited: Draft | null = draft.value;
/** The draft that the address bar's link holds. */
let linked: Draft | null = null;

export async function start(): Promise<void> {
  course.value = (await (await fetch("static/course.json")).json()) as typeof course.value;
  // This tab's own draft comes first, since another tab may have saved later.
  const kept = parse(recall("sessionStorage", "scene") ?? recall("localStorage", "scene"));
  const [first] = course.value.lessons;
  if (kept) load(kept.scene, kept.isEdited);
  else if (first) openLesson(first);
  await openLink();
  addEventListener("hashchange", () => void openLink());
  addEventListener("pagehide", save);
  effect(() => {
    if (draft.value !== linked && isLink(location.hash))
      history.replaceState(null, "", location.pathname + location.search);
  });
  effect(() => {
    scene();
    const timer = setTimeout(save, SAVING_PAUSE_MS);
    return () => clearTimeout(timer);
  });
}

export function openLesson(chosen: Lesson): void {
  load(readScene({ ...chosen, lesson: chosen.id }), false);
}

export function openFiles(texts: Partial<Draft>): void {
  batch(() => {
    forgetRuns();
    edit(texts);
    lessonId.value = chosenStep.value = chosenView.value = null;
  });
}

export function openBlank(): void {
  const script = `!op = !transform.any_op

transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
  transform.yield
}
`;
  load(readScene({ draft: { script } }), false);
}

export async function shareLink(): Promise<string> {
  const shared = scene();
  const fragment = await encodeLink(shared);
  linked = shared.draft;
  if (draft.value === linked) history.replaceState(null, "", fragment);
  return new URL(fragment, location.href).href;
}

async function openLink(): Promise<void> {
  if (!isLink(location.hash)) return;
  try {
    const opened = await decodeLink(location.hash);
    linked = opened.draft;
    load(opened, false);
  } catch (error) {
    if (!(error instanceof BadLink)) throw error;
    notice.value = { text: error.message, isError: true };
  }
}

function scene(): Scene {
  return {
    draft: draft.value,
    lesson: lessonId.value,
    step: chosenStep.value,
    view: chosenView.value,
    sweepTargets: sweepTargets.value,
  };
}

export function load(next: Scene, isEdited: boolean): void {
  batch(() => {
    if (draft.value !== unedited && !isSame(draft.value, next.draft)) {
      shelve(lesson.value?.title ?? "Your own", scene());
      notice.value = { text: "Your edits are kept: find them at the end of the list of examples." };
    }
    unedited = isEdited ? null : next.draft;
    forgetRuns();
    draft.value = next.draft;
    lessonId.value = next.lesson;
    chosenStep.value = next.step;
    chosenView.value = next.view;
    sweepTargets.value = next.sweepTargets;
    inputTab.value = "payload";
  });
}

function isSame(one: Draft, other: Draft): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

let wasKept = true;

function save(): void {
  const text = JSON.stringify({ scene: scene(), isEdited: draft.value !== unedited });
  const isKept = [keep("sessionStorage", "scene", text), keep("localStorage", "scene", text)];
  if (wasKept && !isKept.includes(true))
    notice.value = {
      text: "The browser has no room for this draft, so a reload would lose it. Download it.",
      isError: true,
    };
  wasKept = isKept.includes(true);
}

function parse(kept: string | null): { scene: Scene; isEdited: boolean } | null {
  try {
    const { scene, isEdited } = JSON.parse(kept ?? "") as { scene: unknown; isEdited: boolean };
    return { scene: readScene(scene), isEdited };
  } catch {
    return null;
  }
}
