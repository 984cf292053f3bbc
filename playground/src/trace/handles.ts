/** The handles of a step, each with a colour that the editors and the listing share. */

import type { Handle, Step } from "../api/types";
import { count } from "../ui/words";

const COLOURS = 5;

export interface LitHandle extends Handle {
  /** An operand's lines are those before the step, and a result's those after it. */
  role: "reads" | "consumes" | "gives";
  colour: string;
}

export function litHandles({ operands, results, consumed, outcome }: Step): LitHandle[] {
  const taken = operands.map<LitHandle>((handle) => ({
    ...handle,
    role: consumed.includes(handle.name) ? "consumes" : "reads",
    colour: "hue-operand",
  }));
  const bound = results.filter(({ count }) => count > 0 || outcome === "ok");
  const given = bound.map<LitHandle>((handle, at) => ({
    ...handle,
    role: "gives",
    colour: `hue-${at % COLOURS}`,
  }));
  const withRole = (wanted: string) => taken.filter(({ role }) => role === wanted);
  return [...withRole("reads"), ...withRole("consumes"), ...given];
}

/** What a handle points at, in a few words. */
export function contents(handle: Handle): string {
  const texts = handle.targets.map((target) => target.text);
  if (handle.is_invalidated) return "no longer valid";
  if (!handle.count) return "empty";
  if (handle.kind === "param") {
    const values = texts.slice(0, 4).map((text) => text.replace(/ : i\d+$/, ""));
    return values.join(", ") + (handle.count > values.length ? ", …" : "");
  }
  if (new Set(texts).size > 1 || handle.count > texts.length)
    return count(handle.count, handle.kind);
  return handle.count > 1 ? `${handle.count} × ${texts[0]}` : `${texts[0]}`;
}
