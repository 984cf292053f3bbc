/** The result as machine code or LLVM IR, where the server can compile. */

import { signal } from "@preact/signals";
import { useEffect, useMemo, useState } from "preact/hooks";
import { compileBody } from "../api/bodies";
import * as client from "../api/client";
import { Trouble } from "../api/trouble";
import type { Compiled, CompileRequest } from "../api/types";
import { Listing } from "../editor/Listing";
import type { Draft } from "../state/draft";
import { isOutdated, shown, untested } from "../state/runs";
import { version } from "../state/server";
import { token } from "../state/store";
import { problemsOf } from "../trace/problems";
import { plainRows } from "../trace/rows";
import { ProblemList } from "./Problems";
import { Export } from "./Export";

type Asks = Required<Pick<CompileRequest, "emit" | "cpu">>;

const FORMS = { assembly: "Assembly", llvm: "LLVM IR" };
const asked = signal<Asks>({ emit: "assembly", cpu: "native" });

export function Assembly() {
  const run = shown.value;
  if (version.value && !version.value.assembly)
    return (
      <p class="empty">
        This server does not compile. <code>transformd serve --mlir-opt mlir-opt-22</code> turns
        that on.
      </p>
    );
  if (run?.answer.status !== "ok")
    return <p class="empty">There is nothing to compile until the run has a result.</p>;
  return version.value && <Code draft={run.draft} asks={asked.value} />;
}

function Code({ draft, asks }: { draft: Draft; asks: Asks }) {
  const [last, setLast] = useState<{ draft: Draft; asks: Asks; got: Compiled | Trouble }>();
  const [tries, setTries] = useState(0);
  useEffect(() => {
    const control = new AbortController();
    void client
      .compile(compileBody(untested(draft), asks), { token: token.value, signal: control.signal })
      .catch((error) => Trouble.of(error))
      .then((got) => control.signal.aborted || setLast({ draft, asks, got }));
    return () => control.abort();
  }, [draft, asks, tries]);

  const compiled = last?.got instanceof Trouble ? undefined : last?.got;
  const rows = useMemo(() => plainRows({ text: compiled?.code ?? "", origins: [] }), [compiled]);
  const isFresh = last?.draft === draft && last.asks === asks;
  const ask = (change: Partial<Asks>) => (asked.value = { ...asks, ...change });
  return (
    <>
      <div class="strip">
        <div class="choices" role="group" aria-label="Code to emit">
          {(Object.keys(FORMS) as Asks["emit"][]).map((emit) => (
            <button aria-pressed={emit === asks.emit} onClick={() => ask({ emit })}>
              {FORMS[emit]}
            </button>
          ))}
        </div>
        <input
          type="text"
          size={18}
          aria-label="Processor"
          title="LLVM's name, such as znver4 or aarch64-linux-gnu:neoverse-v2"
          spellcheck={false}
          defaultValue={asks.cpu}
          onChange={(event) => ask({ cpu: event.currentTarget.value.trim() || "native" })}
        />
        <span class="quiet">{isFresh ? compiled?.cpu : "Compiling…"}</span>
        <div class="tools">
          {compiled?.code && (
            <Export
              what="the code"
              file={asks.emit === "llvm" ? "result.ll" : "result.s"}
              text={isFresh && !isOutdated.value ? compiled.code : null}
            />
          )}
        </div>
      </div>
      <div class={isFresh ? "panel" : "panel stale"}>
        {last?.got instanceof Trouble && (
          <p class="strip failure" role="alert">
            {last.got.title}. {last.got.message}
            <button onClick={() => setTries(tries + 1)}>Compile again</button>
          </p>
        )}
        {compiled && <ProblemList label="Compiler's messages" problems={problemsOf(compiled)} />}
        {compiled?.code && <Listing rows={rows} subject={last?.asks.emit} />}
      </div>
    </>
  );
}
