import { useState } from "preact/hooks";

const KEY_STEP = 24;
const MOVES: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** Resizes the element before it, by dragging or with the arrow keys. */
export function Splitter({ label, axis }: { label: string; axis: "x" | "y" }) {
  const [percent, setPercent] = useState(50);
  const size = axis === "x" ? "width" : "height";
  const moveTo = (splitter: HTMLElement, place: number) => {
    const pane = splitter.previousElementSibling as HTMLElement;
    const whole = splitter.parentElement?.getBoundingClientRect()[size] ?? 1;
    const share = Math.max(
      10,
      Math.min(80, (100 * (place - pane.getBoundingClientRect()[axis])) / whole),
    );
    pane.style.setProperty(`--${size}`, `${share}%`);
    setPercent(Math.round(share));
  };
  return (
    <div
      class={`splitter ${axis}`}
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={axis === "x" ? "vertical" : "horizontal"}
      aria-valuenow={percent}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId))
          moveTo(event.currentTarget, event[axis]);
      }}
      onKeyDown={({ key, currentTarget }) => {
        const move = MOVES[key];
        if (move)
          moveTo(currentTarget, currentTarget.getBoundingClientRect()[axis] + move * KEY_STEP);
      }}
    />
  );
}
