/** Starts a sweep, and plots its points for each target. */

import { useEffect, useState } from "preact/hooks";
import type { Tiling } from "../api/types";
import { isCurrent, shown } from "../state/runs";
import { course, overwrite } from "../state/scenes";
import { sweepTargets } from "../state/store";
import { runSweep, stopSweep, sweep, targets } from "../state/sweeps";
import { Plot } from "./Plot";
import { count } from "./words";

const MOST_POINTS_UNASKED = 120;

const placeOf = ({ step_location: at }: Tiling) => `${at?.file}:${at?.line}`;

export function Sweep() {
  const answer = shown.value?.answer;
  const swept = sweep.value;
  const names = Object.keys(targets.value);
  const planned = (answer?.knobs ?? []).reduce(
    (total, { options }) => total * (options?.length || 1),
    names.length,
  );
  // A small sweep starts when it comes into view or its targets change, but not on each edit.
  useEffect(() => {
    if (answer && isCurrent.value && !swept && planned <= MOST_POINTS_UNASKED) void runSweep();
  }, [!answer, names.join()]);

  const [chosenPlace, setPlace] = useState("");
  const places = [...new Set(swept?.points.flatMap(({ tilings }) => tilings.map(placeOf)))];
  const place = places.includes(chosenPlace) ? chosenPlace : places.at(-1);
  return (
    <>
      <div class="strip">
        {swept?.isRunning ? (
          <>
            <button onClick={stopSweep}>Stop</button>
            <progress
              aria-label="Points done"
              value={swept.points.length}
              max={swept.points[0]?.total ?? planned}
            />
          </>
        ) : (
          <button onClick={() => void runSweep()}>Sweep {count(planned, "point")}</button>
        )}
        <Targets />
        {places.length > 1 && (
          <select
            aria-label="Tiling to plot"
            value={place}
            onChange={(event) => setPlace(event.currentTarget.value)}
          >
            {places.map((each) => (
              <option value={each}>tiling at {each}</option>
            ))}
          </select>
        )}
      </div>
      <div class="plots">
        {swept?.trouble && (
          <p class="failure" role="alert">
            {swept.trouble.title}. {swept.trouble.message}
          </p>
        )}
        {!swept && (
          <p class="empty">
            A sweep runs the script for every option of each <code>transform.tune.knob</code> on
            each target, and shows which cache holds each tile.
          </p>
        )}
        {Object.entries(swept?.targets ?? {}).map(([name, target]) => {
          const points = swept?.points.filter((point) => point.target === name) ?? [];
          return (
            points.length > 0 && (
              <Plot
                key={name}
                name={name}
                target={target}
                points={points}
                isPlotted={(tiling) => placeOf(tiling) === place}
                onChoose={({ knobs }) => overwrite({ knobs, target })}
              />
            )
          );
        })}
        {!!swept?.points.length && (
          <p class="quiet">
            Bytes that one tile touches, worked out from the IR. These are not run times. Choose a
            point to run it.
          </p>
        )}
      </div>
    </>
  );
}

function Targets() {
  const ticked = sweepTargets.value;
  const toggle = (name: string) =>
    (sweepTargets.value = ticked.includes(name)
      ? ticked.filter((each) => each !== name)
      : [...ticked, name]);
  return (
    <>
      {Object.keys(course.value.targets).map((name) => (
        <label key={name}>
          <input type="checkbox" checked={ticked.includes(name)} onChange={() => toggle(name)} />{" "}
          {name}
        </label>
      ))}
    </>
  );
}
