/** Read-only IR or a diff, with the handles that point at each line in the margin. */

import { Compartment, EditorState, type Extension, type Text } from "@codemirror/state";
import { Decoration, EditorView, gutter, GutterMarker, lineNumbers } from "@codemirror/view";
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { followClicked } from "../state/selection";
import type { LitHandle } from "../trace/handles";
import type { Row } from "../trace/rows";
import { basics, element, onClick, reveal, scrollToTop } from "./basics";
import { opHover } from "./hover";
import { mlir } from "./mlir";
import { notesViewport, restoreViewport, topLine } from "./viewport";
import { wrapping } from "./wrapping";

const SIGNS = { added: "+", removed: "−", same: "", gap: "" };
const NO_POINTERS = () => [];

export const isWrapped = signal(false);

type Pointers = (row: Row) => LitHandle[];

interface Props {
  rows: Row[];
  pointers?: Pointers;
  /** The row to bring into view, from 0. */
  focus?: number;
  /** What the rows are about. New rows about the same stay scrolled as they were. */
  subject?: string;
}

export function Listing({ rows, pointers = NO_POINTERS, focus = 0, subject = "" }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const sheet = useRef<Sheet>(null);
  const wraps = isWrapped.value;
  useLayoutEffect(() => {
    sheet.current = new Sheet(host.current);
    return () => sheet.current?.view.destroy();
  }, []);
  useLayoutEffect(
    () => sheet.current?.show({ rows, pointers, focus, subject }, wraps),
    [rows, pointers, subject, wraps],
  );
  return <div class="editor listing" ref={host} />;
}

/** A row, in terms that an edit elsewhere leaves true: which of those that came from one op. */
interface Anchor {
  origin?: number;
  occurrence: number;
}

/** One editor for all that is shown in turn, so that its search panel stays. */
class Sheet {
  readonly view: EditorView;
  private readonly trimmings = new Compartment();
  private readonly anchors = new Map<string, Anchor>();
  private rows: Row[] = [];
  private subject = "";

  constructor(parent: HTMLElement | null) {
    const extensions = [
      basics("Result"),
      EditorState.readOnly.of(true),
      EditorView.contentAttributes.of({ inputmode: "none" }),
      EditorView.domEventObservers({ scroll: () => this.noteAnchor() }),
      notesViewport("result"),
      onClick((view, at) => followClicked(this.rows[view.state.doc.lineAt(at).number - 1]?.origin)),
      mlir,
      opHover(),
      this.trimmings.of([]),
    ];
    this.view = new EditorView({ parent: parent ?? undefined, extensions });
  }

  show({ rows, pointers, focus, subject }: Required<Props>, wraps: boolean): void {
    const { view } = this;
    const doc = view.state.toText(rows.map((row) => row.text).join("\n"));
    [this.rows, this.subject] = [rows, subject];
    view.dispatch({
      changes: doc.eq(view.state.doc) ? [] : { from: 0, to: view.state.doc.length, insert: doc },
      effects: this.trimmings.reconfigure([margins(doc, rows, pointers), wraps ? wrapping : []]),
    });
    if (restoreViewport(view, "result")) return;
    const anchor = this.anchors.get(subject);
    const places = anchor ? this.placesOf(anchor.origin) : [];
    const top = places[anchor?.occurrence ?? 0] ?? places.at(-1);
    if (top === undefined) reveal(view, focus + 1);
    else scrollToTop(view, top + 1);
  }

  private noteAnchor(): void {
    const top = topLine(this.view) - 1;
    const origin = this.rows[top]?.origin;
    this.anchors.set(this.subject, { origin, occurrence: this.placesOf(origin).indexOf(top) });
  }

  private placesOf(origin: number | undefined): number[] {
    return this.rows.flatMap((row, at) => (row.origin === origin ? at : []));
  }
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

function margins(doc: Text, rows: Row[], pointers: Pointers): Extension {
  const margin = (name: string, marker: (row: Row) => GutterMarker | null) =>
    gutter({
      class: name,
      lineMarker: (_, { from }) => {
        const row = rows[doc.lineAt(from).number - 1];
        return row ? marker(row) : null;
      },
    });
  const widest = String(rows.findLast((row) => row.after)?.after ?? "");
  return [
    margin("tags", (row) => (pointers(row).length ? new Tags(pointers(row)) : null)),
    lineNumbers({
      formatNumber: (line) => (line > rows.length ? widest : String(rows[line - 1]?.after ?? "")),
    }),
    margin("signs", (row) => (SIGNS[row.kind] ? new Sign(row.kind) : null)),
    colours(doc, rows, pointers),
  ];
}

function colours(doc: Text, rows: Row[], pointers: Pointers): Extension {
  const lines = rows.flatMap((row, at) => {
    const handle = pointers(row).at(-1);
    if (row.kind === "same" && !handle) return [];
    const name = handle ? `${row.kind} lit ${handle.colour}` : row.kind;
    return Decoration.line({ class: name }).range(doc.line(at + 1).from);
  });
  return EditorView.decorations.of(Decoration.set(lines));
}
