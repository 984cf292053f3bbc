/** Wraps long lines under their own indentation, so that nesting still shows. */

import { Decoration, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

const DEEPEST = 8;

function indents(view: EditorView) {
  const lines = view.viewportLineBlocks.map(({ from }) => view.state.doc.lineAt(from));
  return Decoration.set(
    lines.map(({ from, text }) => {
      const depth = Math.max(0, text.slice(0, DEEPEST).search(/[^ ]|$/));
      const hang = depth + (text.startsWith("// ", depth) ? 3 : 4);
      return Decoration.line({ attributes: { style: `--hang: ${hang}ch` } }).range(from);
    }),
  );
}

const hanging = ViewPlugin.define(
  (view) => ({
    decorations: indents(view),
    update(update: ViewUpdate) {
      if (update.docChanged || update.viewportChanged) this.decorations = indents(update.view);
    },
  }),
  { decorations: (plugin) => plugin.decorations },
);

export const wrapping = [EditorView.lineWrapping, hanging];
