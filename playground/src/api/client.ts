/** Calls the service. Addresses are relative, so that the page works behind a path prefix. */

import type { Answer, Location, Op, Point } from "./types";

/** Why there is no answer, in words. */
export class Trouble extends Error {
  constructor(
    readonly kind: "down" | "busy" | "token" | "refused" | "stopped",
    readonly title: string,
    message: string,
  ) {
    super(message);
  }

  static of(error: unknown): Trouble {
    if (error instanceof Trouble) return error;
    if (error instanceof DOMException && error.name === "AbortError")
      return new Trouble("stopped", "Stopped", "The run was stopped before it ended.");
    return new Trouble("down", "The server cannot be reached", "Your work is still here.");
  }
}

/** A fault in the user's JSON, found before it is sent. */
export class BadField extends Trouble {
  constructor(
    message: string,
    readonly location: Location,
  ) {
    super("refused", "The input is not valid", message);
  }

  /** As the server reports a fault, so that this one shows in its editor too. */
  asAnswer(): Answer {
    const { message, location } = this;
    return {
      status: "invalid",
      diagnostics: [{ severity: "error", message, location, notes: [], help: null }],
      check: {
        verdict: "not_checked",
        reason: null,
        function: null,
        wrong_elements: null,
        total_elements: null,
        example: null,
        first_bad_step: null,
      },
      engine: "builtin",
      output: "",
      hints: [],
      queries: [],
      knobs: [],
      trace_omits: [],
      tilings: null,
      steps: null,
      ir: null,
      ir_before: null,
      ir_after: null,
      ir_at_failure: null,
    };
  }
}

export interface Call {
  token: string;
  signal?: AbortSignal;
}

export async function transform(body: string, call: Call): Promise<Answer> {
  return (await (await send("v1/transform", call, body)).json()) as Answer;
}

export async function ops(call: Call): Promise<Op[]> {
  return (await (await send("v1/ops", call)).json()) as Op[];
}

/** Yields points as the server ends them. */
export async function* sweep(body: string, call: Call): AsyncGenerator<Point[]> {
  const response = await send("v1/sweep", call, body);
  if (!response.ok || !response.body) {
    const { diagnostics } = (await response.json()) as Answer;
    const error = diagnostics.find((each) => each.severity === "error");
    throw new Trouble("refused", "The sweep cannot start", error?.message ?? "");
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    yield lines.map((line) => JSON.parse(line) as Point);
  }
}

async function send(path: string, { token, signal }: Call, body?: string): Promise<Response> {
  const headers = new Headers(
    body ? { "Content-Type": "application/json", Prefer: "status=200" } : {},
  );
  if (token) headers.set("Authorization", `Bearer ${token}`);
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body, signal });
  const { ok, status } = response;
  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  if (ok || (isJson && (status === 413 || status === 422))) return response;
  if (status === 401)
    throw new Trouble(
      "token",
      "This server needs its token",
      token ? "It did not accept that one." : "Ask whoever runs it.",
    );
  if (status === 413)
    throw new Trouble("refused", "Past a limit", "A proxy refuses a request of this size.");
  if (status === 429 || (isJson && status === 503))
    throw new Trouble("busy", "The server is busy", "It has no room for another job.");
  if (status > 501)
    throw new Trouble("down", "The server cannot be reached", `A proxy answered ${status}.`);
  const { detail } = (isJson ? await response.json() : {}) as { detail?: string };
  throw new Trouble(
    "refused",
    "The server refused the request",
    detail ?? `It answered ${status}.`,
  );
}
