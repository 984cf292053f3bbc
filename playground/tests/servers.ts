/** Real servers on loopback, for tests. */

import { expect } from "@playwright/test";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request, type Server } from "node:http";
import { connect, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Running {
  url: string;
  stop: () => void;
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

async function freePort(): Promise<number> {
  const probe = createServer();
  const port = await listen(probe);
  await once(probe.close(), "close");
  return port;
}

export async function startService(variables: Record<string, string> = {}): Promise<Running> {
  const port = await freePort();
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

/** deploy/nginx.conf in front of `upstream`, with TLS and a certificate of its own making. */
export async function startNginx(upstream: string): Promise<Running> {
  const [folder, port] = [mkdtempSync(join(tmpdir(), "nginx-")), await freePort()];
  const [key, certificate, settings] = ["key.pem", "certificate.pem", "nginx.conf"].map((name) =>
    join(folder, name),
  ) as [string, string, string];
  const asked = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1";
  execFileSync("openssl", [...asked.split(" "), "-keyout", key, "-out", certificate], {
    stdio: "pipe",
  });
  const text = readFileSync("../deploy/nginx.conf", "utf8")
    .replaceAll(" /tmp/", ` ${folder}/`)
    .replace("transformd:8000", new URL(upstream).host)
    .replace(
      /listen .*;/,
      `listen 127.0.0.1:${port} ssl; ssl_certificate ${certificate}; ssl_certificate_key ${key};`,
    );
  writeFileSync(settings, text);
  const flags = ["-e", "stderr", "-c", settings, "-g", "daemon off; master_process off;"];
  const nginx = spawn("/usr/sbin/nginx", flags, { stdio: "inherit" });
  nginx.on("exit", () => rmSync(folder, { recursive: true }));
  const isUp = () => {
    const socket = connect(port, "127.0.0.1");
    return once(socket, "connect").then(
      () => !!socket.destroy(),
      () => false,
    );
  };
  await expect.poll(isUp, { intervals: [100] }).toBe(true);
  return { url: `https://127.0.0.1:${port}/`, stop: () => nginx.kill() };
}
