/** What a GPU mapping made of a loop: the grid of blocks or one block's threads, a cell for each. */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Launch } from "../api/types";
import { family } from "../state/selection";
import { Pager } from "./Icon";
import { count } from "./words";

type Loop = Launch["loops"][number];

const CELL = 10;
const WIDEST = 64;
const HUES = 5;

export function Launches({
  heading,
  launches,
}: {
  heading: ComponentChildren;
  launches: Launch[];
}) {
  const all = launches.flatMap((launch) => launch.loops.map((loop) => ({ launch, loop })));
  const own = all.filter(({ loop }) => family.value?.isAt(loop.location));
  const loops = own.length ? own : all;
  const [page, setPage] = useState(0);
  const at = Math.min(page, loops.length - 1);
  if (!loops[at]) return null;
  const { launch, loop } = loops[at];
  const unit = launch.over === "blocks" ? "block" : "thread";
  const shape = (sizes: (number | null)[]) => sizes.map((size) => size ?? "?").join("×");
  return (
    <section class="pane aside" aria-label="GPU mapping">
      <div class="bar">
        {heading}
        <span class="quiet">
          grid {shape(launch.grid)}
          {launch.over === "threads" && `, block ${shape(launch.block)}`}
        </span>
        <Pager noun="loop" at={at} length={loops.length} onTurn={setPage} />
      </div>
      <div class="picture">
        <Cells
          unit={unit}
          extents={launch.over === "blocks" ? launch.grid : launch.block}
          loop={loop}
        />
        <ul class="legend">
          <li class="whole">{count(loop.busy, `busy ${unit}`)}</li>
          {loop.idle > 0 && <li class="idle">{loop.idle.toLocaleString("en")} idle</li>}
          {loop.iterations.length < loop.busy + loop.idle && (
            <li class="quiet plain">
              the first {loop.iterations.length.toLocaleString("en")} are drawn
            </li>
          )}
        </ul>
        <pre class="nest">
          <span class="syntax-op">scf.forall</span> ({loop.sizes.join(", ")}){" "}
          <span class="quiet">
            // {loop.level} {loop.ids.join(", ")}
          </span>
          {loop.has_barrier && <span class="syntax-op">{"\n"}gpu.barrier</span>}
        </pre>
      </div>
    </section>
  );
}

/** x runs across and y down, and each z is a slab. Cells that share an iteration share a colour. */
function Cells({ unit, extents, loop }: { unit: string; extents: (number | null)[]; loop: Loop }) {
  const [x = 1, y = 1] = extents.map((extent) => extent ?? WIDEST);
  const columns = x > WIDEST ? WIDEST / 2 : x;
  const rowOf = (at: number) => Math.floor(at / columns) + Math.floor(at / (x * y)) / 2;
  const [width, height] = [columns * CELL, (rowOf(loop.iterations.length - 1) + 1) * CELL];
  const distinct = [...new Set(loop.iterations.map(String))];
  const isShared = loop.level === "warp" || loop.level === "warpgroup";
  return (
    <svg
      class="cells"
      role="img"
      aria-label={`${count(loop.busy, `busy ${unit}`)}, and ${loop.idle} idle`}
      viewBox={`0 0 ${width} ${height}`}
      style={{ maxWidth: `${width * 3.2}px` }}
    >
      {loop.iterations.map((iteration, at) => {
        const id = [at % x, Math.floor(at / x) % y, Math.floor(at / (x * y))].join(", ");
        const hue = isShared ? `shared hue-${distinct.indexOf(String(iteration)) % HUES}` : "";
        return (
          <rect
            class={iteration ? `busy ${hue}` : "idle"}
            x={(at % columns) * CELL + 0.5}
            y={rowOf(at) * CELL + 0.5}
            width={CELL - 1}
            height={CELL - 1}
            rx={1}
          >
            <title>
              {unit} ({id}): {iteration ? `iteration (${iteration.join(", ")})` : "idle"}
            </title>
          </rect>
        );
      })}
    </svg>
  );
}
