/** An editor for one text of the draft. */

import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { nextDiagnostic } from "@codemirror/lint";
import { Annotation, EditorState, Prec } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { effect, untracked } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Source } from "../state/draft";
import { latest, runAfter, shown } from "../state/runs";
import { family, followClicked, followed, handles, inputOps, step } from "../state/selection";
import { destination, draft, edit, loads, moves } from "../state/store";
import { problemsOf } from "../trace/problems";
import { basics, onClick, rangeAt, reveal } from "./basics";
import { completion } from "./completion";
import { opHover } from "./hover";
import { indentation } from "./indentation";
import { inlineProblems, showProblems } from "./inline-problems";
import { mlir } from "./mlir";
import { opAt } from "./op-lines";
import { showStep, stepMarks } from "./step-marks";
import { typingOver } from "./typing-over";
import { notesViewport, restoreViewport } from "./viewport";
import { wrapping } from "./wrapping";

/** Marks a change that came from the draft, such as a file or a sample target. It can be undone. */
const loaded = Annotation.define<true>();

interface Props {
  source: Source;
  label: string;
  hint: string;
}

export function Editor(props: Props) {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => (host.current ? mount(host.current, props) : undefined), []);
  return <div class="editor" data-source={props.source} ref={host} />;
}

function mount(parent: HTMLElement, { source, label, hint }: Props): () => void {
  let text = draft.peek()[source];
  const extensions = [
    basics(label),
    lineNumbers(),
    history(),
    bracketMatching(),
    closeBrackets(),
    placeholder(hint),
    mlir,
    indentation,
    wrapping,
    typingOver,
    inlineProblems,
    stepMarks,
    source === "payload" || source === "script" ? [completion(source), opHover(source)] : [],
    source === "payload" ? onClick(followOpAt) : [],
    notesViewport(source),
    Prec.high(keymap.of([{ key: "Mod-Enter", run: () => (runAfter(0), true) }])),
    keymap.of([
      { key: "Tab", run: acceptCompletion },
      { key: "F8", run: nextDiagnostic },
      ...closeBracketsKeymap,
      ...defaultKeymap,
      ...historyKeymap,
    ]),
    EditorView.updateListener.of(({ docChanged, state, transactions }) => {
      if (docChanged && !transactions.some((each) => each.annotation(loaded)))
        edit({ [source]: (text = state.doc.toString()) });
    }),
  ];
  const view = new EditorView({ parent, extensions });
  /** The move that this editor last scrolled for. It is null until a loaded scene has run. */
  let revealed: number | null = null;

  // Lines are those of the text that was run. After an edit, the marks in place move with it.
  const disposers = [
    effect(() => {
      void loads.value; // another scene has its own history: undo must not lead into the last one
      untracked(() => {
        view.setState(EditorState.create({ doc: (text = draft.value[source]), extensions }));
        view.scrollDOM.scrollTop = 0;
        revealed = restoreViewport(view, source) ? moves.value : null;
      });
    }),
    effect(() => {
      if (draft.value[source] === text) return;
      text = draft.value[source];
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert: text },
        selection: { anchor: 0 },
        annotations: [isolateHistory.of("full"), loaded.of(true)],
      });
      view.scrollDOM.scrollTop = 0;
    }),
    effect(() => {
      const run = latest.value;
      if (run && run.draft[source] !== text) return;
      const problems = run ? problemsOf(run.answer) : [];
      untracked(() => showProblems(view, source, problems));
    }),
    effect(() => {
      const wasRun = shown.value?.draft[source] === text;
      const marked = {
        step: step.value,
        handles: handles.value,
        ops: inputOps.value,
        followed: followed.value,
        family: family.value,
      };
      const line = untracked(() => showStep(view, source, wasRun ? marked : {}));
      if (revealed === moves.value || !wasRun) return;
      revealed = moves.value;
      if (line && !view.hasFocus) untracked(() => reveal(view, line));
    }),
    effect(() => {
      const at = destination.value;
      if (at?.file !== source) return;
      // By the next frame, this editor's tab is showing.
      requestAnimationFrame(() => {
        view.dispatch({ selection: { anchor: rangeAt(view.state.doc, at).from } });
        reveal(view, at.line);
        view.focus();
        parent.scrollIntoView({ block: "nearest" });
      });
    }),
  ];
  return () => {
    disposers.forEach((dispose) => dispose());
    view.destroy();
  };
}

function followOpAt({ state: { doc } }: EditorView, position: number): void {
  if (shown.value?.draft.payload === draft.value.payload)
    followClicked(opAt(doc, inputOps.value, position)?.number);
}
