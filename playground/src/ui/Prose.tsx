import type { Location } from "../api/types";
import { goTo, inputTab, sourceOf } from "../state/store";
import { phrases } from "./phrases";

/** Words of the service. The name of a control leads to it. */
export function Prose({ text }: { text: string }) {
  return (
    <>
      {phrases(text).map(({ text, kind, tab }) =>
        tab ? (
          <button
            class="link"
            onClick={(event) => (event.stopPropagation(), (inputTab.value = tab))}
          >
            {text}
          </button>
        ) : kind === "code" ? (
          <code>{text}</code>
        ) : (
          text
        ),
      )}
    </>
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
