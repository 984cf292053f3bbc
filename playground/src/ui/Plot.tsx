/** One target's points, from the smallest tile to the largest, against the sizes of its caches. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Point, Tiling } from "../api/types";
import { shown } from "../state/runs";
import { bytes, clipped } from "./words";

const [LEFT, RIGHT, TOP, FLOOR, HEIGHT] = [58, 8, 8, 176, 196];

interface Props {
  name: string;
  target: string;
  points: Point[];
  isPlotted: (tiling: Tiling) => boolean;
  onChoose: (point: Point) => void;
}

interface Dot {
  point: Point;
  /** The largest of the point's plotted tilings. */
  tiling?: Tiling;
  size: number;
}

export function Plot({ name, target, points, isPlotted, onChoose }: Props) {
  const [figure, width] = useWidth();
  const [pointed, setPointed] = useState<Dot["point"] | null>(null);
  const dots = points
    .map<Dot>((point) => {
      const [tiling] = point.tilings
        .filter(isPlotted)
        .sort((a, b) => (b.tile_bytes ?? 0) - (a.tile_bytes ?? 0));
      return { point, tiling, size: tiling?.tile_bytes ?? 0 };
    })
    .sort((a, b) => a.size - b.size || a.point.index - b.point.index);
  const caches = Object.entries(dots.at(-1)?.tiling?.caches ?? {}).filter(([, size]) => size > 0);
  const powers = [...dots.map(({ size }) => size), ...caches.map(([, size]) => size)]
    .filter(Boolean)
    .map(Math.log2);
  const [low, high] = powers.length
    ? [Math.ceil(Math.min(...powers)) - 1, Math.floor(Math.max(...powers)) + 1]
    : [0, 0];
  const stride = Math.ceil((high - low) / 6);
  const ticks = Array.from(
    { length: stride && Math.floor((high - low) / stride) + 1 },
    (_, at) => 2 ** (low + at * stride),
  );
  const y = (size: number) =>
    size ? FLOOR - ((FLOOR - TOP) * (Math.log2(size) - low)) / (high - low) : FLOOR + 10;
  const pitch = (width - LEFT - RIGHT) / dots.length;

  // The dots rise to the right, which leaves room at the upper left and the lower right.
  const labelPlace = (size: number) =>
    size < (dots[dots.length >> 1]?.size ?? 0)
      ? { x: width - RIGHT, y: 13, "text-anchor": "end" }
      : { x: LEFT + 4, y: -4 };

  const current = dots.find(({ point }) => isCurrent(point, target));
  const told = dots.find(({ point }) => point === pointed) ?? current;
  const onKeyDown = (event: KeyboardEvent) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = move && dots[told ? dots.indexOf(told) + move : 0];
    if (next) setPointed(next.point);
    if (event.key === "Enter" && told) onChoose(told.point);
  };
  const level = ({ point, tiling }: Dot) =>
    point.status !== "ok"
      ? "failed"
      : `level-${caches.findIndex(([cache]) => cache === tiling?.fits)}`;
  return (
    <figure
      class="plot"
      ref={figure}
      tabIndex={0}
      aria-label={`Sweep on ${name}. Use the arrow keys and Enter.`}
      onKeyDown={onKeyDown}
    >
      <figcaption aria-live="polite">
        <b>{name}</b> {told && describe(told)}
      </figcaption>
      <svg width={width} height={HEIGHT} aria-hidden="true" onMouseLeave={() => setPointed(null)}>
        {ticks.map((size) => (
          <g class="tick" transform={`translate(0 ${y(size)})`}>
            <line x1={LEFT} x2={width - RIGHT} />
            <text x={LEFT - 6} y={4}>
              {bytes(size)}
            </text>
          </g>
        ))}
        {caches.map(([cache, size], at) => (
          <g class={`cache level-${at}`} transform={`translate(0 ${y(size)})`}>
            <line x1={LEFT} x2={width - RIGHT} />
            <text {...labelPlace(size)}>
              {cache}, {bytes(size)}
            </text>
          </g>
        ))}
        {dots.map((dot, at) => (
          <g
            class={`point ${level(dot)} ${dot === current ? "current" : ""} ${dot === told ? "told" : ""}`}
            transform={`translate(${LEFT + pitch * (at + 0.5)} 0)`}
            onMouseEnter={() => setPointed(dot.point)}
            onClick={() => onChoose(dot.point)}
          >
            <rect x={-pitch / 2} width={pitch} height={HEIGHT} />
            {dot.point.status === "ok" ? (
              <circle cy={y(dot.size)} r={Math.max(2, Math.min(5, pitch / 2.5))} />
            ) : (
              <path d={`M-4 ${y(dot.size) - 4}l8 8m0-8-8 8`} />
            )}
          </g>
        ))}
      </svg>
    </figure>
  );
}

function isCurrent({ knobs }: Point, target: string): boolean {
  const run = shown.value;
  return (
    run?.draft.target === target &&
    run.answer.knobs.every(({ name, selected }) => (knobs[name] ?? selected) === selected)
  );
}

function describe({ point, tiling, size }: Dot): string {
  const knobs = Object.entries(point.knobs).map(([name, value]) => `${name}=${value}`);
  const error = point.diagnostics.find(({ severity }) => severity === "error");
  const fit = tiling?.fits
    ? `fits ${tiling.fits}`
    : Object.keys(tiling?.caches ?? {}).length
      ? "fits no cache"
      : "no cache sizes given";
  const tile =
    tiling && size
      ? [`tile ${tiling.sizes.map((each) => each ?? "?").join("×")}`, bytes(size), fit]
      : ["no tile of known size"];
  const verdict = point.check.verdict === "same" ? "same numbers" : "not checked";
  const outcome = error ? [`${point.status}: ${clipped(error.message, 120)}`] : [...tile, verdict];
  return [knobs.join(" "), ...outcome].filter(Boolean).join(" · ");
}

function useWidth() {
  const element = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(320);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) =>
      setWidth(Math.max(160, entry?.contentRect.width ?? 0)),
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return [element, width] as const;
}
