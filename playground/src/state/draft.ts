/** All that a user has typed or chosen. Share links and the browser's storage hold it. */

import { isKnobValue, type Knobs, type KnobValue } from "../api/knobs";

export const DEFAULT_ENTRY_POINT = "__transform_main";
export const SOURCES = ["payload", "script", "target", "devices"] as const;
export const CHECKS = ["on", "auto", "off"] as const;
export const VIEWS = ["ir", "diff", "sweep", "assembly", "output"] as const;
const PANES = [...SOURCES, "result"] as const;

export type Source = (typeof SOURCES)[number];
export type View = (typeof VIEWS)[number];

export type Pane = (typeof PANES)[number];

/** A pane's first line in view, and the text in its search panel. */
export interface Viewport {
  line: number;
  find: string;
}
export type Viewports = Partial<Record<Pane, Viewport>>;

export interface Draft extends Record<Source, string> {
  knobs: Knobs;
  passes: string;
  entryPoint: string;
  shapes: string;
  check: (typeof CHECKS)[number];
  strict: boolean;
}

/** A draft, and what the user is looking at. */
export interface Scene {
  draft: Draft;
  lesson: string | null;
  step: number | null;
  view: View | null;
  sweepTargets: string[];
  /** The key of the op that is followed. */
  op: string | null;
  opSearch: string;
  viewports: Viewports;
}

/** Reads what came from outside. A missing field gets the default of version 1 of the links. */
export function readScene(given: unknown): Scene {
  const scene = record(given);
  const draft = record(scene.draft);
  const text = (name: keyof Draft, absent = "") => {
    const value = draft[name] ?? absent;
    if (typeof value !== "string") throw new TypeError(`${name} is not text`);
    return withUnixLines(value);
  };
  const knobs = Object.entries(record(draft.knobs ?? {})).filter(
    (knob): knob is [string, KnobValue] => isKnobValue(knob[1]),
  );
  return {
    draft: {
      payload: text("payload"),
      script: text("script"),
      target: text("target"),
      devices: text("devices"),
      knobs: Object.fromEntries(knobs),
      passes: text("passes"),
      entryPoint: text("entryPoint", DEFAULT_ENTRY_POINT),
      shapes: text("shapes"),
      check: CHECKS.find((each) => each === draft.check) ?? "on",
      strict: draft.strict === true,
    },
    lesson: typeof scene.lesson === "string" ? scene.lesson : null,
    step: Number.isInteger(scene.step) ? (scene.step as number) : null,
    view: VIEWS.find((each) => each === scene.view) ?? null,
    sweepTargets: Array.isArray(scene.sweepTargets) ? scene.sweepTargets.map(String) : [],
    op: typeof scene.op === "string" ? scene.op : null,
    opSearch: typeof scene.opSearch === "string" ? scene.opSearch : "",
    viewports: readViewports(record(scene.viewports ?? {})),
  };
}

function readViewports(given: Record<string, unknown>): Viewports {
  const entries = PANES.filter((pane) => given[pane]).map((pane) => {
    const { line, find } = record(given[pane]);
    const viewport = {
      line: Number.isInteger(line) ? (line as number) : 1,
      find: typeof find === "string" ? find : "",
    };
    return [pane, viewport] as const;
  });
  return Object.fromEntries(entries);
}

export function isSameDraft(one: Draft, other: Draft): boolean {
  const { knobs, ...plain } = one;
  return (
    Object.entries(plain).every(([name, value]) => other[name as keyof Draft] === value) &&
    JSON.stringify(knobs) === JSON.stringify(other.knobs)
  );
}

/** As the editors hold text, so that their lines are the server's. */
export function withUnixLines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

function record(value: unknown): Record<string, unknown> {
  if (typeof value !== "object" || !value) throw new TypeError("expected an object");
  return value as Record<string, unknown>;
}
