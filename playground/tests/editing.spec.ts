import type { Request, Route } from "@playwright/test";
import { readFileSync } from "node:fs";
import { expect, matmul, script, test, tile } from "./playground";

test("it opens on a tiling that has run, and follows an edit", async ({ app }) => {
  await expect(app.listing).toContainText("step %c32");
  await expect(app.tiling).toContainText("20 tiles8 of them partial");
  await expect(app.tiling.locator(".front .partial")).toHaveCount(8);
  await expect(app.tiling).toContainText("scf.for d0 = 0 to 112 step 32 // last 16");

  await app.replace("payload", '"tile" = 32', '"tile" = 16');
  await expect(app.listing).toContainText("step %c16");
  await expect(app.tiling).toContainText("63 tiles");
  await expect(app.tiling.locator(".partial")).toHaveCount(0);

  await app.tab("Diff");
  await expect(app.listing.locator(".cm-line.removed")).toHaveText([/%0 = linalg\.matmul/]);
});

test("an error shows in its editor, and leads to its line", async ({ app, page }) => {
  await app.replace("payload", "return %0", "return %nothing");
  await expect(app.verdict).toContainText("The input is not valid See payload:7.");
  await expect(app.editor("payload").locator(".inline-problem")).toContainText("undeclared");
  await expect(app.editor("script").locator(".inline-problem")).toHaveCount(0);
  await expect(app.listing).toContainText("scf.for"); // the last good run stays

  await page.keyboard.press("Control+Home");
  await app.tab("Options");
  await app.problems.getByText("undeclared").click();
  await expect(app.editor("payload").getByRole("textbox")).toBeFocused();
  await page.keyboard.press("Shift+End");
  await page.keyboard.insertText("%0 : tensor<112x144xf32>");
  await expect(app.verdict).toContainText("Same numbers");
  await expect(page.locator(".inline-problem")).toHaveCount(0);
});

test("a hint shows in the script", async ({ app }) => {
  await app.open("script", script("").replace("linalg.matmul", "linalg.matvec"));
  await expect(app.editor("script").locator(".inline-problem.hint")).toBeVisible();
  await expect(app.problems).toContainText("script:3");
});

test("a file written for mlir-opt runs once the other script is cleared", async ({ app }) => {
  const file = readFileSync("../examples/miscompile.mlir", "utf8");
  await app.editor("payload").getByRole("textbox").fill(file);
  await app.button("Clear this one").click();
  await expect(app.verdict).toContainText("Different numbers");
  await expect(app.editor("payload").locator(".step-line").first()).toContainText("structured.pad");
});

test("such a file can be moved from the script to the payload", async ({ app }) => {
  await app.open("script", readFileSync("../examples/miscompile.mlir"));
  await app.button("Run it on itself").click();
  await expect(app.verdict).toContainText("Different numbers");
});

test("on a small laptop, a mismatch leaves room for its diff, which can wrap", async ({
  app,
  page,
}) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await app.choose("Catch a miscompile");
  await expect(app.verdict).toContainText("Different numbers");
  expect((await app.listing.boundingBox())?.height).toBeGreaterThan(12 * 19); // lines;
  const overflow = () =>
    app.listing.locator(".cm-scroller").evaluate((box) => box.scrollWidth - box.clientWidth);
  expect(await overflow()).toBeGreaterThan(0);
  await app.button("Wrap long lines").click();
  await expect.poll(overflow).toBe(0);
});

test("markup stays text", async ({ app, page }) => {
  const markup = "<img src=x onerror=alert(1)><b id=bold>";
  await app.open(
    "script",
    script(`transform.debug.emit_remark_at %matmul, "${markup}" : !op
    transform.print {name = "${markup}"}
    %knob = transform.tune.knob<"${markup}"> = "${markup}" from options = ["${markup}"] -> !transform.any_param`),
  );
  await expect(app.problems).toContainText(markup);
  await expect(app.editor("payload").locator(".inline-problem")).toContainText(markup);
  await expect(app.button(markup)).toBeVisible();
  await app.tab("Printed");
  await expect(app.listing).toContainText(markup);
  await app.tab("Sweep");
  await expect(page.locator("figcaption")).toContainText(markup);
  await expect(page.locator("img[src=x], #bold")).toHaveCount(0);
});

test("ops complete, and ops and handles explain themselves", async ({ app, page }) => {
  const editor = app.editor("script");
  await expect(async () => {
    await page.mouse.move(0, 0); // the ops may still be loading
    await editor.getByText("transform.structured.tile_using_for").hover();
    await expect(page.locator(".op-help")).toContainText("tile_sizes [SIZES]", { timeout: 1500 });
  }).toPass();
  await expect(page.locator(".op-help")).toContainText("Consumes %target");
  await editor.getByText("%size").last().hover();
  await expect(page.locator(".op-help")).toHaveText("%size 32");

  await app.replace("script", "transform.yield", "transform.loop.");
  await page.keyboard.type("unroll_and");
  await editor.getByRole("option", { name: "transform.loop.unroll_and_jam" }).click();
  await expect(editor).toContainText("transform.loop.unroll_and_jam");
});

test("one request is in flight, and the newest draft goes next", async ({ app, page }) => {
  const sent: string[] = [];
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  page.on("requestfailed", () => sent.push("aborted"));
  await page.route("**/v1/transform", async (route) => {
    sent.push(/"tile\\" = (\d+)/.exec(route.request().postData() ?? "")?.[1] ?? "");
    await held;
    await route.continue();
  });
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(60_000);
  for (const [old, size] of [
    [32, 4],
    [4, 8],
    [8, 16],
  ]) {
    await app.replace("payload", `"tile" = ${old}`, `"tile" = ${size}`);
    await page.clock.runFor(500);
  }
  const next = page.waitForRequest("**/v1/transform");
  release();
  await next;
  await page.clock.resume();
  await expect(app.verdict).toContainText("Same numbers");
  await expect(app.listing).toContainText("step %c16");
  expect([...new Set(sent)]).toEqual(["4", "16"]);
});

test("a slow run gives way to a newer draft", async ({ app, page }) => {
  const slow = page.waitForRequest("**/v1/transform");
  await page.route("**/v1/transform", () => {}, { times: 1 });
  await app.replace("payload", '"tile" = 32', '"tile" = 1');
  await slow;
  await app.replace("payload", '"tile" = 1', '"tile" = 16');
  await expect(app.listing).toContainText("step %c16");
  await expect(app.verdict).toContainText("Same numbers");
});

test("a large payload shows its steps before its check", async ({ app, page }) => {
  const isCheck = (request: Request) => request.postData()?.includes('"check": "on"') ?? false;
  const check = new Promise<Route>((resolve) => {
    void page.route("**/v1/transform", (route) =>
      isCheck(route.request()) ? resolve(route) : route.continue(),
    );
  });
  await app.replace("payload", '"tile" = 32', `// ${"x".repeat(20_000)}\n"tile" = 16`);
  await expect(app.listing).toContainText("step %c16");
  await expect(page.getByRole("status")).toContainText(/^Proved.*Testing the numbers/);
  await expect(app.button("Copy the result")).toBeEnabled();
  expect((await check).request().postDataJSON()).not.toHaveProperty("trace");
  await (await check).continue();
  await expect(app.verdict).toContainText("Same numbers");
  await expect(app.tiling).toContainText("63 tiles");
});

test("a mismatch that is found after the steps still opens on its step", async ({ app, page }) => {
  await app.choose("Catch a miscompile");
  await expect(app.verdict).toContainText("Different numbers");
  // As if the step had no condition, so that only the test finds it.
  await page.route("**/v1/transform", (route) =>
    route.continue({ postData: route.request().postData()?.replace('"auto"', '"off"') }),
  );
  await app.replace("script", "[0.0 :", "[0xFF800000 :");
  await expect(app.verdict).toContainText("Same numbers");
  await app.replace("script", "[0xFF800000 :", "[9.0 :");
  await expect(app.verdict).toContainText("To blame: step 2, pad");
  await expect(app.listing).toContainText("9.000000e+00");
});

test("files open as they were saved, and the result downloads", async ({ app, page }) => {
  await app.open("payload", Buffer.from("ML\xefR\0", "latin1"));
  await expect(page.getByText("mine.mlir is not UTF-8 text")).toBeVisible();
  await app.open("script", Buffer.from(script('transform.print {name = "größe"}'), "latin1"));
  await expect(page.getByText("is not UTF-8 text: see line 4")).toBeVisible();
  await app.open(
    "script",
    Buffer.from(script("// größe\ntransform.apply_cse to %root : !op"), "latin1"),
  );
  await expect(page.getByRole("option", { name: "apply_cse" })).toBeVisible();

  const tile =
    "%t, %l = transform.structured.tile_using_for %matmul tile_sizes [7] : (!op) -> (!op, !op)";
  await app.open("script", `\ufeff${script(tile).replaceAll("\n", "\r\n")}`);
  await expect(app.listing).toContainText("step %c7");
  const download = page.waitForEvent("download");
  await app.button("Download the result").click();
  const chunks = await (await (await download).createReadStream()).toArray();
  expect(chunks.join("")).toContain("step %c7");
});

test("a test that runs out of time leaves the result", async ({ page, start }) => {
  await page.route("**/v1/transform", (route) => {
    const body = route.request().postDataJSON() as { check: string };
    // Reading this many ops takes well over the millisecond.
    const slow = {
      payload: Array.from({ length: 500 }, (_, n) => matmul(8, `f${n}`)).join(""),
      timeout_ms: 1,
    };
    return route.continue({ postData: body.check === "on" ? { ...body, ...slow } : body });
  });
  const app = await start({
    payload: matmul(8),
    script: script(tile("tile_sizes [4]", 1)),
    check: "on",
  });
  await expect(app.verdict).toContainText(/^Proved.*The numbers were not tested: .*limit/);
  expect(await app.copied("Copy the result")).toContain("step %c4");
});

test("an edit ends the test of the draft before it", async ({ app, page }) => {
  const isTest = (request: Request) => !request.postData()?.includes('"trace"');
  await page.route("**/v1/transform", (route) =>
    isTest(route.request()) ? undefined : route.continue(),
  );
  const held = page.waitForRequest((request) => request.method() === "POST" && isTest(request));
  await app.replace("payload", '"tile" = 32', '"tile" = 8');
  await held;
  const dropped = page.waitForEvent("requestfailed");
  await app.replace("payload", '"tile" = 8', '"tile" = 16');
  expect(await dropped).toBe(await held);
  await expect(app.listing).toContainText("step %c16");
});

test("while an edit runs, the older result looks stale and cannot be had", async ({
  app,
  page,
}) => {
  const held = new Promise<Route>(
    (resolve) => void page.route("**/v1/transform", resolve, { times: 1 }),
  );
  await app.replace("payload", '"tile" = 32', '"tile" = 16');
  await expect(app.button("Copy the result")).toBeDisabled();
  await expect(app.button("Download the result")).toBeDisabled();
  await expect(app.listing).toHaveCSS("opacity", "0.5");
  await (await held).continue();
  expect(await app.copied("Copy the result")).toContain("step %c16");
});

test("an empty payload earns no green verdict", async ({ start }) => {
  const app = await start({ payload: "// nothing yet\n", check: "on" });
  await expect(app.verdict).toContainText("No payload");
  await expect(app.verdict).not.toHaveClass(/good/);
});

test("the entry point's hint works", async ({ app, page }) => {
  await app.tab("Options");
  await page.getByLabel("Entry point").fill("");
  await expect(page.getByLabel("Entry point")).toHaveAttribute(
    "placeholder",
    /^empty: run no script/,
  );
  await expect(app.steps).toHaveText(["Input", "Result"]);
});
