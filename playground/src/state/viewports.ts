/** Where each pane is scrolled to and what it searches for, which links and reloads bring back. */

import type { Pane, Viewport, Viewports } from "./draft";
import { viewports } from "./store";

/** The result has no lines to scroll to until the draft has run. */
let awaited: Viewports = {};

export function restoreViewports(loaded: Viewports): void {
  viewports.value = loaded;
  awaited = { ...loaded };
}

/** What the scene that was loaded says of a pane. It is given once. */
export function takeViewport(pane: Pane): Viewport | undefined {
  const viewport = awaited[pane];
  delete awaited[pane];
  return viewport;
}

export function noteViewport(pane: Pane, change: Partial<Viewport>): void {
  const old = viewports.peek()[pane] ?? { line: 1, find: "" };
  const now = { ...old, ...change };
  if (!awaited[pane] && (now.line !== old.line || now.find !== old.find))
    viewports.value = { ...viewports.peek(), [pane]: now };
}
