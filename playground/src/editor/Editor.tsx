/** An editor for one text of the draft. */

import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { nextDiagnostic } from "@codemirror/lint";
import { Annotation, Prec } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { effect, untracked } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Source } from "../state/draft";
import { latest, runAfter, shown } from "../state/runs";
import { handles, step } from "../state/selection";
import { destination, draft, edit } from "../state/store";
import { problemsOf } from "../trace/problems";
import { opCompletion, opHover } from "./assist";
import { basics, rangeAt, reveal } from "./basics";
import { inlineProblems, showProblems } from "./inline-problems";
import { mlir } from "./mlir";
import { showStep, stepMarks } from "./step-marks";
import { typingOver } from "./typing-over";
import { wrapping } from "./wrapping";

/** Marks a change that came from the draft: an example, a file or a link. It can be undone. */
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
    wrapping,
    typingOver,
    inlineProblems,
    stepMarks,
    source === "payload" || source === "script" ? [opCompletion(source), opHover(source)] : [],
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
  const view = new EditorView({ parent, doc: text, extensions });

  // Lines are those of the text that was run. After an edit, the marks in place move with it.
  const disposers = [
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
      const line = showStep(
        view,
        source,
        wasRun ? step.value : undefined,
        wasRun ? handles.value : [],
      );
      if (line && !view.hasFocus) reveal(view, line);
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
