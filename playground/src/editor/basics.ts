/** What the editors and the listing have in common. */

import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import type { Extension, Text } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap } from "@codemirror/view";
import type { Location } from "../api/types";
import { phrases } from "../ui/phrases";

export function basics(label: string): Extension {
  const nonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content;
  return [
    EditorView.cspNonce.of(nonce ?? ""),
    EditorView.contentAttributes.of({ "aria-label": label }),
    EditorView.scrollHandler.of((view, { head }, { y, yMargin }) => {
      if (y === "center") scrollInside(view, head);
      else if (y === "start" && !yMargin) view.scrollDOM.scrollTop = view.lineBlockAt(head).top;
      else return false;
      return true;
    }),
    highlightSpecialChars({ addSpecialChars: /\u00a0/ }),
    highlightSelectionMatches(),
    search({ top: true }),
    keymap.of(searchKeymap),
  ];
}

/** Brings a line into the editor's view, and leaves the page where it is. */
export function reveal(view: EditorView, line: number): void {
  view.dispatch({ effects: EditorView.scrollIntoView(startOf(view, line), { y: "center" }) });
}

export function scrollToTop(view: EditorView, line: number): void {
  const top = EditorView.scrollIntoView(startOf(view, line), { y: "start", yMargin: 0 });
  view.dispatch({ effects: top });
}

function startOf({ state: { doc } }: EditorView, line: number): number {
  return doc.line(Math.max(1, Math.min(line, doc.lines))).from;
}

/** For a plain click on the text, and not the end of a drag that selects some. */
export function onClick(act: (view: EditorView, position: number) => void): Extension {
  return EditorView.domEventObservers({
    click(event, view) {
      const position = view.posAtCoords(event);
      if (position !== null && event.detail === 1 && view.state.selection.main.empty)
        act(view, position);
    },
  });
}

function scrollInside(view: EditorView, position: number): void {
  const { top, bottom } = view.lineBlockAt(position);
  const { scrollTop, clientHeight } = view.scrollDOM;
  if (top < scrollTop || bottom + 2 * view.defaultLineHeight > scrollTop + clientHeight)
    view.scrollDOM.scrollTop = top - clientHeight / 4;
}

/** The word at a location, whose column counts code points. */
export function rangeAt(doc: Text, at: Location): { from: number; to: number } {
  const line = doc.line(Math.max(1, Math.min(at.line, doc.lines)));
  let start = 0;
  for (let column = 1; column < at.column && start < line.length; column++)
    start += (line.text.codePointAt(start) ?? 0) > 0xffff ? 2 : 1;
  const word = /^(?:"[^"]*"|[%@!#^]?[\w$.]+|.?)/u.exec(line.text.slice(start, start + 200));
  const from = Math.min(line.from + start, line.to);
  return { from, to: from + (word?.[0].length ?? 0) };
}

/** The last line of the op that starts on line `first`, going by indentation, less its regions. */
export function lastLineOfOp(doc: Text, first: number): number {
  const text = (line: number) => doc.line(line).text;
  const depth = (line: number) => text(line).search(/\S/);
  let last = first;
  while (
    last < Math.min(doc.lines, first + 8) &&
    !/\{\s*$/.test(text(last)) &&
    depth(last + 1) > depth(first) &&
    depth(first) >= 0
  )
    last += 1;
  return last;
}

export function prose(message: string): (Node | string)[] {
  return phrases(message).map(({ text, kind }) =>
    kind === "code" ? element("code", "", text) : text,
  );
}

export function element(
  tag: string,
  className: string,
  ...children: (Node | string)[]
): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
