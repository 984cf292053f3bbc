/**
 * Types over a selection in the editor's own state. Left to itself, Chromium would carry the old
 * text's look over in style attributes, which the Content-Security-Policy refuses.
 */

import { EditorView } from "@codemirror/view";

export const typingOver = EditorView.domEventHandlers({
  beforeinput(event, view) {
    const selection = getSelection();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : null;
    if (event.inputType !== "insertText" || !event.data || !range || range.collapsed) return false;
    const from = view.posAtDOM(range.startContainer, range.startOffset);
    const to = view.posAtDOM(range.endContainer, range.endOffset);
    const [text, insert] = [event.data, view.state.toText(event.data)];
    const plainly = () =>
      view.state.update({
        changes: { from, to, insert },
        selection: { anchor: from + insert.length },
        userEvent: "input.type",
        scrollIntoView: true,
      });
    const handlers = view.state.facet(EditorView.inputHandler); // such as the one that closes brackets
    if (!handlers.some((handle) => handle(view, from, to, text, plainly))) view.dispatch(plainly());
    return true;
  },
});
