/** The page as its tests see it. Each test fails on a console error, or a request to another host. */

import { test as base, expect, type Page } from "@playwright/test";
import { startService, type Running } from "./servers";

export { expect };

export class Playground {
  readonly verdict;
  readonly listing;
  readonly problems;
  readonly tiling;
  readonly chosenStep;

  constructor(readonly page: Page) {
    this.verdict = page.locator(".verdict[aria-busy=false]");
    this.listing = page.locator(".listing");
    this.problems = page.getByRole("list", { name: "Diagnostics" });
    this.tiling = page.getByRole("region", { name: "Tiling" });
    this.chosenStep = page
      .getByRole("listbox", { name: "Steps" })
      .getByRole("option", { selected: true });
  }

  editor(source: string) {
    return this.page.locator(`[data-source=${source}]`);
  }

  button(name: string) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async tab(name: string) {
    await this.page.getByRole("tab", { name }).click();
  }

  async choose(example: string) {
    const menu = this.page.getByRole("combobox", { name: "Example" });
    await menu.selectOption(
      await menu.locator("option", { hasText: example }).getAttribute("value"),
    );
  }

  /** Types over the last place in view where `old` stands. */
  async replace(source: string, old: string, text: string) {
    await this.editor(source).getByRole("textbox").focus();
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
    await this.button(button).click();
    await expect(this.page.getByText(/^Copied/)).toBeVisible();
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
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
  app: Playground;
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
      if (!/^(http:\/\/127\.0\.0\.1:|data:|blob:)/.test(request.url())) faults.push(request.url());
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
});
