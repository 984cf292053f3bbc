/** What the user has typed and chosen. */

import { signal } from "@preact/signals";
import type { Location } from "../api/types";
import { readScene, SOURCES, type Draft, type Source, type View, type Viewports } from "./draft";
import { recall } from "./storage";

export const draft = signal(readScene({ draft: {} }).draft);
export const lessonId = signal<string | null>(null);
export const token = signal(recall("sessionStorage", "token") ?? "");

/** null leaves the choice to the page. */
export const chosenStep = signal<number | null>(null);
export const chosenView = signal<View | null>(null);
/** The key of the op of the input whose history the panes show. */
export const followedKey = signal<string | null>(null);
export const opSearch = signal("");
export const viewports = signal<Viewports>({});

/** Counts the scenes that were loaded. What a pane holds of the one before is void. */
export const loads = signal(0);
/** Counts the user's choices of what to look at. Panes scroll for those, and not for an edit. */
export const moves = signal(0);

/** The targets that a sweep tries: the names of samples, and `own`. */
export const sweepTargets = signal<string[]>([]);

export type InputTab = Exclude<Source, "script"> | "options";
export const inputTab = signal<InputTab>("payload");

/** A place for an editor to put its cursor. */
export const destination = signal<Location | null>(null);

export const notice = signal<{ text: string; isError?: boolean } | null>(null);

export function edit(change: Partial<Draft>): void {
  draft.value = { ...draft.value, ...change };
}

export function sourceOf(at: Location | null | undefined): Source | undefined {
  return SOURCES.find((source) => source === at?.file);
}

export function goTo(at: Location): void {
  const source = sourceOf(at);
  if (source && source !== "script") inputTab.value = source;
  destination.value = { ...at };
}
