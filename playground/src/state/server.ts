/** What the server has: its ops, and whether it compiles and measures. */

import { signal } from "@preact/signals";
import * as client from "../api/client";
import type { Op, Version } from "../api/types";
import { token } from "./store";

export const ops = signal<ReadonlyMap<string, Op>>(new Map());
export const version = signal<Version | null>(null);

let asked: Promise<void> | null = null;

/** Call it once the server has answered a run. If it fails, the next call asks again. */
export function askServer(): Promise<void> {
  const call = { token: token.value };
  return (asked ??= Promise.all([
    client.version(call).then((answer) => (version.value = answer)),
    client.ops(call).then((list) => (ops.value = new Map(list.map((op) => [op.name, op])))),
  ]).then(() => {}, doubtServer));
}

/** One that was away may come back with other flags. */
export function doubtServer(): void {
  asked = null;
}
