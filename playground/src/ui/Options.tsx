import { DEFAULT_ENTRY_POINT, type Draft } from "../state/draft";
import { draft, edit } from "../state/store";
import { LABELS } from "./phrases";

export function hasOptions({ passes, shapes, entryPoint, check, strict }: Draft): boolean {
  return !!(passes || shapes) || entryPoint !== DEFAULT_ENTRY_POINT || check !== "on" || strict;
}

export function Options() {
  const { check, strict } = draft.value;
  return (
    <div class="options">
      <Field name="passes" label={LABELS.passes} hint="canonicalize, cse" />
      <Field name="entryPoint" label={LABELS.entry_point} hint="empty: run no script" />
      <label>
        {LABELS.check}
        <select
          value={check}
          onChange={(event) => edit({ check: event.currentTarget.value as Draft["check"] })}
        >
          <option value="on">prove each step, then test the numbers</option>
          <option value="auto">prove each step</option>
          <option value="off">trust every step</option>
        </select>
      </label>
      <Field name="shapes" label={LABELS.shapes} hint='{"matmul": [[8, 8], [8, 4], []]}' />
      <label>
        {LABELS.strict}
        <input type="checkbox" checked={strict} onChange={() => edit({ strict: !strict })} />
      </label>
    </div>
  );
}

function Field({
  name,
  label,
  hint,
}: {
  name: "passes" | "entryPoint" | "shapes";
  label: string;
  hint: string;
}) {
  return (
    <label>
      {label}
      <input
        type="text"
        spellcheck={false}
        autocapitalize="off"
        placeholder={hint}
        value={draft.value[name]}
        onInput={(event) => edit({ [name]: event.currentTarget.value })}
      />
    </label>
  );
}
