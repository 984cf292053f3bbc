/** Two texts as the rows of one listing. */

import { diffArrays } from "diff";
import { count } from "../ui/words";
import type { Text } from "./timeline";

const CONTEXT = 8;
const LONGEST_DIFF_MS = 300;

export interface Row {
  kind: "same" | "added" | "removed" | "gap";
  text: string;
  /** Its line in each text, from 1. */
  before?: number;
  after?: number;
  /** The number of the input op that it came from. */
  origin?: number;
}

export function plainRows({ text, origins }: Text): Row[] {
  const each = origins.flatMap((op, at) =>
    at % 2 ? [] : Array<number>(origins[at + 1] ?? 0).fill(op),
  );
  const lines = text ? text.replace(/\n$/, "").split("\n") : [];
  return lines.map((line, at) => ({ kind: "same", text: line, after: at + 1, origin: each[at] }));
}

export function diffRows(before: Text, after: Text): Row[] {
  const [old, now] = [plainRows(before), plainRows(after)];
  // Lines of two ops may read the same, as their closing braces do.
  const hasOrigins = before.origins.length > 0 && after.origins.length > 0;
  const keys = (rows: Row[]) =>
    rows.map((row) => (hasOrigins ? `${row.origin} ${row.text}` : row.text));
  const rows: Row[] = [];
  let [i, j] = [0, 0];
  const common = commonLines(keys(old), keys(now));
  for (const [nextOld, nextNow] of [...common, [old.length, now.length] as const]) {
    for (const { text, origin } of old.slice(i, nextOld))
      rows.push({ kind: "removed", text, origin, before: ++i });
    for (const row of now.slice(j, nextNow)) rows.push({ ...row, kind: "added" });
    const same = now[nextNow];
    if (same) rows.push({ ...same, before: ++i });
    j = nextNow + 1;
  }
  return rows;
}

/** The rows of one op, with what lies inside them and the lines that open what is around them. */
export function rowsOf(rows: Row[], isOwn: (row: Row) => boolean): Row[] {
  const isKept = new Uint8Array(rows.length);
  const open: { at: number; indent: number; isInside: boolean }[] = [];
  rows.forEach((row, at) => {
    const indent = row.text.search(/\S/);
    while ((open.at(-1)?.indent ?? -Infinity) >= indent) open.pop();
    const isInside = isOwn(row) || !!open.at(-1)?.isInside;
    open.push({ at, indent, isInside });
    if (isInside) for (const each of open) isKept[each.at] = 1;
  });
  return gapped(rows, isKept, 0, "of other ops");
}

/** Puts a gap for each long stretch that is far from a change and from any row that `matters`. */
export function withGaps(rows: Row[], matters: (row: Row) => boolean): Row[] {
  const isNear = new Uint8Array(rows.length);
  rows.forEach((row, at) => {
    if (row.kind !== "same" || matters(row))
      isNear.fill(1, Math.max(0, at - CONTEXT), at + CONTEXT + 1);
  });
  return isNear.includes(1) ? gapped(rows, isNear, CONTEXT, "unchanged") : rows;
}

function gapped(rows: Row[], isKept: Uint8Array, longestShown: number, why: string): Row[] {
  const kept: Row[][] = [];
  for (let start = 0, end; start < rows.length; start = end) {
    end = isKept.indexOf(isKept[start] ? 0 : 1, start);
    if (end < 0) end = rows.length;
    const text = `// ${count(end - start, "line")} ${why}`;
    const isGap = !isKept[start] && end - start > longestShown;
    kept.push(isGap ? [{ kind: "gap", text }] : rows.slice(start, end));
  }
  return kept.flat();
}

/**
 * The places of the lines that stay. Those that only one side has are left out of the search, whose
 * time is quadratic in the changes. If it is still too slow, all lines count as changed.
 */
function commonLines(old: string[], now: string[]): (readonly [number, number])[] {
  const shared = (own: string[], other: string[]) => {
    const known = new Set(other);
    return [...own.entries()].filter(([, line]) => known.has(line));
  };
  const [left, right] = [shared(old, now), shared(now, old)];
  const parts = diffArrays(left, right, {
    comparator: (one, other) => one[1] === other[1],
    timeout: LONGEST_DIFF_MS,
  });
  const pairs: [number, number][] = [];
  let [i, j] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    for (let n = 0; n < count && !added && !removed; n++)
      pairs.push([left[i + n]?.[0] ?? 0, right[j + n]?.[0] ?? 0]);
    if (!added) i += count;
    if (!removed) j += count;
  }
  return pairs;
}
