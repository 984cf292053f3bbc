/** The pane for the payload at the chosen step, a sweep, and what the script printed. */

import { useMemo } from "preact/hooks";
import { isWrapped, Listing } from "../editor/Listing";
import type { View } from "../state/draft";
import { isOutdated, shown } from "../state/runs";
import { followed, position, step, timeline, view } from "../state/selection";
import { chosenView } from "../state/store";
import { sweep } from "../state/sweeps";
import { plainRows } from "../trace/rows";
import { INPUT } from "../trace/timeline";
import { Assembly } from "./Assembly";
import { Export } from "./Export";
import { IconButton } from "./Icon";
import { Payload } from "./Payload";
import { Sweep } from "./Sweep";
import { Tabs } from "./Tabs";

export function Result() {
  const answer = shown.value?.answer;
  const isSweeping = sweep.value && sweep.value.stage !== "ended";
  const tabs: { id: View; title: string; hasContent?: boolean }[] = [
    { id: "ir", title: "IR" },
    { id: "diff", title: "Diff" },
    { id: "sweep", title: isSweeping ? "Sweeping…" : "Sweep", hasContent: !!answer?.knobs.length },
    { id: "assembly", title: "Assembly" },
    { id: "output", title: "Printed", hasContent: !!answer?.output },
  ];
  const isPayload = view.value === "ir" || view.value === "diff";
  // Only a result that passed is handed out.
  const ir = isPayload && position.value === timeline.value?.end ? answer?.ir : null;
  return (
    <section class="pane result" aria-label="Output">
      <div class="bar">
        <Tabs
          label="Output"
          tabs={tabs}
          current={view.value}
          onChoose={(id) => (chosenView.value = id)}
        />
        {answer && isPayload && (
          <span class="quiet">
            {caption(answer.ir !== null)}
            {followed.value && `, for ${followed.value.label ?? followed.value.name}`}
          </span>
        )}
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
            <Export what="the result" file="result.mlir" text={isOutdated.value ? null : ir} />
          )}
        </div>
      </div>
      <div class="panel" role="tabpanel">
        {isPayload ? (
          <Payload />
        ) : view.value === "sweep" ? (
          <Sweep />
        ) : view.value === "assembly" ? (
          <Assembly />
        ) : (
          <Printed text={answer?.output ?? ""} />
        )}
      </div>
    </section>
  );
}

function caption(hasResult: boolean): string {
  const isDiff = view.value === "diff";
  if (isOutdated.value) return "from an earlier run";
  if (position.value === INPUT)
    return shown.value?.answer.ir_before ? "the input, as parsed" : "the input";
  if (step.value)
    return isDiff ? `what step ${position.value + 1} did` : `after step ${position.value + 1}`;
  if (!hasResult) return "as the run left it: not a result";
  return isDiff ? "the result against the input" : "the result";
}

function Printed({ text }: { text: string }) {
  const rows = useMemo(() => plainRows({ text, origins: [] }), [text]);
  return text ? (
    <Listing rows={rows} />
  ) : (
    <p class="empty">
      What <code>transform.print</code> writes shows here.
    </p>
  );
}
