/**
 * Loads lessons, links and kept drafts. Each edit goes to the shelf at once, so that nothing which
 * replaces the draft can lose it. Web storage only says what to open after a reload.
 */

import { batch, effect, signal, untracked } from "@preact/signals";
import { course, loadCourse, type Lesson } from "./course";
import { isSameDraft, readScene, SOURCES, type Draft, type Scene } from "./draft";
import { titleOf } from "./draft-titles";
import { BadLink, decodeLink, encodeLink, isLink } from "./links";
import { forgetRuns } from "./runs";
import {
  discard,
  findShelved,
  migrateShelf,
  newId,
  readShelf,
  shelf,
  shelve,
  unwritten,
  type Shelved,
} from "./shelf";
import { keep, recall } from "./storage";
import * as store from "./store";
import { draft, notice } from "./store";
import { restoreViewports } from "./viewports";

const SAVING_PAUSE_MS = 400;

/** The open draft's place on the shelf, if it has been edited. */
export const openEntry = signal<Shelved | null>(null);
/** Whether this page made that entry. Another tab may be writing to one that it did not. */
let ownsEntry = false;
/** The draft as it was last loaded or shelved. */
let settled = draft.value;
/** The texts as a lesson, link or file last gave them. */
let given: Partial<Draft> = {};
/** The draft that the address bar's link holds. */
let linked: Draft | null = null;
let hasWarned = false;

export async function start(): Promise<void> {
  await Promise.all([loadCourse(), readShelf().then(migrateShelf)]);
  reopen();
  await openLink();
  addEventListener("hashchange", () => void openLink());
  addEventListener("focus", () => void readShelf());
  addEventListener("pagehide", save);
  addEventListener("beforeunload", (event) => {
    const isSafe = (id: string) => id === openEntry.value?.id && save();
    if (![...unwritten.keys()].every(isSafe)) event.preventDefault();
  });
  effect(() => {
    if (draft.value !== linked && isLink(location.hash))
      history.replaceState(null, "", location.pathname + location.search);
    if (draft.value !== settled) untracked(() => void shelveEdit());
  });
  effect(() => {
    scene();
    const timer = setTimeout(save, SAVING_PAUSE_MS);
    return () => clearTimeout(timer);
  });
}

function reopen(): void {
  // This tab's own draft comes first, since another tab may have saved later.
  const [own, last] = [saved("sessionStorage"), saved("localStorage")];
  const kept = own ?? last;
  // The first release gave a draft no id, and did not shelve one that was open.
  for (const each of [kept, last?.id ? null : last])
    if (each?.isEdited && !findShelved(each.scene.draft))
      void shelve({
        id: newId(),
        title: titleOf(each.scene),
        savedAt: Date.now(),
        scene: each.scene,
      });
  const [first] = course.value.lessons;
  if (kept) load(kept.scene, kept.isEdited ? findShelved(kept.scene.draft) : undefined);
  else if (first) openLesson(first);
}

export function openLesson(chosen: Lesson): void {
  load(readScene({ ...chosen, lesson: chosen.id }));
}

export function openShelved(entry: Shelved): void {
  load(entry.scene, entry);
}

export function openBlank(): void {
  const script = `!op = !transform.any_op

transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
  transform.yield
}
`;
  load(readScene({ draft: { script } }));
}

export function openFiles(texts: Partial<Draft>): void {
  batch(() => {
    forgetRuns();
    overwrite(texts);
    given = { ...given, ...texts };
    store.lessonId.value = store.chosenStep.value = store.chosenView.value = null;
    if (texts.payload !== undefined) store.followedKey.value = null;
  });
}

/** Replaces whole texts. If the user typed in one of them, that draft stays on the shelf. */
export function overwrite(change: Partial<Draft>): void {
  const losesTyping = SOURCES.some((source) => {
    const text = draft.value[source];
    const spare = [change[source] ?? text, given[source], ...Object.values(course.value.targets)];
    return text.trim() && !spare.includes(text);
  });
  if (losesTyping) leaveEntry();
  store.edit(change);
}

/** Goes back to its example, or to a blank page. */
export function deleteDraft(): void {
  if (openEntry.value) void discard(openEntry.value.id);
  openEntry.value = null;
  const example = course.value.lessons.find(({ id }) => id === store.lessonId.value);
  if (example) openLesson(example);
  else openBlank();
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
    load(opened, findShelved(opened.draft));
  } catch (error) {
    if (!(error instanceof BadLink)) throw error;
    notice.value = { text: error.message, isError: true };
  }
}

function scene(): Scene {
  return {
    draft: draft.value,
    lesson: store.lessonId.value,
    step: store.chosenStep.value,
    view: store.chosenView.value,
    sweepTargets: store.sweepTargets.value,
    op: store.followedKey.value,
    opSearch: store.opSearch.value,
    viewports: store.viewports.value,
  };
}

function load(next: Scene, entry?: Shelved): void {
  batch(() => {
    if (!isSameDraft(draft.value, next.draft)) leaveEntry();
    [openEntry.value, ownsEntry] = [entry ?? null, false];
    given = entry ? {} : next.draft;
    forgetRuns();
    draft.value = settled = next.draft;
    store.lessonId.value = next.lesson;
    store.chosenStep.value = next.step;
    store.chosenView.value = next.view;
    store.sweepTargets.value = next.sweepTargets;
    store.followedKey.value = next.op;
    store.opSearch.value = next.opSearch;
    store.inputTab.value = "payload";
    restoreViewports(next.viewports);
    store.loads.value++;
  });
}

async function shelveEdit(): Promise<void> {
  const [older, now] = [openEntry.value, scene()];
  const id = older && ownsEntry ? older.id : newId();
  const entry = { id, title: titleOf(now, settled), savedAt: Date.now(), scene: now };
  [openEntry.value, ownsEntry, settled] = [entry, true, now.draft];
  const isKept = (await shelve(entry, older && older.id !== id ? older : undefined)) || save();
  if (!isKept && !hasWarned)
    notice.value = {
      text: "The browser has no room for this draft, so a reload would lose it. Download it.",
      isError: true,
    };
  hasWarned = !isKept;
}

/** The draft is written once more, since another tab may have gone on from it and replaced it. */
function leaveEntry(): void {
  const entry = openEntry.value;
  if (!entry) return;
  openEntry.value = null;
  const again = { ...entry, id: ownsEntry ? entry.id : newId(), scene: scene() };
  void shelve(again, ownsEntry ? undefined : entry).then((isKept) => {
    notice.value = isKept
      ? { text: "Your edits are kept: find them at the end of the list of examples." }
      : {
          text: "Your edits are at the end of the list of examples, but a reload would lose them: the browser has no room.",
          isError: true,
        };
  });
}

interface Saved {
  scene: Scene;
  isEdited: boolean;
  id?: string;
}

/** Whether the draft itself had room. If not, its id leads to it on the shelf. */
function save(): boolean {
  const pointer = { isEdited: !!openEntry.value, id: openEntry.value?.id };
  const whole = JSON.stringify({ ...pointer, scene: scene() });
  const isKept = (["sessionStorage", "localStorage"] as const).map((area) => {
    if (keep(area, "scene", whole)) return true;
    keep(area, "scene", JSON.stringify(pointer));
    return false;
  });
  return isKept.includes(true);
}

function saved(area: "sessionStorage" | "localStorage"): Saved | null {
  try {
    const kept = JSON.parse(recall(area, "scene") ?? "") as Partial<Saved>;
    const found = kept.scene ?? shelf.value.find(({ id }) => id === kept.id)?.scene;
    return { id: kept.id, isEdited: !!kept.isEdited, scene: readScene(found) };
  } catch {
    return null;
  }
}
