/** The run's diagnostics and hints. Each leads to its line. */

import { useMemo } from "preact/hooks";
import type { Location } from "../api/types";
import { latest, trouble } from "../state/runs";
import { goTo, sourceOf } from "../state/store";
import { problemsOf, type Problem } from "../trace/problems";
import { clipped, count } from "./words";

const MOST_LISTED = 200;

export function Problems() {
  const run = latest.value;
  const problems = useMemo(() => (run ? problemsOf(run.answer) : []), [run]);
  if (!problems.length || trouble.value) return null;
  return (
    <ul class="problems" aria-label="Diagnostics">
      {problems.slice(0, MOST_LISTED).map((problem) => (
        <Entry {...problem} />
      ))}
      {problems.length > MOST_LISTED && (
        <li class="quiet">{count(problems.length - MOST_LISTED, "more message")} left out</li>
      )}
    </ul>
  );
}

function Entry({ kind, message, help, at, notes }: Problem) {
  const follow = () => at && sourceOf(at) && getSelection()?.type !== "Range" && goTo(at);
  return (
    <li>
      <div class={`problem ${kind}`} onClick={follow}>
        <b>{kind}</b>
        <span class="message">{clipped(message, 2000)}</span>
        <Place at={at} />
      </div>
      {help && (
        <div class="problem help">
          <b>help</b>
          <span class="message">{help}</span>
        </div>
      )}
      {notes.length > 0 && (
        <ul>
          {notes.slice(0, MOST_LISTED).map((note) => (
            <Entry {...note} />
          ))}
        </ul>
      )}
    </li>
  );
}

export function Place({ at }: { at: Location | null }) {
  if (!at) return null;
  const text = at.line ? `${at.file}:${at.line}` : at.file;
  return sourceOf(at) ? (
    <button class="link place" onClick={() => goTo(at)}>
      {text}
    </button>
  ) : (
    <span class="quiet place">{text}</span>
  );
}
