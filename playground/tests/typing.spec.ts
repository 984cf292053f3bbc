import { expect, matmul, script, test, tile } from "./playground";

test("Enter after a whole word makes a line, and after a part completes", async ({ app, page }) => {
  const offered = app.editor("script").getByRole("option", { selected: true });
  const lines = app.editor("script").locator(".cm-line");
  await expect(async () => {
    await app.text("script").fill("transform.yiel"); // the ops may still be loading
    await page.keyboard.type("d");
    await expect(offered).toHaveText("transform.yield", { timeout: 1500 });
  }).toPass();
  await page.waitForTimeout(100); // a list that has just opened takes no keys
  await page.keyboard.press("Enter");
  await page.keyboard.type("transform.apply_cs");
  await expect(offered).toHaveText("transform.apply_cse");
  await page.waitForTimeout(100);
  await page.keyboard.press("Enter");
  await expect(lines).toHaveText(["transform.yield", "transform.apply_cse"]);
});

test("Enter indents after a brace, and a closing brace goes back", async ({ app, page }) => {
  await app.text("script").fill("  a ");
  await page.keyboard.type("{\nb\n^0:\nc");
  expect(await app.editor("script").locator(".cm-line").allTextContents()).toEqual([
    "  a {",
    "    b",
    "    ^0:",
    "      c",
    "  }",
  ]);
  await app.text("script").fill("  a { // open\n      b");
  await page.keyboard.type("\n}");
  expect(await app.editor("script").locator(".cm-line").last().textContent()).toBe("  }");
});

test("a group's results and the handle types complete", async ({ page, start }) => {
  const app = await start({ payload: matmul(8), script: script(tile("tile_sizes [4, 4]", 2)) });
  const offered = app.editor("script").getByRole("option");
  await app.replace("script", "transform.yield", "transform.print ");
  await page.keyboard.type("%loops#");
  await expect(offered).toHaveText(["%loops#0", "%loops#1"]);
  await page.keyboard.type("1 : !transform.any_");
  await expect(offered).toHaveText([
    "!transform.any_op",
    "!transform.any_param",
    "!transform.any_value",
  ]);
});

test("undo takes back a file, and never leads into another lesson", async ({ app }) => {
  await app.text("script").press("x");
  await app.choose("Find ops with handles");
  await app.open("script", "// a file");
  await expect(app.text("script")).toHaveText("// a file");
  for (let times = 0; times < 3; times++) await app.text("script").press("Control+z");
  await expect(app.text("script")).toContainText("starts here");
});
