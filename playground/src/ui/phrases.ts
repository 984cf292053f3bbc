/** A message of the service, cut at its backticks, with a request's fields as the page names them. */

import type { InputTab } from "../state/store";

export const LABELS = {
  passes: "Passes after the script",
  entry_point: "Entry point",
  check: "Check",
  shapes: "Sizes of arguments",
  strict: "Fail on any hint",
};

export interface Phrase {
  text: string;
  kind: "plain" | "code" | "label";
  /** Where the control with this label is. */
  tab?: InputTab;
}

const CONTROLS = new Map<string, Omit<Phrase, "kind">>([
  ...Object.entries(LABELS).map(([field, text]) => [field, { text, tab: "options" }] as const),
  ["target", { text: "Target", tab: "target" }],
  ["devices", { text: "Devices", tab: "devices" }],
  ["knobs", { text: "the knobs above the script" }],
]);

export function phrases(message: string): Phrase[] {
  return message.split(/`([^`\n]+)`/).map((text, at) => {
    const control = CONTROLS.get(text);
    if (at % 2 === 0) return { text: text.replace(/^ in the request\b/, ""), kind: "plain" };
    return control ? { ...control, kind: "label" } : { text, kind: "code" };
  });
}
