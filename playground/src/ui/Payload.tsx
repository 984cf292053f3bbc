/** The payload at the chosen step, whole or as a diff, with the step's handles lit. */

import { computed, signal } from "@preact/signals";
import { Listing } from "../editor/Listing";
import { latest, shown } from "../state/runs";
import { blamed, handles, position, step, timeline, view } from "../state/selection";
import { contents, type LitHandle } from "../trace/handles";
import { diffRows, plainRows, withGaps, type Row } from "../trace/rows";

const ROLES = ["reads", "consumes", "gives"];

const listing = computed(() => {
  if (!timeline.value) return null;
  const { before, after } = timeline.value.change(position.value);
  const pointers = pointersOf(handles.value);
  const isResult = position.value === timeline.value.end;
  const compared = view.value === "diff" || step.value ? diffRows(before, after) : [];
  const rows =
    view.value === "diff"
      ? withGaps(compared, (row) => pointers(row).length > 0)
      : step.value
        ? compared.filter((row) => row.after).map<Row>((row) => ({ ...row, kind: "same" }))
        : plainRows((isResult ? shown.value?.answer.ir : null) ?? after);
  const firsts = [
    rows.findIndex((row) => row.kind === "added" || row.kind === "removed"),
    rows.findIndex((row) => pointers(row).some(({ role }) => role === "gives")),
    rows.findIndex((row) => pointers(row).length),
  ];
  return {
    rows,
    pointers,
    focus: { row: firsts.find((row) => row >= 0) ?? -1 },
    isChanged: before !== after,
  };
});

/** Where a click on a handle has led, in the listing that it was made in. */
const visited = signal<{ rows: Row[]; row: number } | null>(null);

function pointersOf(lit: LitHandle[]): (row: Row) => LitHandle[] {
  const lines = lit.map((handle) => new Set(handle.targets.map((target) => target.line)));
  return (row) =>
    lit.filter(({ role }, at) => lines[at]?.has((role === "gives" ? row.after : row.before) ?? 0));
}

export function Payload() {
  if (!listing.value)
    return (
      <p class="empty">{latest.value && "There is no IR to show until the script can run."}</p>
    );
  const { rows, pointers, focus, isChanged } = listing.value;
  const lacksDiffs = shown.value?.answer.trace_omits.some((what) => what.includes("diff"));
  const visit = visited.value?.rows === rows ? visited.value : null;
  const visitNext = (handle: LitHandle) => {
    const places = rows.flatMap((row, at) => (pointers(row).includes(handle) ? at : []));
    visited.value = { rows, row: places.find((at) => at > (visit?.row ?? -1)) ?? places[0] ?? -1 };
  };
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
          {step.value.message && position.value !== blamed.value && (
            <span class="failure">{step.value.message}</span>
          )}
        </div>
      )}
      <Listing rows={rows} pointers={pointers} focus={visit ?? focus} />
    </>
  );
}
