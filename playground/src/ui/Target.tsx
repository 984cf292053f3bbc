/** What surrounds the target's editor: samples to start from, and what the script asked. */

import { course } from "../state/course";
import { isOutdated, shown } from "../state/runs";
import { overwrite } from "../state/scenes";
import { draft } from "../state/store";
import { Place } from "./Prose";

const MOST_QUERIES = 50;

export function Samples() {
  const samples = Object.entries({ none: "", ...course.value.targets });
  return (
    <div class="strip">
      <div class="choices" role="group" aria-label="Sample targets">
        {samples.map(([name, text]) => (
          <button
            key={name}
            aria-pressed={draft.value.target === text}
            onClick={() => overwrite({ target: text })}
          >
            {name}
          </button>
        ))}
      </div>
    </div>
  );
}

export function Queries() {
  const all = shown.value?.answer.queries ?? [];
  const queries = [...new Map(all.map((query) => [JSON.stringify(query), query])).values()];
  if (!queries.length) return null;
  return (
    <ul class={isOutdated.value ? "queries stale" : "queries"} aria-label="Queries">
      {isOutdated.value && <li class="behind">These answers are from an earlier run.</li>}
      {queries.slice(0, MOST_QUERIES).map(({ keys, value, source, location }) => (
        <li>
          <code>
            {keys.join(" › ")} {value !== null && <b>= {value}</b>}
          </code>
          <span class="quiet">{source === "none" ? "has no answer" : `from the ${source}`}</span>
          <Place at={location} />
        </li>
      ))}
      {queries.length > MOST_QUERIES && (
        <li class="quiet">and {queries.length - MOST_QUERIES} more</li>
      )}
    </ul>
  );
}
