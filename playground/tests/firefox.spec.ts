/**
 * Typing, the clipboard, storage and links in Debian's Firefox. Playwright drives only its own build
 * of Firefox, so Puppeteer does here.
 */

import { readFileSync } from "node:fs";
import { launch, type KeyInput, type Page } from "puppeteer-core";
import { expect, test } from "./playground";

class Tab {
  constructor(readonly page: Page) {}

  shows(selector: string, text: string) {
    const texts = () =>
      this.page.$$eval(selector, (all) => all.map((each) => each.textContent).join("\n"));
    return expect.poll(texts, { message: selector }).toContain(text);
  }

  click(selector: string) {
    return this.page.locator(selector).click();
  }

  async control(key: KeyInput) {
    await this.page.keyboard.down("Control");
    await this.page.keyboard.press(key);
    await this.page.keyboard.up("Control");
  }

  async choose(example: string) {
    const options = await this.page.$$eval(".examples option", (all) =>
      all.map(({ value, text }) => ({ value, text })),
    );
    await this.page.select(
      ".examples select",
      options.find(({ text }) => text.includes(example))?.value ?? "",
    );
  }

  /** As a user reads it, since a page may not: by pasting. */
  async clipboard(): Promise<string> {
    const field = await this.page.evaluateHandle(() =>
      document.body.appendChild(document.createElement("textarea")),
    );
    await field.focus();
    await this.control("v");
    await expect.poll(() => field.evaluate(({ value }) => value)).not.toBe("");
    return field.evaluate((pasted) => (pasted.remove(), pasted.value));
  }
}

test("Firefox types, copies, stores and opens links", async ({ service }) => {
  test.slow();
  const executablePath = process.env.FIREFOX ?? "/usr/bin/firefox-esr";
  const defaultViewport = { width: 1440, height: 900 };
  const browser = await launch({
    browser: "firefox",
    executablePath,
    defaultViewport,
    timeout: 120_000,
  });
  const faults: unknown[] = [];
  const open = async (url: string) => {
    const page = await browser.newPage();
    page.on("pageerror", (error) => faults.push(error));
    await page.goto(url);
    return new Tab(page);
  };
  try {
    const tab = await open(service.url);
    const { keyboard } = tab.page;
    await tab.shows(".verdict", "Same numbers");

    await test.step("typing", async () => {
      await tab.click("[data-source=payload] .cm-content");
      await tab.control("Home");
      await tab.control("f");
      await keyboard.type("32,\n");
      await keyboard.press("Escape");
      await keyboard.type("48,");
      await tab.shows(".listing", "step %c48");
      await tab.control("End");
      await keyboard.type("module {\n// größe ≤ 48");
      await tab.shows("[data-source=payload] .cm-line", "module {\n  // größe ≤ 48\n}");
      await tab.shows(".verdict[aria-busy=false]", "Same numbers");
    });

    const link = await test.step("the clipboard", async () => {
      await tab.click("[aria-label='Copy the result']");
      await tab.shows(".notice", "Copied the result");
      expect(await tab.clipboard()).toContain("step %c48");
      await tab.click("button::-p-text(Share)");
      await tab.shows(".notice", "Copied a link");
      return tab.clipboard();
    });

    await test.step("storage", async () => {
      await tab.page.reload();
      await tab.shows(".listing", "step %c48");
      await tab.choose("A blank page");
      await tab.shows(".notice", "Your edits are kept");
      await tab.page.reload();
      await tab.shows(".verdict", "No payload");
      await tab.choose("größe ≤ 48");
      await tab.shows(".listing", "step %c48");
      await tab.choose("A blank page");
    });

    await test.step("links", async () => {
      const other = await open(link);
      await other.shows("[data-source=payload]", "// größe ≤ 48");
      const released = JSON.parse(readFileSync("tests/released/first.json", "utf8")) as {
        links: { step: string };
      };
      await other.page.evaluate((hash) => (location.hash = hash), released.links.step);
      await other.shows(".steps [aria-selected=true]", "%size = 48");
    });
    expect(faults).toEqual([]);
  } finally {
    await browser.close();
  }
});
