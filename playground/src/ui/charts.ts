/** One target's points of a sweep as a chart: of the bytes that a tile touches, or of time. */

import { isSameKnob, knobText } from "../api/knobs";
import { errorOf } from "../api/trouble";
import type { Measurement, Point, Tiling } from "../api/types";
import { shown } from "../state/runs";
import type { Sweep } from "../state/sweeps";
import { axesOf, tileText } from "../trace/axes";
import { bytes, clipped, duration } from "./words";

export interface Chart {
  /** From the smallest tile to the largest, in either kind of chart. */
  dots: Dot[];
  rules: { name: string; value: number }[];
  scale: { rungs: number[]; format: (value: number) => string; lane: string };
}

interface Dot {
  point: Point;
  value: number | null;
  kind: string;
  isCurrent: boolean;
  words: string;
}

/** The tiling of a point that stands for it. */
export type Pick = (point: Point) => Tiling | undefined;

const upTo = (length: number) => Array.from({ length }, (_, at) => at);
const BYTES = { rungs: upTo(200).map((n) => 2 ** n), format: bytes, lane: "no size" };
const SECONDS = {
  rungs: upTo(16).flatMap((n) => [1, 2, 5].map((digit) => digit * 10 ** (n - 10))),
  format: duration,
  lane: "no time",
};

export function bytesChart(swept: Sweep, target: string, pick: Pick): Chart {
  const tiled = inOrder(swept, target, pick);
  const caches = Object.entries(tiled.at(-1)?.tiling?.caches ?? {}).filter(([, size]) => size > 0);
  const dots = tiled.map<Dot>(({ point, tiling }) => {
    const value = tiling?.tile_bytes ?? null;
    const level = value
      ? `level-${caches.findIndex(([name]) => name === tiling?.fits)}`
      : "unknown";
    const tested = point.check.verdict === "same" ? ["same numbers"] : [];
    return {
      point,
      value,
      kind: point.status === "ok" ? level : "failed",
      isCurrent: isCurrent(swept, point),
      words: describe(point, failure(point) ?? [...tileWords(tiling), ...tested]),
    };
  });
  return { dots, rules: caches.map(([name, value]) => ({ name, value })), scale: BYTES };
}

export function timeChart(swept: Sweep, target: string, pick: Pick): Chart {
  const best = fastest(swept);
  const dots = inOrder(swept, target, pick).map<Dot>(({ point, tiling }) => {
    const measured = swept.times[point.index];
    const fault = failure(point) ?? (measured && failure(measured));
    const value = (!fault && measured?.timing?.seconds) || null;
    return {
      point,
      value,
      kind: fault ? "failed" : point === best ? "best" : value ? "timed" : "unknown",
      isCurrent: isCurrent(swept, point),
      words: describe(point, fault ?? [...timeWords(measured), ...tileWords(tiling)]),
    };
  });
  const baselines = { NumPy: swept.baselines?.numpy, unscheduled: swept.baselines?.unscheduled };
  const rules = Object.entries(baselines).flatMap(([name, timing]) =>
    timing?.samples ? { name, value: timing.seconds } : [],
  );
  return { dots, rules, scale: SECONDS };
}

/** Of all targets, since all were timed on the one server. */
export function fastest({ points, times }: Sweep): Point | undefined {
  const seconds = ({ index }: Point) => {
    const { status, timing } = times[index] ?? {};
    return status === "ok" && timing?.samples ? timing.seconds : 0;
  };
  return points.filter(seconds).sort((one, other) => seconds(one) - seconds(other))[0];
}

export function describe({ knobs }: Point, facts: string[]): string {
  const setting = Object.entries(knobs).map(([name, value]) => `${name}=${knobText(value)}`);
  return [setting.join(" "), ...facts].filter(Boolean).join(" · ");
}

export function timeWords(measured: Measurement | undefined): string[] {
  if (!measured?.timing) return ["not timed"];
  const { seconds, samples, is_noisy, gflops } = measured.timing;
  return [
    `${samples ? "" : "over "}${duration(seconds)}${is_noisy ? " (noisy)" : ""}`,
    gflops && samples ? `${Number(gflops.toPrecision(3))} GFLOP/s` : "",
  ];
}

function inOrder({ points }: Sweep, target: string, pick: Pick) {
  const size = (tiling?: Tiling) => tiling?.tile_bytes ?? 0;
  return points
    .filter((point) => point.target === target)
    .map((point) => ({ point, tiling: pick(point) }))
    .sort((a, b) => size(a.tiling) - size(b.tiling) || a.point.index - b.point.index);
}

function isCurrent({ targets }: Sweep, { knobs, target }: Point): boolean {
  const run = shown.value;
  return (
    !!run &&
    run.draft.target === targets[target ?? ""] &&
    run.answer.knobs.every(({ name, selected }) => isSameKnob(knobs[name] ?? selected, selected))
  );
}

function failure(ended: Point | Measurement): string[] | undefined {
  if (ended.status !== "ok") return [`${ended.status}: ${clipped(errorOf(ended), 120)}`];
}

function tileWords(tiling: Tiling | undefined): string[] {
  if (!tiling) return ["not tiled"];
  const { tile_bytes, fits, caches } = tiling;
  const tile = `tile ${tileText(axesOf(tiling))}`;
  if (tile_bytes === null) return [tile, "sized at run time"];
  const unfit = Object.keys(caches).length ? "fits no cache" : "no cache sizes given";
  return [tile, bytes(tile_bytes), fits ? `fits ${fits}` : unfit];
}
