/** Notes where a pane is scrolled to and what it searches for, and goes back there. */

import {
  getSearchQuery,
  openSearchPanel,
  searchPanelOpen,
  SearchQuery,
  setSearchQuery,
} from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { Pane } from "../state/draft";
import { noteViewport, takeViewport } from "../state/viewports";
import { scrollToTop } from "./basics";

export function topLine(view: EditorView): number {
  const { from } = view.lineBlockAtHeight(view.scrollDOM.scrollTop + 1);
  return view.state.doc.lineAt(from).number;
}

export function notesViewport(pane: Pane): Extension {
  return [
    EditorView.domEventObservers({
      scroll: (_, view) => noteViewport(pane, { line: topLine(view) }),
    }),
    EditorView.updateListener.of(({ state }) =>
      noteViewport(pane, { find: searchPanelOpen(state) ? getSearchQuery(state).search : "" }),
    ),
  ];
}

/** Whether the scene that was just loaded had a place for this pane. */
export function restoreViewport(view: EditorView, pane: Pane): boolean {
  const viewport = takeViewport(pane);
  if (!viewport) return false;
  if (viewport.find) {
    openSearchPanel(view);
    view.dispatch({ effects: setSearchQuery.of(new SearchQuery({ search: viewport.find })) });
  }
  scrollToTop(view, viewport.line);
  return true;
}
