/** A control for each choice that the script leaves open. */

import { isSameKnob, knobText, typedKnob, type KnobValue } from "../api/knobs";
import type { Knob } from "../api/types";
import { shown } from "../state/runs";
import { draft, edit } from "../state/store";

const MOST_BUTTONS = 6;

export function Knobs() {
  const knobs = shown.value?.answer.knobs ?? [];
  const isTurned = Object.keys(draft.value.knobs).length > 0;
  if (!knobs.length && !isTurned) return null;
  return (
    <div class="strip knobs">
      {knobs.map((knob) => (
        <div class="knob" key={knob.name}>
          <code>{knob.name}</code>
          <Control {...knob} />
        </div>
      ))}
      {isTurned && (
        <button class="link" onClick={() => edit({ knobs: {} })}>
          Reset knobs
        </button>
      )}
    </div>
  );
}

function Control({ name, options, selected }: Knob) {
  const { knobs } = draft.value;
  const current = Object.hasOwn(knobs, name) ? knobs[name] : selected;
  const label = `Knob ${name}`;
  const turn = (value: KnobValue | undefined) => {
    if (value !== undefined) edit({ knobs: { ...knobs, [name]: value } });
  };
  if (!options)
    return (
      <input
        type="text"
        size={8}
        aria-label={label}
        value={knobText(current ?? "")}
        onChange={(event) => turn(typedKnob(event.currentTarget.value.trim()))}
      />
    );
  if (options.length > MOST_BUTTONS)
    return (
      <select
        aria-label={label}
        value={options.findIndex((each) => isSameKnob(each, current))}
        onChange={(event) => turn(options[Number(event.currentTarget.value)])}
      >
        {options.map((option, at) => (
          <option value={at}>{knobText(option)}</option>
        ))}
      </select>
    );
  return (
    <div class="choices" role="group" aria-label={label}>
      {options.map((option) => (
        <button aria-pressed={isSameKnob(option, current)} onClick={() => turn(option)}>
          {knobText(option)}
        </button>
      ))}
    </div>
  );
}
