/** How the run ended and what the check found, or why there is no answer. Always in view. */

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Trouble } from "../api/client";
import type { Answer, Check } from "../api/types";
import {
  isCurrent,
  isOutdated,
  isRunning,
  latest,
  runAfter,
  shown,
  stop,
  trouble,
} from "../state/runs";
import { blamed, choose } from "../state/selection";
import { keep } from "../state/storage";
import { sourceOf, token } from "../state/store";
import { problemsOf } from "../trace/problems";
import { Icon, type IconName } from "./Icon";
import { Place } from "./Problems";
import { sentence, shortName } from "./words";

const SLOW_MS = 1500;

interface Words {
  tone: IconName;
  title: string;
  detail: ComponentChildren;
}

export function Verdict() {
  const isSlow = useSlowness(isRunning.value);
  const { tone, title, detail } = words(isSlow);
  const isBehind = !trouble.value && (!isCurrent.value || tone === "waiting");
  return (
    <div class={`verdict ${tone}`} role="status" aria-busy={isBehind || isRunning.value}>
      <Icon name={isBehind ? "waiting" : tone} />
      <div>
        <strong>{title}</strong> <span>{detail}</span>
      </div>
      {isSlow && <button onClick={stop}>Stop</button>}
      {!isSlow &&
        trouble.value &&
        (trouble.value.kind === "token" ? (
          <TokenForm />
        ) : (
          <button onClick={() => runAfter(0)}>Run again</button>
        ))}
    </div>
  );
}

function words(isSlow: boolean): Words {
  const run = latest.value;
  if (trouble.value && !isSlow) return ofTrouble(trouble.value);
  if (run?.awaitsCheck && (isCurrent.value || !isSlow))
    return { tone: "waiting", title: "Checking the numbers…", detail: "The script has run." };
  return run && !isSlow ? ofAnswer(run.answer) : { tone: "waiting", title: "Running…", detail: "" };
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

function ofTrouble({ kind, title, message }: Trouble): Words {
  const again = kind === "down" || kind === "busy" ? " The page keeps trying." : "";
  return {
    tone: kind === "down" || kind === "refused" ? "bad" : "unsure",
    title,
    detail: message + again,
  };
}

function ofAnswer(answer: Answer): Words {
  const { status, check, engine } = answer;
  const by = engine === "mlir-opt" ? " mlir-opt ran this, so there are no steps." : "";
  if (status === "mismatch")
    return { tone: "bad", title: "Different numbers", detail: <Difference {...check} /> };
  if (status === "ok" && check.verdict === "same")
    return {
      tone: "good",
      title: "Same numbers",
      detail: check.reason
        ? `The script ran, and ${check.reason}.${by}`
        : `The payload gave the same results before and after, on test inputs.${by}`,
    };
  if (status === "ok")
    return {
      tone: "unsure",
      title: "Not checked",
      detail: `The run succeeded, but ${check.reason}.${by}`,
    };
  const titles = {
    invalid: "The input is not valid",
    failed: "The script failed",
    unsupported: "Not supported",
    limit: "Past a limit",
  };
  const isOlder = isOutdated.value;
  const error = problemsOf(answer).find(({ kind }) => kind === "error");
  const isBlamed = !isOlder && blamed.value !== null;
  return {
    tone: "bad",
    title: titles[status],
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
        {check.verdict === "same" ? "The numbers are the same." : "Nothing was checked."}
        {by}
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
          In <code>@{check.function}</code>, {reason}.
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

function TokenForm() {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    token.value = (new FormData(event.target as HTMLFormElement).get("token") as string).trim();
    keep("sessionStorage", "token", token.value);
    runAfter(0);
  };
  return (
    <form onSubmit={submit}>
      <input
        type="password"
        name="token"
        aria-label="Token"
        placeholder="Token"
        autocomplete="off"
        required
        pattern="[ -~]+"
        title="A token is ASCII text."
      />
      <button class="primary">Use token</button>
    </form>
  );
}
