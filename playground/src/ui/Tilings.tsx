/** The tiling nearest to the chosen step: its space, its loops, and what a tile touches. */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { TiledLoop, Tiling } from "../api/types";
import { follow, inputOps, position } from "../state/selection";
import { axesOf, countTiles, extentText, mayEndPartial, tileText, type Axis } from "../trace/axes";
import { Pager } from "./Icon";
import { Space } from "./Space";
import { bytes, count } from "./words";

export function Tilings({ heading, tilings }: { heading: ComponentChildren; tilings: Tiling[] }) {
  const [page, setPage] = useState<number>();
  const nearest = tilings.findLast(({ step }) => step <= position.value) ?? tilings[0];
  const first = tilings.findIndex(({ step }) => step === nearest?.step);
  const at = Math.min(page ?? first, tilings.length - 1);
  const tiling = tilings[at];
  if (!tiling) return null;
  const op = inputOps.value[tiling.input_op ?? -1];
  const idle = idleThreads(tiling.loops);
  const axes = axesOf(tiling);
  const tiles = countTiles(axes);
  const isBound = axes.some(({ isTiled, isStatic }) => isTiled && !isStatic);
  const total = tiles
    ? `${isBound ? "up to " : ""}${count(tiles.all, "tile")}`
    : "tiles counted at run time";
  const partial = axes.some(mayEndPartial)
    ? "the last may be partial"
    : tiles?.partial
      ? `${tiles.partial.toLocaleString("en")} of them partial`
      : "";
  return (
    <section class="pane aside" aria-label="Tiling">
      <div class="bar">
        {heading}
        <span class="quiet">
          <button class="link" title="Follow this op" onClick={() => follow(op)}>
            {op?.title ?? tiling.op}
          </button>
          , step {tiling.step + 1}
        </span>
        <Pager noun="tiling" at={at} length={tilings.length} onTurn={setPage} />
      </div>
      <div class="picture">
        <Space axes={axes} label={`An iteration space of ${axes.map(extentText).join(" by ")}`} />
        <ul class="legend">
          <li class="whole">{total}</li>
          {partial && <li class="partial">{partial}</li>}
          {idle && <li class="idle">{idle}</li>}
          <Footprint {...tiling} />
        </ul>
        <Nest tiling={tiling} axes={axes} />
      </div>
    </section>
  );
}

function idleThreads(loops: TiledLoop[]): string | null {
  const parallel = loops.filter(({ op }) => op === "scf.forall");
  const all = parallel.reduce((total, { trips }) => total * (trips ?? NaN), 1);
  const busy = parallel.reduce((total, { trips, idle }) => total * ((trips ?? NaN) - idle), 1);
  return busy < all ? `${(all - busy).toLocaleString("en")} of ${count(all, "thread")} idle` : null;
}

function Footprint({ tile_bytes, fits, caches }: Tiling) {
  if (tile_bytes === null) return null;
  const hasCaches = Object.keys(caches).length > 0;
  return (
    <li class="first">
      one touches {bytes(tile_bytes)}
      {hasCaches && (
        <span class="quiet">
          {fits ? `fits ${fits}, of ${bytes(caches[fits] ?? 0)}` : "fits no cache"}
        </span>
      )}
    </li>
  );
}

function Nest({ tiling, axes }: { tiling: Tiling; axes: Axis[] }) {
  const loops = tiling.loops.flatMap((loop) => {
    const axis = axes[loop.dimension];
    return axis ? { ...loop, ...axis } : [];
  });
  // One scf.forall walks several dimensions.
  const opens = loops.map(({ op }, at) => op !== "scf.forall" || op !== loops[at - 1]?.op);
  const indent = (at: number) => "  ".repeat(opens.slice(0, at).filter(Boolean).length);
  return (
    <pre class="nest" aria-label="Loop nest">
      {loops.map((loop, at) => (
        <div>
          <span class="syntax-op">
            {opens[at] ? indent(at) + loop.op : indent(at).slice(2) + " ".repeat(loop.op.length)}
          </span>
          {isCounted(loop) ? ` ${loop.name} in ` : ` ${loop.name} = 0 to ${extentText(loop)} step `}
          <span class="syntax-number">
            {isCounted(loop) ? `(${loop.trips ?? "?"})` : (loop.step ?? "?")}
            {loop.is_scalable && " × vscale"}
          </span>
          <span class="quiet">{remark(loop)}</span>
        </div>
      ))}
      {indent(loops.length)}
      <span class="syntax-op">{tiling.op}</span> {tileText(axes)}
    </pre>
  );
}

/** Whether the loop numbers its tiles, and does not step through the dimension. */
function isCounted({ op, step }: TiledLoop): boolean {
  return op === "scf.forall" && step === 1;
}

function remark(loop: TiledLoop & Axis): string {
  const { isReduction, isStatic, rest, size, idle, mapping } = loop;
  const facts = [
    isCounted(loop) && `${size ?? "?"} each`,
    isReduction && "reduces",
    isStatic && rest > 0 && `last ${rest}`,
    idle > 0 && `${idle} idle`,
    mapping?.replace(/^#gpu\./, ""),
  ].filter(Boolean);
  return facts.length ? ` // ${facts.join(", ")}` : "";
}
