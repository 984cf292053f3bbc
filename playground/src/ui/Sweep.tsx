/** Starts a sweep, and plots its points for each target. */

import { useEffect, useState } from "preact/hooks";
import type { Point, Tiling } from "../api/types";
import { course } from "../state/course";
import { isCurrent, shown } from "../state/runs";
import { overwrite } from "../state/scenes";
import { family } from "../state/selection";
import { version } from "../state/server";
import { sweepTargets } from "../state/store";
import {
  draftAt,
  isSweepCurrent,
  OWN,
  ownName,
  pinnedScript,
  runSweep,
  stopSweep,
  sweep,
  ticked,
  type Sweep as Swept,
} from "../state/sweeps";
import { bytesChart, describe, fastest, timeChart, timeWords, type Pick } from "./charts";
import { copyMade } from "./Notices";
import { Plot } from "./Plot";
import { Prose } from "./Prose";
import { TokenForm } from "./TokenForm";
import { count } from "./words";

const MOST_POINTS_UNASKED = 120;

const placeOf = ({ step_location: at }: Tiling) => `${at?.file}:${at?.line}`;

export function Sweep() {
  const answer = shown.value?.answer;
  const swept = sweep.value;
  const planned = (answer?.knobs ?? []).reduce(
    (total, { options }) => total * (options?.length || 1),
    ticked.value.length,
  );
  // A small sweep starts when it comes into view or its targets change, but not on each edit.
  useEffect(() => {
    if (answer && isCurrent.value && !isSweepCurrent.value && planned <= MOST_POINTS_UNASKED)
      void runSweep();
  }, [!answer, ticked.value.join()]);

  return (
    <>
      <div class="strip">
        {swept && swept.stage !== "ended" ? (
          <Progress swept={swept} planned={planned} />
        ) : (
          <button onClick={() => void runSweep()}>Sweep {count(planned, "point")}</button>
        )}
        <Targets />
      </div>
      <div class="plots">
        {swept ? (
          <Outcome swept={swept} />
        ) : (
          <p class="empty">
            A sweep runs the script for every option of each <code>transform.tune.knob</code> on
            each target, and shows which cache holds each tile.
          </p>
        )}
      </div>
    </>
  );
}

function Progress({ swept: { stage, points, times }, planned }: { swept: Swept; planned: number }) {
  const [done, all] =
    stage === "timing"
      ? [Object.keys(times).length, points.filter(({ status }) => status === "ok").length]
      : [points.length, points[0]?.total ?? planned];
  return (
    <>
      <button onClick={stopSweep}>Stop</button>
      <progress aria-label="Points done" value={done} max={all} />
      {stage === "timing" && <span class="quiet">timing</span>}
    </>
  );
}

function Outcome({ swept }: { swept: Swept }) {
  const [chosenPlace, setPlace] = useState("");
  const [wantsBytes, setWantsBytes] = useState(false);
  const isOwn = ({ location }: Tiling) => family.value?.isAt(location) ?? true;
  const places = [...new Set(swept.points.flatMap((it) => it.tilings.filter(isOwn).map(placeOf)))];
  // Points that took different alternatives tile at different places, so each has its own last.
  const pick: Pick = ({ tilings }) => {
    const own = tilings.filter(isOwn);
    const place = places.includes(chosenPlace) ? chosenPlace : own.map(placeOf).at(-1);
    const here = own.filter((tiling) => placeOf(tiling) === place);
    return here.sort((one, other) => (other.tile_bytes ?? 0) - (one.tile_bytes ?? 0))[0];
  };
  const [isFresh, isTimed] = [isSweepCurrent.value, !!swept.baselines];
  const chart = isTimed && !wantsBytes ? timeChart : bytesChart;
  const run = (point: Point) => {
    const { knobs, target } = draftAt(swept, point);
    if (isFresh) overwrite({ knobs, target });
  };
  const { trouble } = swept;
  return (
    <>
      {!isFresh && <p class="behind">The draft has changed since this sweep.</p>}
      {isFresh && trouble && (
        <div class="failure" role="alert">
          {trouble.title}. <Prose text={trouble.message} />
          {trouble.mayPass && " The page keeps trying."}
          {trouble.kind === "token" && <TokenForm />}
        </div>
      )}
      <div class="row">
        {isTimed && (
          <div class="choices" role="group" aria-label="What to plot">
            <button aria-pressed={!wantsBytes} onClick={() => setWantsBytes(false)}>
              Time
            </button>
            <button aria-pressed={wantsBytes} onClick={() => setWantsBytes(true)}>
              Bytes
            </button>
          </div>
        )}
        {places.length > 1 && (
          <select
            aria-label="Tiling to plot"
            value={chosenPlace}
            onChange={(event) => setPlace(event.currentTarget.value)}
          >
            <option value="">each point's last tiling</option>
            {places.map((each) => (
              <option value={each}>tiling at {each}</option>
            ))}
          </select>
        )}
        {isFresh && <Best swept={swept} onChoose={run} />}
      </div>
      <div class={isFresh ? "" : "stale"}>
        {Object.keys(swept.targets)
          .filter((name) => swept.points.some(({ target }) => target === name))
          .map((name) => (
            <Plot key={name} name={name} {...chart(swept, name, pick)} onChoose={run} />
          ))}
      </div>
      {swept.points.length > 0 && (
        <p class="quiet">
          {chart === timeChart
            ? `The median time of one call on ${swept.baselines?.cpu}, from the smallest tile to the largest. `
            : "Bytes that one tile touches, worked out from the IR. These are not run times. "}
          Choose a point to run it.{" "}
          {version.value?.measure === false && (
            <>
              <code>transformd serve --measure</code> times each point.
            </>
          )}
        </p>
      )}
    </>
  );
}

function Best({ swept, onChoose }: { swept: Swept; onChoose: (point: Point) => void }) {
  const best = fastest(swept);
  if (!best) return null;
  const isFinal = swept.stage === "ended" && !swept.trouble;
  const target = swept.ticked.length > 1 ? (best.target ?? "") : "";
  const done = "Copied the script with this point's values as constants. mlir-opt can run it.";
  return (
    <div class="row" role="group" aria-label="Best point">
      <b>{isFinal ? "Best" : "Best so far"}</b>
      <button class="link" onClick={() => onChoose(best)}>
        {describe(best, [target, ...timeWords(swept.times[best.index])])}
      </button>
      <button onClick={() => void copyMade(() => pinnedScript(swept, best), done)}>
        Copy its pinned script
      </button>
    </div>
  );
}

function Targets() {
  const now = ticked.value;
  const toggle = (name: string) =>
    (sweepTargets.value = now.includes(name)
      ? now.filter((each) => each !== name)
      : [...now, name]);
  return (
    <>
      {[OWN, ...Object.keys(course.value.targets)].map((name) => (
        <label key={name}>
          <input
            type="checkbox"
            checked={now.includes(name)}
            disabled={name === OWN && now.join() === OWN}
            onChange={() => toggle(name)}
          />{" "}
          {name === OWN ? ownName.value : name}
        </label>
      ))}
    </>
  );
}
