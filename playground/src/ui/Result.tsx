/** The pane for the payload at the chosen step, a sweep, and what the script printed. */

import { useMemo } from "preact/hooks";
import { isWrapped, Listing } from "../editor/Listing";
import type { View } from "../state/draft";
import { isOutdated, shown } from "../state/runs";
import { position, step, timeline, view } from "../state/selection";
import { chosenView } from "../state/store";
import { plainRows } from "../trace/rows";
import { INPUT } from "../trace/timeline";
import { download } from "./files";
import { IconButton } from "./Icon";
import { copy } from "./Notices";
import { Payload } from "./Payload";
import { Sweep } from "./Sweep";
import { Tabs } from "./Tabs";

export function Result() {
  const answer = shown.value?.answer;
  const tabs: { id: View; title: string; hasContent?: boolean }[] = [
    { id: "ir", title: "IR" },
    { id: "diff", title: "Diff" },
    { id: "sweep", title: "Sweep", hasContent: !!answer?.knobs.length },
    { id: "output", title: "Printed", hasContent: !!answer?.output },
  ];
  const isPayload = view.value === "ir" || view.value === "diff";
  // Only a result that passed is handed out.
  const ir =
    isPayload && position.value === timeline.value?.end && !isOutdated.value ? answer?.ir : null;
  return (
    <section class="pane result" aria-label="Output">
      <div class="bar">
        <Tabs
          label="Output"
          tabs={tabs}
          current={view.value}
          onChoose={(id) => (chosenView.value = id)}
        />
        {answer && isPayload && <span class="quiet">{caption(answer.ir !== null)}</span>}
        <div class="tools">
          {view.value !== "sweep" && (
            <IconButton
              icon="wrap"
              label="Wrap long lines"
              aria-pressed={isWrapped.value}
              onClick={() => (isWrapped.value = !isWrapped.value)}
            />
          )}
          {ir != null && (
            <>
              <IconButton
                icon="copy"
                label="Copy the result"
                onClick={() => void copy(ir, "Copied the result.")}
              />
              <IconButton
                icon="download"
                label="Download the result"
                onClick={() => download("result.mlir", ir)}
              />
            </>
          )}
        </div>
      </div>
      <div class="panel" role="tabpanel">
        {isPayload ? (
          <Payload />
        ) : view.value === "sweep" ? (
          <Sweep />
        ) : (
          <Printed text={answer?.output ?? ""} />
        )}
      </div>
    </section>
  );
}

function caption(hasResult: boolean): string {
  const isDiff = view.value === "diff";
  if (position.value === INPUT)
    return shown.value?.answer.ir_before ? "the input, as parsed" : "the input";
  if (step.value)
    return isDiff ? `what step ${position.value + 1} did` : `after step ${position.value + 1}`;
  if (!hasResult) return "as the run left it: not a result";
  return isDiff ? "the result against the input" : "the result";
}

function Printed({ text }: { text: string }) {
  const listing = useMemo(
    () => ({ rows: plainRows(text), pointers: () => [], focus: { row: 0 } }),
    [text],
  );
  return text ? (
    <Listing {...listing} />
  ) : (
    <p class="empty">
      What <code>transform.print</code> writes shows here.
    </p>
  );
}
