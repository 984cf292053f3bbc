/** The tiling nearest to the chosen step: its space, its loops, and what a tile touches. */

import { useState } from "preact/hooks";
import type { Tiling } from "../api/types";
import { shown } from "../state/runs";
import { position } from "../state/selection";
import { axesOf, countTiles, extentText, mayEndPartial, type Axis } from "../trace/axes";
import { IconButton } from "./Icon";
import { Space } from "./Space";
import { bytes, count } from "./words";

export function Tilings() {
  const tilings = shown.value?.answer.tilings ?? [];
  const [paged, setPaged] = useState<{ tilings: Tiling[]; position: number; at: number } | null>(
    null,
  );
  const nearest = tilings.findLast(({ step }) => step <= position.value) ?? tilings[0];
  const isPaged = paged?.tilings === tilings && paged.position === position.value;
  const at = isPaged ? paged.at : tilings.findIndex(({ step }) => step === nearest?.step);
  const tiling = tilings[at];
  if (!tiling) return null;
  const page = (to: number) => setPaged({ tilings, position: position.value, at: to });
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
    <section class="pane tilings" aria-label="Tiling">
      <div class="bar">
        <h2>Tiles</h2>
        <span class="quiet">
          {tiling.op}, step {tiling.step + 1}
        </span>
        {tilings.length > 1 && (
          <div class="tools">
            <IconButton
              icon="previous"
              label="Previous tiling"
              disabled={at === 0}
              onClick={() => page(at - 1)}
            />
            {at + 1}/{tilings.length}
            <IconButton
              icon="next"
              label="Next tiling"
              disabled={at === tilings.length - 1}
              onClick={() => page(at + 1)}
            />
          </div>
        )}
      </div>
      <div class="picture">
        <Space axes={axes} label={`An iteration space of ${axes.map(extentText).join(" by ")}`} />
        <ul class="legend">
          <li class="whole">{total}</li>
          {partial && <li class="partial">{partial}</li>}
          <Footprint {...tiling} />
        </ul>
        <Nest tiling={tiling} axes={axes} />
      </div>
    </section>
  );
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
  const loops = tiling.loops.flatMap(({ op, dimension }) =>
    axes[dimension] ? { op, ...axes[dimension] } : [],
  );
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
          {` ${loop.name} = 0 to ${extentText(loop)} step `}
          <span class="syntax-number">{loop.size ?? "?"}</span>
          <span class="quiet">{remark(loop)}</span>
        </div>
      ))}
      {indent(loops.length)}
      <span class="syntax-op">{tiling.op}</span> {axes.map(({ size }) => size ?? "?").join("×")}
    </pre>
  );
}

function remark({ isReduction, isStatic, rest }: Axis): string {
  const facts = [isReduction && "reduces", isStatic && rest > 0 && `last ${rest}`].filter(Boolean);
  return facts.length ? ` // ${facts.join(", ")}` : "";
}
