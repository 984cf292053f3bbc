/** Loads lessons, links and kept drafts, and sees that no edit is lost to one of them. */

import { batch, computed, effect, signal } from "@preact/signals";
import { readScene, SOURCES, type Draft, type Scene } from "./draft";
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
/** The texts as a lesson, link or file last gave them. */
let given: Partial<Draft> = {};
/** The draft that the address bar's link holds. */
let linked: Draft | null = null;

/** Tells this page's saves from another tab's. */
const tab = String(Math.random());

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
    overwrite(texts);
    given = { ...given, ...texts };
    lessonId.value = chosenStep.value = chosenView.value = null;
  });
}

/** Replaces whole texts. If the user typed in one of them, the draft is shelved first. */
export function overwrite(change: Partial<Draft>): void {
  const losesTyping = SOURCES.some((source) => {
    const text = draft.value[source];
    const spare = [change[source] ?? text, given[source], ...Object.values(course.value.targets)];
    return text.trim() && !spare.includes(text);
  });
  if (losesTyping) shelveDraft();
  edit(change);
}

function shelveDraft(): void {
  notice.value = shelve(titleOf(scene()), scene())
    ? { text: "Your edits are kept: find them at the end of the list of examples." }
    : {
        text: "Your edits are at the end of the list of examples, but a reload would lose them: the browser has no room.",
        isError: true,
      };
}

function titleOf({ lesson, draft }: Scene): string {
  const title = course.value.lessons.find(({ id }) => id === lesson)?.title ?? "Your own";
  const name = /func\.func (?:\w+ )?(@[\w$.]{1,30})/.exec(draft.payload)?.[1];
  return name ? `${title} (${name})` : title;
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
    if (draft.value !== unedited && !isSame(draft.value, next.draft)) shelveDraft();
    unedited = isEdited ? null : next.draft;
    given = unedited ?? {};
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
  // All tabs save to one place, and the other tab may be closed by now.
  const last = parse(recall("localStorage", "scene"));
  if (last?.isEdited && last.tab !== tab && !isSame(last.scene.draft, draft.value))
    shelve(titleOf(last.scene), last.scene, last.tab);
  const text = JSON.stringify({ scene: scene(), isEdited: draft.value !== unedited, tab });
  const isKept = [keep("sessionStorage", "scene", text), keep("localStorage", "scene", text)];
  if (wasKept && !isKept.includes(true))
    notice.value = {
      text: "The browser has no room for this draft, so a reload would lose it. Download it.",
      isError: true,
    };
  wasKept = isKept.includes(true);
}

interface Saved {
  scene: Scene;
  isEdited: boolean;
  tab: string;
}

function parse(kept: string | null): Saved | null {
  try {
    const saved = JSON.parse(kept ?? "") as Saved;
    return { ...saved, scene: readScene(saved.scene) };
  } catch {
    return null;
  }
}
