/** Calls the service. Addresses are relative, so that the page works behind a path prefix. */

import { parseWithKnobs } from "./knobs";
import { errorOf, Trouble } from "./trouble";
import type { Answer, Compiled, Measured, Op, Point, Version } from "./types";

export interface Call {
  token: string;
  signal?: AbortSignal;
}

export const transform = (body: string, call: Call) => ask<Answer>("v1/transform", call, body);
export const compile = (body: string, call: Call) => ask<Compiled>("v1/compile", call, body);
export const measure = (body: string, call: Call) => ask<Measured>("v1/measure", call, body);
export const ops = (call: Call) => ask<Op[]>("v1/ops", call);
export const version = (call: Call) => ask<Version>("v1/version", call);

/** Yields points as the server ends them. */
export async function* sweep(body: string, call: Call): AsyncGenerator<Point[]> {
  const response = await send("v1/sweep", call, body);
  if (!response.ok || !response.body) {
    const why = errorOf((await response.json()) as Answer);
    throw new Trouble("refused", "The sweep cannot start", why);
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [rest, received, total] = ["", 0, 1];
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    const points = lines.map((line) => parseWithKnobs(line) as Point);
    [received, total] = [received + points.length, points[0]?.total ?? total];
    yield points;
  }
  if (received < total)
    throw new Trouble("down", "The server cannot be reached", "The sweep was cut short.");
}

async function ask<Body>(path: string, call: Call, body?: string): Promise<Body> {
  return parseWithKnobs(await (await send(path, call, body)).text()) as Body;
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
