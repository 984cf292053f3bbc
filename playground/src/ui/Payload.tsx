/** The payload at the chosen step, whole or as a diff, with the step's handles lit. */

import { batch, computed, signal } from "@preact/signals";
import { Listing } from "../editor/Listing";
import { latest, shown } from "../state/runs";
import {
  blamed,
  family,
  follow,
  followed,
  handles,
  inputOps,
  position,
  step,
  timeline,
  view,
} from "../state/selection";
import { moves } from "../state/store";
import { contents, type LitHandle } from "../trace/handles";
import { diffRows, plainRows, rowsOf, withGaps, type Row } from "../trace/rows";
import { Prose } from "./Prose";

const ROLES = ["reads", "consumes", "gives"];

const listing = computed(() => {
  if (!timeline.value) return null;
  const { before, after } = timeline.value.change(position.value);
  const [pointers, own, isDiff] = [pointersOf(handles.value), family.value, view.value === "diff"];
  const result = position.value === timeline.value.end && !own ? timeline.value.result : null;
  let rows = isDiff || step.value ? diffRows(before, after) : plainRows(result ?? after);
  if (!isDiff) rows = rows.filter((row) => row.after).map((row) => ({ ...row, kind: "same" }));
  if (own && after.origins.length) rows = rowsOf(rows, (row) => own.has(row.origin));
  else if (isDiff) rows = withGaps(rows, (row) => pointers(row).length > 0);
  const firsts = [
    rows.findIndex((row) => row.kind === "added" || row.kind === "removed"),
    rows.findIndex((row) => pointers(row).some(({ role }) => role === "gives")),
    rows.findIndex((row) => pointers(row).length),
  ];
  const focus = firsts.find((row) => row >= 0) ?? 0;
  return { rows, pointers, focus, isChanged: before.text !== after.text };
});

/** The row that a click on a handle has led to, until the next move. */
const visited = signal<{ move: number; row: number } | null>(null);
const visit = computed(() => (visited.value?.move === moves.value ? visited.value.row : undefined));

function pointersOf(lit: LitHandle[]): (row: Row) => LitHandle[] {
  const lines = lit.map((handle) => new Set(handle.targets.map((target) => target.line)));
  return (row) =>
    lit.filter(({ role }, at) => lines[at]?.has((role === "gives" ? row.after : row.before) ?? 0));
}

/** Each click leads to the next line that the handle points at, and then to its next op. */
function visitNext(handle: LitHandle): void {
  const places = () =>
    listing.value?.rows.flatMap((row, at) =>
      listing.value?.pointers(row).includes(handle) ? at : [],
    ) ?? [];
  const numbers = new Set(handle.targets.map(({ input_op }) => input_op));
  const ops = inputOps.value.filter(({ number, is_scope }) => numbers.has(number) && !is_scope);
  const at = ops.findIndex((op) => op === followed.value);
  batch(() => {
    const next =
      at >= 0 || !ops.length ? places().find((row) => row > (visit.value ?? -1)) : undefined;
    if (next === undefined) follow(ops[(at + 1) % ops.length]);
    visited.value = { move: ++moves.value, row: next ?? places()[0] ?? 0 };
  });
}

export function Payload() {
  if (!listing.value)
    return (
      <p class="empty">{latest.value && "There is no IR to show until the script can run."}</p>
    );
  const { rows, pointers, focus, isChanged } = listing.value;
  const lacksDiffs = shown.value?.answer.trace_omits.some((what) => what.includes("diff"));
  const isBlamed = position.value === blamed.value;
  return (
    <>
      {step.value && (
        <div class="strip handles" role="group" aria-label="Handles">
          {ROLES.map((role) => {
            const own = handles.value.filter((handle) => handle.role === role);
            return (
              own.length > 0 && (
                <div>
                  <span class="quiet">{role}</span>
                  {own.map((handle) => (
                    <button
                      class={`handle ${handle.colour}`}
                      disabled={!handle.targets.some(({ line }) => line)}
                      onClick={() => visitNext(handle)}
                    >
                      <b>{handle.name}</b> {contents(handle)}
                    </button>
                  ))}
                </div>
              )
            );
          })}
          {!isChanged && !lacksDiffs && <span class="quiet">changes nothing</span>}
          {step.value.message && !isBlamed && (
            <span class="failure">
              <Prose text={step.value.message} />
            </span>
          )}
        </div>
      )}
      <Listing
        rows={rows}
        pointers={pointers}
        focus={visit.value ?? focus}
        subject={[moves.value, view.value, isBlamed && position.value].join()}
      />
    </>
  );
}
