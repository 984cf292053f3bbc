/** Real servers on loopback, for tests. */

import { expect } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, request, type Server } from "node:http";
import type { AddressInfo } from "node:net";

export interface Running {
  url: string;
  stop: () => void;
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

export async function startService(variables: Record<string, string> = {}): Promise<Running> {
  const probe = createServer();
  const port = await listen(probe);
  await once(probe.close(), "close");
  const flags = ["--port", String(port), "--workers", "1", "--log-level", "error"];
  const env = { ...process.env, ...variables };
  const service = spawn("transformd", ["serve", ...flags], { env, stdio: "inherit" });
  const url = `http://127.0.0.1:${port}/`;
  const isUp = () =>
    fetch(`${url}healthz`).then(
      ({ ok }) => ok,
      () => false,
    );
  await expect.poll(isUp, { intervals: [100], timeout: 60_000 }).toBe(true);
  return { url, stop: () => service.kill() };
}

/** Serves `upstream` under `prefix`, and nothing outside it. */
export async function startProxy(upstream: string, prefix: string): Promise<Running> {
  const proxy = createServer((incoming, outgoing) => {
    const { url = "", method, headers } = incoming;
    if (!url.startsWith(prefix)) return void outgoing.writeHead(404).end();
    const passed = request(upstream + url.slice(prefix.length), { method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    incoming.pipe(passed.on("error", () => outgoing.destroy()));
  });
  const port = await listen(proxy);
  return { url: `http://127.0.0.1:${port}${prefix}`, stop: () => proxy.close() };
}
