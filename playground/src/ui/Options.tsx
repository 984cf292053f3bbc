import { DEFAULT_ENTRY_POINT, type Draft } from "../state/draft";
import { draft, edit } from "../state/store";

export function hasOptions({ passes, shapes, entryPoint, check, strict }: Draft): boolean {
  return !!(passes || shapes) || entryPoint !== DEFAULT_ENTRY_POINT || check !== "on" || strict;
}

export function Options() {
  const { check, strict } = draft.value;
  return (
    <div class="options">
      <Field name="passes" label="Passes after the script" hint="canonicalize, cse" />
      <Field name="entryPoint" label="Entry point" hint="none: run no script" />
      <label>
        Check the numbers
        <select
          value={check}
          onChange={(event) => edit({ check: event.currentTarget.value as Draft["check"] })}
        >
          <option value="on">always</option>
          <option value="auto">only after a step that may be unsound</option>
          <option value="off">never</option>
        </select>
      </label>
      <Field name="shapes" label="Sizes for the check" hint='{"matmul": [[8, 8], [8, 4], []]}' />
      <label>
        Fail on any hint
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
