/** Passing messages, and copying to the clipboard. */

import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { notice } from "../state/store";
import { IconButton } from "./Icon";

const NOTICE_MS = 5000;

const uncopied = signal<string | null>(null);

export async function copy(text: string, done: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    notice.value = { text: done };
  } catch {
    uncopied.value = text; // a page on plain HTTP has no clipboard
  }
}

export async function copyMade(make: () => string | Promise<string>, done: string): Promise<void> {
  try {
    await copy(await make(), done);
  } catch (error) {
    notice.value = { text: (error as Error).message, isError: true };
  }
}

export function Notice() {
  const current = notice.value;
  const dismiss = () => (notice.value = null);
  useEffect(() => {
    if (!current || current.isError) return;
    const timer = setTimeout(dismiss, NOTICE_MS);
    return () => clearTimeout(timer);
  }, [current]);
  return (
    <div class="notices" aria-live="polite">
      {current && (
        <div class={current.isError ? "notice error" : "notice"}>
          {current.text}
          <IconButton icon="bad" label="Dismiss" onClick={dismiss} />
        </div>
      )}
    </div>
  );
}

export function CopyDialog() {
  const dialog = useRef<HTMLDialogElement>(null);
  const text = uncopied.value;
  useEffect(() => {
    if (text === null) return;
    dialog.current?.showModal();
    dialog.current?.querySelector("textarea")?.select();
  }, [text]);
  return (
    <dialog ref={dialog} aria-label="Copy" onClose={() => (uncopied.value = null)}>
      <p>The browser keeps this page from the clipboard. Copy from here:</p>
      <textarea readOnly rows={8} aria-label="Text to copy" value={text ?? ""} />
      <button onClick={() => dialog.current?.close()}>Done</button>
    </dialog>
  );
}
