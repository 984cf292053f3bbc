/** The timeline: the input, each step and pass, and the result. Or those of the followed op. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Step } from "../api/types";
import { shown } from "../state/runs";
import { blamed, choose, family, history, position, timeline } from "../state/selection";
import { loads, moves } from "../state/store";
import { contents } from "../trace/handles";
import { outcomeOf, TONES } from "../trace/legality";
import { INPUT } from "../trace/timeline";
import { keepInView } from "./lists";
import { OpPicker } from "./OpPicker";
import { count, shortName } from "./words";

const PAGE = 10;

export function Steps() {
  const list = useRef<HTMLUListElement>(null);
  const [line, at, culprit] = [timeline.value, position.value, blamed.value];
  const answer = shown.value?.answer;
  const summaries = useMemo(
    () => line?.steps.map((step, number) => <Summary step={step} isBlamed={number === culprit} />),
    [line, culprit],
  );
  useLayoutEffect(() => keepInView(list.current), [at, moves.value, loads.value, !line]);

  const end = line?.end ?? 0;
  const places = [...new Set([INPUT, ...history.value, at, end])].sort((a, b) => a - b);
  const onKeyDown = (event: KeyboardEvent) => {
    const distances: Record<string, number> = {
      ArrowUp: -1,
      ArrowLeft: -1,
      ArrowDown: 1,
      ArrowRight: 1,
      PageUp: -PAGE,
      PageDown: PAGE,
      Home: -Infinity,
      End: Infinity,
    };
    const distance = distances[event.key];
    if (!distance || event.altKey || event.metaKey) return;
    event.preventDefault();
    choose(places[Math.max(0, places.indexOf(at) + distance)] ?? end);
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
  const kindOf = (step: Step, number: number) =>
    number === culprit
      ? "blamed"
      : step.outcome !== "ok"
        ? "silenced"
        : changedLines(step)
          ? "changed"
          : "";
  const ending = answer?.status === "ok" ? "Result" : "Where it ended";
  return (
    <section class="pane steps">
      <div class="bar">
        <h2>Steps</h2>
        <OpPicker />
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
          {places.map((number) => {
            const step = line.steps[number];
            return step
              ? row(number, kindOf(step, number), String(number + 1), summaries?.[number])
              : row(number, "terminus", "", number === INPUT ? "Input" : ending);
          })}
        </ul>
      )}
      {family.value && !history.value.length && <p class="omitted">No step touches this op.</p>}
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

/** Of the followed op, or of the whole payload. */
function changedLines({ diff, changes }: Step): { added: number; removed: number } | null {
  const own = family.value;
  if (!own) {
    const lines = (sign: RegExp) => (diff?.match(sign)?.length ?? 1) - 1; // less the header
    return diff ? { added: lines(/^\+/gm), removed: lines(/^-/gm) } : null;
  }
  const counted = changes.filter(({ input_op }) => own.has(input_op));
  const total = (of: "added" | "removed") => counted.reduce((sum, each) => sum + each[of], 0);
  return counted.length ? { added: total("added"), removed: total("removed") } : null;
}

function Summary({ step, isBlamed }: { step: Step; isBlamed: boolean }) {
  const [lines, outcome] = [changedLines(step), outcomeOf(step)];
  const given = step.results.map((handle) => `${handle.name} = ${contents(handle)}`).join(", ");
  const copies = step.buffers.filter(
    ({ kind, location }) => kind === "copy" && (family.value?.isAt(location) ?? true),
  ).length;
  const isObjected = outcome && TONES[outcome] === "bad";
  const failure = isObjected
    ? ""
    : step.outcome !== "ok"
      ? "failed"
      : isBlamed && "changed the numbers";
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
        {failure || (!lines && given)}
      </span>
      {!step.name.startsWith("transform.") && <span class="badge note">pass</span>}
      {copies > 0 && <span class="badge warning">{count(copies, "copy", "copies")}</span>}
      {step.engine === "mlir-opt" && <span class="badge note">mlir-opt</span>}
      {outcome && !(failure && outcome === "proved") && (
        <span
          class={`badge ${TONES[outcome]}`}
          title={step.legality[0]?.condition ?? "This step is right for every input."}
        >
          {outcome}
        </span>
      )}
      {lines && (
        <span class="counts">
          <ins>+{lines.added}</ins> <del>−{lines.removed}</del>
        </span>
      )}
    </>
  );
}
