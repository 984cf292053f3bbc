/** Highlights MLIR, and the JSON of targets, which needs no more tokens than MLIR has. */

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const TOKENS: [RegExp, string | null][] = [
  [/^\/\/.*/, "comment"],
  [/^"(?:[^"\\]+|\\.)*"?/, "string"],
  [/^%[\w$.-]+(?:#\d+)?/, "variableName"],
  [/^[@^][\w$.-]+/, "labelName"],
  [/^![\w$.]+/, "typeName"],
  [/^#[\w$.]+/, "meta"],
  [/^(?:0x[\da-fA-F]+\b(?!x))/, "number"],
  [/^(?:(?:\d+|\?|\*|\[\d+\])x)+/, "typeName"],
  [/^-?\d+(?:\.\d*(?:[eE][-+]?\d+)?)?/, "number"],
  [/^(?:tensor|memref|vector|complex|tuple|index|[su]?i\d+|[bt]?f\d+\w*)(?![\w.])/, "typeName"],
  [/^(?:true|false|null|unit)\b/, "number"],
  [/^(?:[a-zA-Z_]\w*(?:\.[\w$]+)+|(?:module|return|call)\b)/, "keyword"],
  [/^[a-zA-Z_][\w$]*/, null],
];

const language = StreamLanguage.define({
  name: "mlir",
  token(stream) {
    if (stream.eatSpace()) return null;
    for (const [pattern, tag] of TOKENS) if (stream.match(pattern)) return tag;
    stream.next();
    return "punctuation";
  },
  languageData: {
    commentTokens: { line: "//" },
    indentOnInput: /^\s*\}$/,
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
  },
});

const style = HighlightStyle.define([
  { tag: tags.comment, class: "syntax-comment" },
  { tag: tags.string, class: "syntax-string" },
  { tag: tags.variableName, class: "syntax-value" },
  { tag: [tags.labelName, tags.meta], class: "syntax-symbol" },
  { tag: tags.typeName, class: "syntax-type" },
  { tag: tags.number, class: "syntax-number" },
  { tag: tags.keyword, class: "syntax-op" },
  { tag: tags.punctuation, class: "syntax-punctuation" },
]);

export const mlir = [language, syntaxHighlighting(style)];
