/** Completes ops from /v1/ops, and values and types from the text. */

import {
  autocompletion,
  closeCompletion,
  currentCompletions,
  selectedCompletionIndex,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { Prec, type Extension } from "@codemirror/state";
import { keymap, type EditorView } from "@codemirror/view";
import { ops } from "../state/server";
import { describeOp } from "./hover";

const NEARBY = 20_000;
const SHORT_OPS = ["return", "call", "module"];
const HANDLE_TYPES = [
  "any_op",
  "any_value",
  "any_param",
  "param<i64>",
  'op<"scf.for">',
  "affine_map",
  "type",
];

export function completion(file: string): Extension {
  return [
    Prec.highest(keymap.of([{ key: "Enter", run: closeIfComplete }])),
    autocompletion({
      override: [(context) => completeOp(context, file), completeValue, completeType],
      icons: false,
    }),
  ];
}

/** After a whole word, Enter is for a new line, unless the user has moved to another option. */
function closeIfComplete(view: EditorView): false {
  const { state } = view;
  const { head } = state.selection.main;
  const word = /[%!]?[\w$.#]*$/.exec(state.sliceDoc(Math.max(0, head - 200), head))?.[0];
  const words = [...SHORT_OPS, ...currentCompletions(state).map(({ label }) => label)];
  if (!selectedCompletionIndex(state) && words.includes(word ?? "")) closeCompletion(view);
  return false;
}

function completeOp(context: CompletionContext, file: string): CompletionResult | null {
  const word = context.matchBefore(/[%@!#^]?[\w$.]*/);
  const line = context.state.doc.lineAt(context.pos);
  if (!word || !/^([a-z]|$)/.test(word.text) || (word.text.length < 2 && !context.explicit))
    return null;
  const before = line.text.slice(0, word.from - line.from);
  const isQuoted = /ops\{\[[^\]]*"$|operation_name .*"$|op_name = "$|!transform\.op<"$/.test(
    before,
  );
  // Elsewhere a word is a keyword or a type, and Enter should not turn it into an op.
  if (!isQuoted && !/^\s*(%[^=]*=\s*)?$/.test(before)) return null;
  const wantsTransforms = file === "script" && !isQuoted;
  const options = [...ops.value.values()]
    .filter((op) => !(isQuoted && op.engine))
    .map((op) => ({
      label: op.name,
      detail: op.engine === "mlir-opt" ? "needs mlir-opt" : undefined,
      boost: op.engine === "mlir-opt" ? -50 : !!op.engine === wantsTransforms ? 50 : -99,
      info: () => describeOp(op),
    }));
  return { from: word.from, options, validFor: /^[\w.]*$/ };
}

function completeValue(context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/%[\w$]*(#\d*)?/);
  if (!word) return null;
  const names = [
    ...above(context, word.from).matchAll(/(%[\w$]+)(?::(\d{1,3})(?=\s*[,=]))?/g),
  ].flatMap(([, name = "", count = 0]) => [
    name,
    ...Array.from({ length: +count }, (_, at) => `${name}#${at}`),
  ]);
  return offer(word.from, names, /^%[\w$]*(#\d*)?$/);
}

function completeType(context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/![\w$.]*/);
  if (!word) return null;
  const aliases = above(context, word.from).match(/^![\w$.]+(?= *=)/gm) ?? [];
  const types = HANDLE_TYPES.map((name) => `!transform.${name}`);
  return offer(word.from, [...aliases, ...types], /^![\w$.]*$/);
}

function above({ state }: CompletionContext, position: number): string {
  return state.sliceDoc(Math.max(0, position - NEARBY), position);
}

function offer(from: number, labels: string[], validFor: RegExp): CompletionResult {
  return { from, options: [...new Set(labels)].map((label) => ({ label })), validFor };
}
