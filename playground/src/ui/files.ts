/** Opens and downloads the draft's texts. */

import { withUnixLines, type Draft, type Source } from "../state/draft";
import { holdsScript, withoutComments } from "../state/mlir-text";
import { openFiles } from "../state/scenes";
import { inputTab, notice } from "../state/store";

const MOST_MIB = 80;

export function pickFile(source: Source): void {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.onchange = () => void open(source, input.files?.[0]);
  input.click();
}

/** A file goes to the editor that it was dropped on, or else to the payload. */
export function dropFiles(event: DragEvent): void {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  event.stopPropagation();
  const editor = (event.target as Element).closest<HTMLElement>("[data-source]");
  void open((editor?.dataset.source ?? "payload") as Source, file);
}

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function open(source: Source, file: File | undefined): Promise<void> {
  if (!file) return;
  const refuse = (why: string) =>
    void (notice.value = { text: `${file.name} ${why}.`, isError: true });
  if (file.size > MOST_MIB << 20) return refuse(`is larger than ${MOST_MIB} MiB`);
  const text = await file.text().then(withUnixLines, () => null);
  if (text === null) return refuse("cannot be read");
  if (text.includes("\0")) return refuse("is not UTF-8 text. It may be bytecode, or UTF-16");
  // Bytes that are not UTF-8 were read as U+FFFD, which only a comment can bear.
  const [before = "", after] = withoutComments(text).split("\ufffd", 2);
  if (after !== undefined)
    return refuse(`is not UTF-8 text: see line ${before.split("\n").length}. Save it as UTF-8`);
  const texts: Partial<Draft> = { [source]: text };
  // Two scripts would clash, and the one in the file is the one that is meant.
  if (source === "payload" && holdsScript(text)) texts.script = "";
  openFiles(texts);
  if (source !== "script") inputTab.value = source;
}
