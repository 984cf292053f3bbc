/** Edited drafts that an example or a link replaced, newest first. */

import { signal } from "@preact/signals";
import { readScene, type Scene } from "./draft";
import { keep, recall } from "./storage";

const MOST_KEPT = 8;

export interface Shelved {
  title: string;
  scene: Scene;
}

export const shelf = signal(stored());
addEventListener("storage", () => (shelf.value = stored()));

export function shelve(name: string, scene: Scene): void {
  const when = new Date().toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  const text = JSON.stringify(scene.draft);
  const others = shelf.value.filter((each) => JSON.stringify(each.scene.draft) !== text);
  shelf.value = [{ title: `${name}, ${when}`, scene }, ...others].slice(0, MOST_KEPT);
  // One that is too large for the browser must not cost the others their place.
  const fitting: Shelved[] = [];
  const store = (list: Shelved[]) => keep("localStorage", "shelf", JSON.stringify(list));
  for (const each of shelf.value) if (store([...fitting, each])) fitting.push(each);
  store(fitting);
}

function stored(): Shelved[] {
  try {
    const list = JSON.parse(recall("localStorage", "shelf") ?? "[]") as Shelved[];
    return list.map(({ title, scene }) => ({ title, scene: readScene(scene) }));
  } catch {
    return [];
  }
}
