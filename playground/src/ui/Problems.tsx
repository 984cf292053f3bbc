/** The run's diagnostics and hints. Each leads to its line. */

import { useMemo } from "preact/hooks";
import { isCurrent, latest, trouble } from "../state/runs";
import { goTo, sourceOf } from "../state/store";
import { problemsOf, type Problem } from "../trace/problems";
import { Place, Prose } from "./Prose";
import { clipped, count } from "./words";

const MOST_LISTED = 200;

export function Problems() {
  const run = latest.value;
  const problems = useMemo(() => (run ? problemsOf(run.answer) : []), [run]);
  if (trouble.value) return null;
  return <ProblemList label="Diagnostics" problems={problems} isStale={!isCurrent.value} />;
}

export function ProblemList({
  label,
  problems,
  isStale,
}: {
  label: string;
  problems: Problem[];
  isStale?: boolean;
}) {
  if (!problems.length) return null;
  return (
    <ul class={isStale ? "problems stale" : "problems"} aria-label={label}>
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
  const words = clipped(message, 2000);
  return (
    <li>
      <div class={`problem ${kind}`} onClick={follow}>
        <b>{kind}</b>
        <span class="message">{kind === "remark" ? words : <Prose text={words} />}</span>
        <Place at={at} />
      </div>
      {help && (
        <div class="problem help">
          <b>help</b>
          <span class="message">
            <Prose text={help} />
          </span>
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
