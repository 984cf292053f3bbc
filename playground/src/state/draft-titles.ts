/** Titles that tell drafts of one example apart. */

import { knobText } from "../api/knobs";
import { course } from "./course";
import { SOURCES, type Draft, type Scene } from "./draft";

const AROUND = 18;

/** The example and its first function, then the last edit if the draft `before` that is known. */
export function titleOf({ lesson, draft }: Scene, before?: Draft): string {
  const title = course.value.lessons.find(({ id }) => id === lesson)?.title ?? "Your own";
  const name = /func\.func (?:\w+ )?(@[\w$.]{1,30})/.exec(draft.payload)?.[1];
  return `${title}${name ? ` (${name})` : ""}${before ? ` · ${lastEdit(before, draft)}` : ""}`;
}

function lastEdit(before: Draft, after: Draft): string {
  const source = SOURCES.find((each) => before[each] !== after[each]);
  if (source) return `${source}: ${excerpt(before[source], after[source])}`;
  if (before.knobs === after.knobs) return "options";
  const knobs = Object.entries(after.knobs).map(([name, value]) => `${name}=${knobText(value)}`);
  return `knobs: ${knobs.join(" ").slice(0, 2 * AROUND) || "reset"}`;
}

function excerpt(old: string, text: string): string {
  let at = 0;
  while (at < text.length && old.charCodeAt(at) === text.charCodeAt(at)) at++;
  const ahead = text.slice(Math.max(0, at - AROUND), at).replace(/^.*\n/s, "");
  const behind = text.slice(at, at + AROUND).replace(/\n.*/s, "");
  return (ahead + behind).trim() || "an empty line";
}
