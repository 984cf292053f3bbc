import { StateEffect, StateField, type Range } from "@codemirror/state";
import { Decoration, EditorView, type DecorationSet } from "@codemirror/view";

/** Decorations that are replaced as a whole, and follow edits in between. */
export function layer() {
  const replace = StateEffect.define<DecorationSet>();
  const extension = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (decorations, { effects, changes }) =>
      effects.findLast((effect) => effect.is(replace))?.value ?? decorations.map(changes),
    provide: (field) => EditorView.decorations.from(field),
  });
  return {
    extension,
    set: (ranges: Range<Decoration>[]) => replace.of(Decoration.set(ranges, true)),
  };
}
