/** The timeline: the input, each step of the script, and the result. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Step } from "../api/types";
import { shown } from "../state/runs";
import { blamed, choose, position, timeline } from "../state/selection";
import { contents } from "../trace/handles";
import { INPUT } from "../trace/timeline";
import { shortName } from "./words";

const PAGE = 10;

export function Steps() {
  const list = useRef<HTMLUListElement>(null);
  const [line, at, culprit] = [timeline.value, position.value, blamed.value];
  const answer = shown.value?.answer;
  const summaries = useMemo(
    () => line?.steps.map((step, number) => <Summary step={step} isBlamed={number === culprit} />),
    [line, culprit],
  );
  useLayoutEffect(() => keepInView(list.current), [at, line]);

  const onKeyDown = (event: KeyboardEvent) => {
    const end = line?.end ?? 0;
    const moves: Record<string, number> = {
      ArrowUp: at - 1,
      ArrowLeft: at - 1,
      ArrowDown: at + 1,
      ArrowRight: at + 1,
      PageUp: at - PAGE,
      PageDown: at + PAGE,
      Home: INPUT,
      End: end,
    };
    const next = moves[event.key];
    if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    choose(Math.max(INPUT, Math.min(next, end)));
  };
  const row = (number: number, kind: string, mark: string, children: ComponentChildren) => (
    <li
      id={`step-${number}`}
      role="option"
      class={kind}
      aria-selected={number === at}
      onClick={() => choose(number)}
    >
      <span class="dot">{mark}</span>
      {children}
    </li>
  );
  return (
    <section class="pane steps">
      <div class="bar">
        <h2>Steps</h2>
        {!!line?.steps.length && <span class="quiet">click one, then use ↑ ↓</span>}
      </div>
      {line && (
        <ul
          ref={list}
          role="listbox"
          aria-label="Steps"
          tabIndex={0}
          aria-activedescendant={`step-${at}`}
          onKeyDown={onKeyDown}
        >
          {row(INPUT, "terminus", "", "Input")}
          {line.steps.map((step, number) =>
            row(
              number,
              number === culprit
                ? "blamed"
                : step.outcome !== "ok"
                  ? "silenced"
                  : step.diff
                    ? "changed"
                    : "",
              String(number + 1),
              summaries?.[number],
            ),
          )}
          {row(line.end, "terminus", "", answer?.status === "ok" ? "Result" : "Where it ended")}
        </ul>
      )}
      {answer?.trace_omits.filter(isMissed).map((what) => (
        <p class="omitted">The trace leaves out {what}.</p>
      ))}
    </section>
  );
}

/** The timeline makes up for a step's IR from the diffs. */
function isMissed(omission: string): boolean {
  return !omission.startsWith("each step's ir ");
}

function Summary({ step, isBlamed }: { step: Step; isBlamed: boolean }) {
  const lines = (sign: RegExp) => (step.diff?.match(sign)?.length ?? 1) - 1; // less the header
  const given = step.results.map((handle) => `${handle.name} = ${contents(handle)}`).join(", ");
  const hasFailed = step.outcome !== "ok";
  return (
    <>
      <code
        class="name"
        style={{ marginLeft: `${Math.min(step.depth, 6) * 12}px` }}
        title={step.name}
      >
        {shortName(step.name)}
      </code>
      <span class="gives" title={step.message ?? given}>
        {hasFailed ? "failed" : isBlamed ? "changed the numbers" : !step.diff && given}
      </span>
      {step.diff && (
        <span class="counts">
          <ins>+{lines(/^\+/gm)}</ins> <del>−{lines(/^-/gm)}</del>
        </span>
      )}
    </>
  );
}

/** Scrolls the list alone: `scrollIntoView` would move a phone's whole page. */
function keepInView(list: HTMLElement | null): void {
  const row = list?.querySelector<HTMLElement>("[aria-selected=true]");
  if (!list || !row) return;
  const lowest = row.offsetTop + 2 * row.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), row.offsetTop - row.offsetHeight);
}
