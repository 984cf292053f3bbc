/** Points in a row on a logarithmic scale, against lines such as the sizes of caches. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Point } from "../api/types";
import type { Chart } from "./charts";

const [LEFT, RIGHT, TOP, FLOOR, HEIGHT] = [62, 8, 12, 172, 196];
const LANE = FLOOR + 15; // for points with no value, which must not pass for small ones
const MOST_TICKS = 6;

interface Props extends Chart {
  name: string;
  onChoose: (point: Point) => void;
}

export function Plot({ name, dots, rules, scale, onChoose }: Props) {
  const [figure, width] = useWidth();
  const [pointed, setPointed] = useState<Point | null>(null);
  const values = [...dots, ...rules].flatMap(({ value }) => value || []);
  const ticks = ticksAround(values, scale.rungs);
  const [low, high] = [Math.log(ticks[0] ?? 1), Math.log(ticks.at(-1) ?? 2)];
  const y = (value: number | null) =>
    value ? FLOOR - ((FLOOR - TOP) * (Math.log(value) - low)) / (high - low) : LANE;
  const pitch = (width - LEFT - RIGHT) / dots.length;

  // The dots rise to the right, which leaves room at the upper left and the lower right.
  const labelPlace = (value: number) =>
    value < (dots[dots.length >> 1]?.value ?? 0)
      ? { x: width - RIGHT, y: 13, "text-anchor": "end" }
      : { x: LEFT + 4, y: -4 };

  const told = dots.find(({ point }) => point === pointed) ?? dots.find((dot) => dot.isCurrent);
  const onKeyDown = (event: KeyboardEvent) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = move && dots[told ? dots.indexOf(told) + move : 0];
    if (next) setPointed(next.point);
    if (event.key === "Enter" && told) onChoose(told.point);
  };
  return (
    <figure
      class="plot"
      ref={figure}
      tabIndex={0}
      aria-label={`Sweep on ${name}. Use the arrow keys and Enter.`}
      onKeyDown={onKeyDown}
    >
      <figcaption aria-live="polite">
        <b>{name}</b> {told?.words}
      </figcaption>
      <svg width={width} height={HEIGHT} aria-hidden="true" onMouseLeave={() => setPointed(null)}>
        {ticks.map((value) => (
          <g class="tick" transform={`translate(0 ${y(value)})`}>
            <line x1={LEFT} x2={width - RIGHT} />
            <text x={LEFT - 6} y={4}>
              {scale.format(value)}
            </text>
          </g>
        ))}
        {dots.some(({ value }) => !value) && (
          <g class="tick lane">
            <text x={LEFT - 6} y={LANE + 4}>
              {scale.lane}
            </text>
          </g>
        )}
        {rules.map(({ name, value }, at) => (
          <g class={`rule level-${at}`} transform={`translate(0 ${y(value)})`}>
            <line x1={LEFT} x2={width - RIGHT} />
            <text {...labelPlace(value)}>
              {name}, {scale.format(value)}
            </text>
          </g>
        ))}
        {dots.map((dot, at) => (
          <g
            class={`point ${dot.kind} ${dot.isCurrent ? "current" : ""} ${dot === told ? "told" : ""}`}
            transform={`translate(${LEFT + pitch * (at + 0.5)} 0)`}
            onMouseEnter={() => setPointed(dot.point)}
            onClick={() => onChoose(dot.point)}
          >
            <rect x={-pitch / 2} width={pitch} height={HEIGHT} />
            {dot.kind === "failed" ? (
              <path d={`M-4 ${y(dot.value) - 4}l8 8m0-8-8 8`} />
            ) : (
              <circle cy={y(dot.value)} r={Math.max(2, Math.min(5, pitch / 2.5))} />
            )}
            {dot.kind === "best" && <text y={y(dot.value) - 9}>best</text>}
          </g>
        ))}
      </svg>
    </figure>
  );
}

/** Evenly spaced rungs, from one below all values to one above them. */
function ticksAround(values: number[], rungs: number[]): number[] {
  if (!values.length) return [];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const first = Math.max(
    0,
    rungs.findLastIndex((rung) => rung < least),
  );
  const span = rungs.findLastIndex((rung) => rung <= most) + 1 - first;
  const stride = Math.ceil(span / MOST_TICKS);
  return rungs.slice(first, first + span + stride).filter((_, at) => at % stride === 0);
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
