/** Two texts as the rows of one listing. */

import { diffArrays } from "diff";

const CONTEXT = 8;
const LONGEST_DIFF_MS = 300;

export interface Row {
  kind: "same" | "added" | "removed" | "gap";
  text: string;
  /** Its line in each text, from 1. */
  before?: number;
  after?: number;
}

export function plainRows(text: string): Row[] {
  return lines(text).map((line, at) => ({ kind: "same", text: line, after: at + 1 }));
}

export function diffRows(before: string, after: string): Row[] {
  const [old, now] = [lines(before), lines(after)];
  const rows: Row[] = [];
  let [i, j] = [0, 0];
  for (const [nextOld, nextNow] of [...commonLines(old, now), [old.length, now.length] as const]) {
    while (i < nextOld) rows.push({ kind: "removed", text: old[i] ?? "", before: ++i });
    while (j < nextNow) rows.push({ kind: "added", text: now[j] ?? "", after: ++j });
    if (i < old.length) rows.push({ kind: "same", text: old[i] ?? "", before: ++i, after: ++j });
  }
  return rows;
}

/** Puts a gap for each long stretch that is far from a change and from any row that `matters`. */
export function withGaps(rows: Row[], matters: (row: Row) => boolean): Row[] {
  const isNear = new Uint8Array(rows.length);
  rows.forEach((row, at) => {
    if (row.kind !== "same" || matters(row))
      isNear.fill(1, Math.max(0, at - CONTEXT), at + CONTEXT + 1);
  });
  if (!isNear.includes(1)) return rows;
  const kept: Row[][] = [];
  for (let start = 0, end; start < rows.length; start = end) {
    end = isNear.indexOf(isNear[start] ? 0 : 1, start);
    if (end < 0) end = rows.length;
    const isGap = !isNear[start] && end - start > CONTEXT;
    kept.push(
      isGap ? [{ kind: "gap", text: `// ${end - start} lines unchanged` }] : rows.slice(start, end),
    );
  }
  return kept.flat();
}

function lines(text: string): string[] {
  return text ? text.replace(/\n$/, "").split("\n") : [];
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
