/** No path may drop typed text. */

import type { Page } from "@playwright/test";
import { readFileSync } from "node:fs";
import { decodeLink } from "../src/state/links";
import { expect, Playground, script, test } from "./playground";

test("drafts that the first release stored open whole", async ({ page, service }) => {
  type Area = Record<string, string>;
  const stored = JSON.parse(readFileSync("tests/released/first.json", "utf8")) as Record<
    "localStorage" | "sessionStorage",
    Area
  >;
  await page.goto(`${service.url}static/icon.svg`);
  await page.evaluate((areas) => {
    Object.assign(localStorage, areas.localStorage);
    Object.assign(sessionStorage, areas.sessionStorage);
  }, stored);
  await page.goto(service.url);
  const app = new Playground(page);
  const old = (name: string): unknown =>
    JSON.parse(stored.localStorage[`transformd:/:${name}`] ?? "");
  type Entry = { title: string; scene: Record<string, unknown> };
  const openScene = async () => decodeLink(new URL(await app.copied("Share")).hash);
  expect(await openScene()).toMatchObject((old("scene") as Entry).scene);
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");

  await page.reload();
  await expect(app.drafts).toHaveCount(2);
  for (const { title, scene } of old("shelf") as Entry[]) {
    await app.choose(title);
    expect(await openScene()).toMatchObject(scene);
  }
  await app.choose("Draft: Fuse a layer");
  await expect(app.drafts).toHaveCount(2);
});

test("typing outlasts Share, a reload and another example", async ({ app, page }) => {
  await app.replace("payload", '"tile" = 32', '"tile" = 48');
  await app.copied("Share");
  await page.reload();
  await app.choose("Find ops with handles");
  await expect(page.getByText("Your edits are kept")).toBeVisible();
  await app.choose("Draft: Tile as the hardware says");
  await expect(app.listing).toContainText("step %c48");
});

test("typing outlasts a file opened over it, and the whole course", async ({ app, page }) => {
  await app.replace("script", "transform.yield", "transform.yield // mine");
  await app.open("script", script("// first"));
  await app.open("script", script("// second"));
  await expect(app.editor("script")).toContainText("// second");
  await expect(app.drafts).toHaveCount(1);

  await page.route("**/v1/transform", () => {}); // no answer is needed
  while (await app.button("Next example").isEnabled()) {
    await app.button("Next example").click();
    await app.text("script").press("x");
  }
  await page.reload();
  await app.choose("// mine");
  await expect(app.editor("script")).toContainText("// mine");
});

test("two tabs that go on from one draft each keep their own", async ({
  app,
  page,
  context,
  service,
}) => {
  await app.replace("payload", '"tile" = 32', '"tile" = 48');
  await expect.poll(() => page.evaluate(() => JSON.stringify(localStorage))).toContain("= 48");
  const other = new Playground(await context.newPage());
  await other.page.goto(service.url);
  await expect(other.listing).toContainText("step %c48");
  await app.replace("payload", '"tile" = 48', '"tile" = 24');
  await other.replace("payload", '"tile" = 48', '"tile" = 12');
  await expect(other.listing).toContainText("step %c12");
  await other.page.close();

  await page.reload();
  await expect(app.listing).toContainText("step %c24");
  await app.choose('"tile" = 12');
  await expect(app.listing).toContainText("step %c12");
  await expect(app.drafts).toHaveText([/"tile" = 24/]);
});

test("drafts of one example are told apart by their last edit, and can be deleted", async ({
  app,
  page,
}) => {
  for (const size of [8, 16]) {
    await app.replace("payload", '"tile" = 32', `"tile" = ${size}`);
    await app.choose("This example, afresh");
  }
  await expect(app.drafts).toHaveText([/payload: "tile" = 16,/, /payload: "tile" = 8,/]);
  await app.choose('"tile" = 8');
  page.once("dialog", (dialog) => void dialog.accept());
  await app.choose("Delete this draft");
  await expect(app.listing).toContainText("step %c32");
  await page.reload();
  await expect(app.drafts).toHaveText([/"tile" = 16/]);
});

async function inAnotherTab(page: Page, url: string): Promise<void> {
  const other = new Playground(await page.context().newPage());
  await other.page.goto(url);
  await other.choose("Find ops with handles");
  await other.text("script").press("x");
  await other.choose("A blank page");
  await other.page.close();
  await page.evaluate(() => dispatchEvent(new Event("focus")));
}

test("a draft too large for web storage outlasts a reload and a second tab", async ({
  app,
  page,
  context,
  service,
}) => {
  await context.route("**/v1/transform", () => {});
  await app.open("payload", `// large\n${`// ${"x".repeat(997)}\n`.repeat(6000)}`);
  await expect(app.editor("payload")).toContainText("// large");
  await app.choose("A blank page");
  await expect(page.getByText("Your edits are kept")).toBeVisible();
  await inAnotherTab(page, service.url);
  await app.choose("payload: // large");
  await page.reload();
  await expect(app.editor("payload")).toContainText("// large");
});

test("where the browser stores nothing, the page holds the drafts, and warns", async ({
  page,
  service,
}) => {
  await page.addInitScript(() => {
    IDBObjectStore.prototype.put = Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await page.goto(service.url);
  const app = new Playground(page);
  await app.replace("payload", '"tile" = 32', '"tile" = 48');
  await expect(page.getByText("no room for this draft")).toBeVisible();
  await app.choose("A blank page");
  await inAnotherTab(page, service.url);
  await expect(app.drafts).toHaveCount(2);
  await app.choose('"tile" = 48');
  await expect(app.listing).toContainText("step %c48");

  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  expect((await asked).type()).toBe("beforeunload");
  await (await asked).accept();
});
