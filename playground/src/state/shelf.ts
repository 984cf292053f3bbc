/** Edited drafts that something replaced, newest first. */

import { signal } from "@preact/signals";
import { readScene, type Scene } from "./draft";
import { keep, recall } from "./storage";

const MOST_KEPT = 50; // working through the course must not push out a user's own
const MOST_CHARACTERS = 2_500_000; // half of a browser's storage: the open draft needs the rest

export interface Shelved {
  title: string;
  scene: Scene;
  /** The tab that was still editing it. That tab's later drafts take its place. */
  tab?: string;
}

export const shelf = signal(stored());
addEventListener("storage", () => (shelf.value = stored()));

/** Whether it will outlast a reload. */
export function shelve(name: string, scene: Scene, tab?: string): boolean {
  const when = new Date().toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  const text = JSON.stringify(scene.draft);
  const others = shelf.value.filter(
    (each) => JSON.stringify(each.scene.draft) !== text && !(tab && each.tab === tab),
  );
  const newest = { title: `${name}, ${when}`, scene, tab };
  shelf.value = [newest, ...others].slice(0, MOST_KEPT);
  // One that is too large for the browser must not cost the others their place.
  let room = MOST_CHARACTERS;
  const fitting = shelf.value.filter((each) => {
    const { length } = JSON.stringify(each);
    if (length > room) return false;
    room -= length;
    return true;
  });
  const store = (list: Shelved[]) => keep("localStorage", "shelf", JSON.stringify(list));
  while (!store(fitting) && fitting.length) fitting.pop();
  return fitting[0] === newest;
}

function stored(): Shelved[] {
  try {
    const list = JSON.parse(recall("localStorage", "shelf") ?? "[]") as Shelved[];
    return list.map((each) => ({ ...each, scene: readScene(each.scene) }));
  } catch {
    return [];
  }
}
