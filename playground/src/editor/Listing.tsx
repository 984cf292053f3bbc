/** Read-only IR or a diff, with the handles that point at each line in the margin. */

import { EditorState, type Extension, type Text } from "@codemirror/state";
import { Decoration, EditorView, gutter, GutterMarker, lineNumbers } from "@codemirror/view";
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { LitHandle } from "../trace/handles";
import type { Row } from "../trace/rows";
import { opHover } from "./assist";
import { basics, element, reveal } from "./basics";
import { mlir } from "./mlir";
import { wrapping } from "./wrapping";

const SIGNS = { added: "+", removed: "−", same: "", gap: "" };

export const isWrapped = signal(false);

interface Props {
  rows: Row[];
  pointers: (row: Row) => LitHandle[];
  /** The row to bring into view, from 0. A new object scrolls again. */
  focus: { row: number };
}

export function Listing({ rows, pointers, focus }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const wraps = isWrapped.value;
  useLayoutEffect(() => {
    view.current = new EditorView({ parent: host.current ?? undefined });
    return () => view.current?.destroy();
  }, []);
  useLayoutEffect(
    () => view.current?.setState(stateOf(rows, pointers, wraps)),
    [rows, pointers, wraps],
  );
  useLayoutEffect(() => {
    if (view.current && focus.row >= 0) reveal(view.current, focus.row + 1);
  }, [focus, wraps]);
  return <div class="editor listing" ref={host} />;
}

class Tags extends GutterMarker {
  constructor(private readonly handles: LitHandle[]) {
    super();
  }

  override toDOM(): Node {
    const names = this.handles.map(({ name }) => name);
    const more = names.length > 1 ? ` +${names.length - 1}` : "";
    const tag = element("span", `tag ${this.handles.at(-1)?.colour}`, `${names.at(-1)}${more}`);
    return Object.assign(tag, { title: names.join(", ") });
  }
}

class Sign extends GutterMarker {
  constructor(private readonly kind: Row["kind"]) {
    super();
    this.elementClass = kind;
  }

  override toDOM(): Node {
    return document.createTextNode(SIGNS[this.kind]);
  }
}

function stateOf(rows: Row[], pointers: Props["pointers"], wraps: boolean): EditorState {
  const doc = EditorState.create().toText(rows.map((row) => row.text).join("\n"));
  const margin = (name: string, marker: (row: Row) => GutterMarker | null) =>
    gutter({
      class: name,
      lineMarker: (_, { from }) => {
        const row = rows[doc.lineAt(from).number - 1];
        return row ? marker(row) : null;
      },
    });
  const widest = String(rows.findLast((row) => row.after)?.after ?? "");
  return EditorState.create({
    doc,
    extensions: [
      basics("Result"),
      EditorState.readOnly.of(true),
      EditorView.contentAttributes.of({ inputmode: "none" }),
      margin("tags", (row) => (pointers(row).length ? new Tags(pointers(row)) : null)),
      lineNumbers({
        formatNumber: (line) => (line > rows.length ? widest : String(rows[line - 1]?.after ?? "")),
      }),
      margin("signs", (row) => (SIGNS[row.kind] ? new Sign(row.kind) : null)),
      mlir,
      wraps ? wrapping : [],
      opHover(),
      colours(doc, rows, pointers),
    ],
  });
}

function colours(doc: Text, rows: Row[], pointers: Props["pointers"]): Extension {
  const lines = rows.flatMap((row, at) => {
    const handle = pointers(row).at(-1);
    if (row.kind === "same" && !handle) return [];
    const name = handle ? `${row.kind} lit ${handle.colour}` : row.kind;
    return Decoration.line({ class: name }).range(doc.line(at + 1).from);
  });
  return EditorView.decorations.of(Decoration.set(lines));
}
