/** How the run ended and what the check found, or why there is no answer. Always in view. */

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Trouble } from "../api/trouble";
import type { Answer, Check } from "../api/types";
import { withoutComments } from "../state/mlir-text";
import {
  isCurrent,
  isOutdated,
  isRunning,
  isTesting,
  latest,
  runAfter,
  shown,
  stop,
  trouble,
  type Run,
} from "../state/runs";
import { blamed, choose } from "../state/selection";
import { sourceOf } from "../state/store";
import { weakest } from "../trace/legality";
import { problemsOf } from "../trace/problems";
import { Icon, type IconName } from "./Icon";
import { Place, Prose } from "./Prose";
import { TokenForm } from "./TokenForm";
import { count, sentence, shortName } from "./words";

const SLOW_MS = 1500;

interface Words {
  tone: IconName;
  title: string;
  detail: ComponentChildren;
}

export function Verdict() {
  const [isSlow, isTestSlow] = [useSlowness(isRunning.value), useSlowness(isTesting.value)];
  const { tone, title, detail } = words(isSlow);
  const isBehind = !trouble.value && (!isCurrent.value || isTesting.value || tone === "waiting");
  const mayRunAgain = trouble.value ?? latest.value?.untested;
  return (
    <div class={`verdict ${tone}`} role="status" aria-busy={isBehind || isRunning.value}>
      <Icon name={isBehind ? "waiting" : tone} />
      <div>
        <strong>{title}</strong> <span>{detail}</span>
      </div>
      {isSlow || isTestSlow ? (
        <button onClick={stop}>Stop</button>
      ) : trouble.value?.kind === "token" ? (
        <TokenForm />
      ) : (
        mayRunAgain && <button onClick={() => runAfter(0)}>Run again</button>
      )}
    </div>
  );
}

function words(isSlow: boolean): Words {
  const run = latest.value;
  if (trouble.value && !isSlow) return ofTrouble(trouble.value);
  if (!run || isSlow) return { tone: "waiting", title: "Running…", detail: "" };
  return run.answer.status === "ok" ? ofResult(run) : ofFailure(run.answer);
}

function useSlowness(isBusy: boolean): boolean {
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    setSlow(false);
    if (!isBusy) return;
    const timer = setTimeout(() => setSlow(true), SLOW_MS);
    return () => clearTimeout(timer);
  }, [isBusy]);
  return isBusy && isSlow;
}

function ofTrouble({ kind, title, message, mayPass }: Trouble): Words {
  const again = mayPass ? " The page keeps trying." : "";
  return {
    tone: kind === "down" || kind === "refused" ? "bad" : "unsure",
    title,
    detail: message + again,
  };
}

function ofResult({ draft, answer, awaitsTest, untested }: Run): Words {
  const { check, legality, engine, steps } = answer;
  if (!withoutComments(draft.payload).trim())
    return { tone: "unsure", title: "No payload", detail: "Paste or open the IR to transform." };
  const outcome = weakest(legality) ?? "proved";
  const those = count(legality.filter((each) => each.outcome === outcome).length, "condition");
  const proviso = legality.find(
    (each) => each.outcome === "proved" && each.detail?.includes("`shapes`"),
  );
  const proof = {
    proved: `Each step is right ${proviso?.detail ?? "for every input"}.`,
    tested: `${those} could not be proved, and held on test inputs.`,
    assumed: `It rests on ${those} that a step assumes.`,
    trusted: `It rests on ${those} taken on trust.`,
  }[outcome as string];
  const isTraced = engine === "builtin" || !!steps;
  const by = isTraced ? "" : " mlir-opt ran this, so there are no steps.";
  if (check.verdict === "same") {
    const found = check.reason
      ? `The script ran, and ${check.reason}.`
      : "Test inputs gave the same results before and after.";
    return {
      tone: "good",
      title: "Same numbers",
      detail: <Prose text={`${isTraced ? proof : ""} ${found}${by}`} />,
    };
  }
  if (draft.check === "off" || !isTraced)
    return {
      tone: "unsure",
      title: "Not checked",
      detail: <Prose text={`The run succeeded, but ${check.reason}.${by}`} />,
    };
  const why = untested ?? (draft.check === "on" && check.reason);
  const test = awaitsTest
    ? " Testing the numbers too…"
    : why
      ? ` The numbers were not tested: ${why}.`
      : "";
  return {
    tone: outcome === "proved" || outcome === "tested" ? "good" : "unsure",
    title: sentence(outcome).slice(0, -1),
    detail: <Prose text={proof + test} />,
  };
}

function ofFailure(answer: Answer): Words {
  const { status, check, engine, steps, legality } = answer;
  if (status === "mismatch")
    return { tone: "bad", title: "Different numbers", detail: <Difference {...check} /> };
  const open = legality.find(({ outcome }) => outcome === "unverified");
  if (status === "unverified" && open)
    return {
      tone: "unsure",
      title: "Not verified",
      detail: (
        <>
          {blamed.value === null ? shortName(open.step) : <BlamedStep />} is right only if{" "}
          <Prose text={open.condition} />. That could not be proved, so there is no result.
        </>
      ),
    };
  const titles: Partial<Record<Answer["status"], string>> = {
    invalid: "The input is not valid",
    unsupported: "Not supported",
    limit: "Past a limit",
  };
  const isOlder = isOutdated.value;
  const error = problemsOf(answer).find(({ kind }) => kind === "error");
  const isBlamed = !isOlder && blamed.value !== null;
  return {
    tone: "bad",
    title: titles[status] ?? "The script failed",
    detail: (
      <>
        {status === "limit" && error && `${sentence(error.message)} `}
        {!isBlamed && error?.at && sourceOf(error.at) && (
          <>
            See <Place at={error.at} />.{" "}
          </>
        )}
        {isBlamed && (
          <>
            It stopped at <BlamedStep />.{" "}
          </>
        )}
        {engine === "mlir-opt" && !steps && "mlir-opt ran this, so there are no steps."}
        {isOlder && " The steps and IR below are from an earlier run."}
      </>
    ),
  };
}

function Difference({
  example,
  reason,
  wrong_elements,
  total_elements,
  first_bad_step,
  ...check
}: Check) {
  return (
    <>
      {example ? (
        <>
          In <code>@{check.function}</code>, {example.output} at{" "}
          <code>[{example.index.join(", ")}]</code> is <code>{example.after}</code> and was{" "}
          <code>{example.before}</code>
          {total_elements ? `; ${wrong_elements} of ${total_elements} elements are wrong.` : "."}
        </>
      ) : (
        <>
          In <code>@{check.function}</code>, <Prose text={reason ?? ""} />.
        </>
      )}{" "}
      {first_bad_step && (
        <>To blame: {blamed.value === null ? shortName(first_bad_step.name) : <BlamedStep />}.</>
      )}
    </>
  );
}

function BlamedStep() {
  const number = blamed.value ?? 0;
  return (
    <button class="link" onClick={() => choose(number)}>
      step {number + 1}, {shortName(shown.value?.answer.steps?.[number]?.name ?? "")}
    </button>
  );
}
