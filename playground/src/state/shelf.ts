/** Every edited draft, newest first. IndexedDB holds each apart, so tabs cannot undo each other. */

import { signal } from "@preact/signals";
import { createStore, del, get, set, values } from "idb-keyval";
import { isSameDraft, readScene, type Draft, type Scene } from "./draft";
import { forget, key, recall } from "./storage";

export interface Shelved {
  id: string;
  title: string;
  savedAt: number;
  scene: Scene;
}

export const shelf = signal<Shelved[]>([]);
/** Those that only this page has: they are on their way, or the browser has refused them. */
export const unwritten = new Map<string, Shelved>();

const database = createStore(key("drafts"), "drafts");

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

export function findShelved(draft: Draft): Shelved | undefined {
  return shelf.value.find(({ scene }) => isSameDraft(scene.draft, draft));
}

/** Whether it will outlast a reload. It takes the place of `older`, unless that has moved on. */
export async function shelve(entry: Shelved, older?: Shelved): Promise<boolean> {
  unwritten.set(entry.id, entry);
  list([entry, ...shelf.value.filter(({ id }) => id !== entry.id && id !== older?.id)]);
  try {
    await set(entry.id, entry, database);
    if (unwritten.get(entry.id) === entry) unwritten.delete(entry.id);
    const stored = older && (await get<Shelved>(older.id, database));
    if (stored && isSameDraft(stored.scene.draft, older.scene.draft)) await discard(older.id);
    return true;
  } catch {
    return false;
  }
}

export async function discard(id: string): Promise<void> {
  list(shelf.value.filter((each) => each.id !== id));
  const wasUnwritten = unwritten.delete(id);
  try {
    await del(id, database);
  } catch (error) {
    if (!wasUnwritten) throw error;
  }
}

/** Takes in what other tabs have shelved. */
export async function readShelf(): Promise<void> {
  try {
    const stored = await values<Shelved>(database);
    const others = stored.filter(({ id }) => !unwritten.has(id));
    list([...unwritten.values(), ...others.map(checked)]);
  } catch {
    // With storage switched off, the page has only its own.
  }
}

/** The first release kept one list in `localStorage`, newest first, with the time in each title. */
export async function migrateShelf(): Promise<void> {
  let old;
  try {
    old = (JSON.parse(recall("localStorage", "shelf") ?? "[]") as Shelved[]).map(checked);
  } catch {
    return;
  }
  const written = old
    .filter(({ scene }) => !findShelved(scene.draft))
    .map(({ title, scene }, at) => shelve({ id: newId(), title, scene, savedAt: -at }));
  if ((await Promise.all(written)).every(Boolean)) forget("localStorage", "shelf");
}

function checked(entry: Shelved): Shelved {
  return { ...entry, scene: readScene(entry.scene) };
}

function list(entries: Shelved[]): void {
  shelf.value = entries.sort((one, other) => other.savedAt - one.savedAt);
}
