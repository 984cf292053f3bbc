/** The page as its tests see it. Each test fails on a console error, or a request to another host. */

import { test as base, expect, type Page } from "@playwright/test";
import { deflateSync } from "node:zlib";
import type { Draft, Scene } from "../src/state/draft";
import { startService, type Running } from "./servers";

export { expect };

export class Playground {
  readonly verdict;
  readonly listing;
  readonly problems;
  readonly tiling;
  readonly reasons;
  readonly steps;
  readonly chosenStep;
  readonly followed;
  readonly drafts;

  constructor(readonly page: Page) {
    this.verdict = page.locator(".verdict[aria-busy=false]");
    this.listing = page.locator(".listing");
    this.problems = page.getByRole("list", { name: "Diagnostics" });
    this.tiling = page.getByRole("region", { name: "Tiling" });
    this.reasons = page.getByRole("list", { name: "Reasons" });
    const steps = page.getByRole("listbox", { name: "Steps" });
    this.steps = steps.getByRole("option");
    this.chosenStep = steps.getByRole("option", { selected: true });
    this.followed = page.getByRole("group", { name: "Followed op" }).getByRole("button").first();
    this.drafts = page.locator("option", { hasText: "Draft:" });
  }

  editor(source: string) {
    return this.page.locator(`[data-source=${source}]`);
  }

  text(source: string) {
    return this.editor(source).locator(".cm-content");
  }

  step(name: string | RegExp) {
    return this.steps.filter({ hasText: name });
  }

  button(name: string) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async tab(name: string) {
    await this.page.getByRole("tab", { name, exact: true }).click();
  }

  async choose(example: string) {
    const menu = this.page.getByRole("combobox", { name: "Example" });
    const option = menu.locator("option", { hasText: example });
    // A draft that another tab has opened gets a new value, at any moment.
    await expect(async () => {
      const value = await option.getAttribute("value");
      await menu.selectOption(value, { timeout: 10_000 });
    }).toPass();
  }

  /** Types over the last place in view where `old` stands. */
  async replace(source: string, old: string, text: string) {
    await this.text(source).focus();
    await this.page.keyboard.press("Control+End");
    await this.page.keyboard.press("Control+f");
    await this.editor(source).getByLabel("Find").pressSequentially(old);
    await this.page.keyboard.press("Shift+Enter");
    await this.page.keyboard.press("Escape");
    await this.page.keyboard.insertText(text);
  }

  async open(source: string, contents: string | Buffer) {
    const chooser = this.page.waitForEvent("filechooser");
    await this.button(`Open a ${source} file`).click();
    await (
      await chooser
    ).setFiles({ name: "mine.mlir", mimeType: "text/plain", buffer: Buffer.from(contents) });
  }

  async copied(button: string): Promise<string> {
    await this.page
      .getByRole("button", { name: "Dismiss" })
      .evaluateAll((all) => all.forEach((each) => (each as HTMLElement).click()));
    await this.button(button).click();
    await expect(this.page.getByText(/^Copied/)).toBeVisible();
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}

/** What the page takes for a `Scene`. */
export type Start = Partial<Draft> & Partial<Omit<Scene, "draft">>;

export function linkTo({ step, view, op, sweepTargets, ...draft }: Start): string {
  const json = JSON.stringify({ draft, step, view, op, sweepTargets });
  return `#v1.${deflateSync(json).toString("base64url")}`;
}

export function matmul(size: number | "?", name = "f"): string {
  const type = `tensor<${size}x${size}xf32>`;
  return `func.func @${name}(%a: ${type}, %c: ${type}) -> ${type} {
  %product = linalg.matmul ins(%a, %a : ${type}, ${type}) outs(%c : ${type}) -> ${type}
  return %product : ${type}
}
`;
}

export function tile(sizes: string, loops: number, kind = "for"): string {
  const results = Array<string>(loops + 1)
    .fill("!op")
    .join(", ");
  return `%tile, %loops:${loops} = transform.structured.tile_using_${kind} %matmul ${sizes} : (!op) -> (${results})`;
}

export function script(body: string): string {
  return `!op = !transform.any_op
transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
  %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  ${body}
  transform.yield
}`;
}

interface Fixtures {
  /** For a test that makes requests fail, each of which the browser logs. */
  hasFailingRequests: boolean;
  /** The page on its first lesson. */
  app: Playground;
  /** Opens the page on a draft, through a link. */
  start: (scene: Start, url?: string) => Promise<Playground>;
}

export const test = base.extend<Fixtures, { service: Running }>({
  hasFailingRequests: [false, { option: true }],
  service: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern
    async ({}, use) => {
      const service = await startService();
      await use(service);
      service.stop();
    },
    { scope: "worker", timeout: 90_000 },
  ],
  context: async ({ context, hasFailingRequests }, use) => {
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(String(error.error().stack)));
    context.on("request", (request) => {
      if (!/^(https?:\/\/127\.0\.0\.1:|data:|blob:)/.test(request.url()))
        faults.push(request.url());
    });
    context.on("console", (message) => {
      const isExpected = hasFailingRequests && message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !isExpected) faults.push(message.text());
    });
    await use(context);
    expect(faults).toEqual([]);
  },
  app: async ({ page, service }, use) => {
    const app = new Playground(page);
    await page.goto(service.url);
    await expect(app.verdict).toContainText("Same numbers");
    await use(app);
  },
  start: async ({ page, service }, use) => {
    await use(async (scene, url = service.url) => {
      await page.goto(url + linkTo({ check: "auto", ...scene }));
      return new Playground(page);
    });
  },
});
