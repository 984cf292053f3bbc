/** Says which op is followed, and opens a searchable list of the input's ops. */

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { follow, followed, inputOps, timeline } from "../state/selection";
import { opSearch } from "../state/store";
import { matching, type ModelOp } from "../trace/inputs";
import { IconButton } from "./Icon";
import { keepInView } from "./lists";
import { count } from "./words";

const MOST_LISTED = 300;

export function OpPicker() {
  const [isOpen, setOpen] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const op = followed.value;
  if (!inputOps.value.length) return null;
  const alike = inputOps.value.filter(({ name }) => name === op?.name);
  const at = alike.findIndex((each) => each === op);
  const onFocusOut = ({ currentTarget, relatedTarget }: FocusEvent) =>
    (currentTarget as Node).contains(relatedTarget as Node | null) || setOpen(false);
  const close = () => {
    setOpen(false);
    opener.current?.focus();
  };
  return (
    <div class="picker" role="group" aria-label="Followed op" onFocusOut={onFocusOut}>
      <button
        ref={opener}
        class={op ? "opener followed" : "opener"}
        title={op && `${op.title} : ${op.types}`}
        aria-haspopup="listbox"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        {op?.title ?? "Follow one op…"}
      </button>
      {alike.length > 1 && (
        <>
          <IconButton
            icon="previous"
            label="Previous op of this kind"
            disabled={at === 0}
            onClick={() => follow(alike[at - 1])}
          />
          <IconButton
            icon="next"
            label="Next op of this kind"
            disabled={at === alike.length - 1}
            onClick={() => follow(alike[at + 1])}
          />
        </>
      )}
      {op && <IconButton icon="bad" label="Show all ops" onClick={() => follow(undefined)} />}
      {isOpen && <OpList close={close} />}
    </div>
  );
}

function OpList({ close }: { close: () => void }) {
  const [field, list] = [useRef<HTMLInputElement>(null), useRef<HTMLUListElement>(null)];
  const [ops, search, steps] = [inputOps.value, opSearch.value, timeline.value?.steps];
  const changed = useMemo(
    () => new Set(steps?.flatMap(({ changes }) => changes.map(({ input_op }) => input_op))),
    [steps],
  );
  // A model starts with its constants. What the script has changed is more likely to be wanted.
  const found = useMemo(
    () => matching(ops, search).sort((a, b) => +changed.has(b.number) - +changed.has(a.number)),
    [ops, search],
  );
  const listed = found.slice(0, MOST_LISTED);
  const [moved, setMoved] = useState(followed.value);
  const active = moved && listed.includes(moved) ? moved : listed[0];
  useLayoutEffect(() => field.current?.select(), []);
  useLayoutEffect(() => field.current?.focus(), []);
  useLayoutEffect(() => keepInView(list.current), [active]);

  const pick = (op: ModelOp | undefined) => {
    if (op) follow(op);
    close();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (move) setMoved(listed[listed.findIndex((op) => op === active) + move] ?? active);
    else if (event.key === "Enter") pick(active);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  };
  return (
    <div class="op-list">
      <input
        ref={field}
        type="text"
        role="combobox"
        aria-label="Search the ops"
        aria-expanded
        aria-controls="ops"
        aria-activedescendant={`op-${active?.number}`}
        placeholder="A name, a value or a shape, such as conv 64x8x8"
        spellcheck={false}
        value={search}
        onInput={(event) => (opSearch.value = event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <ul id="ops" ref={list} role="listbox" aria-label="Ops" tabIndex={-1}>
        {listed.map((op) => (
          <li
            id={`op-${op.number}`}
            role="option"
            aria-selected={op === active}
            onClick={() => pick(op)}
          >
            <code>{op.title}</code>
            <code class="quiet">{op.types}</code>
            {changed.has(op.number) && <span class="badge remark">changed</span>}
            <span class="quiet">{op.written_at?.line || ""}</span>
          </li>
        ))}
      </ul>
      <p class="quiet">
        {count(found.length, "op")} of {ops.length.toLocaleString("en")}
        {found.length > MOST_LISTED && `; the first ${MOST_LISTED} are listed`}
      </p>
    </div>
  );
}
