import { expect, matmul, script, test, tile } from "./playground";

test("a target changes the schedule", async ({ app, page }) => {
  await app.choose("One script, many machines");
  await app.tab("Target");
  await app.button("laptop").click();
  await expect(page.getByRole("list", { name: "Queries" })).toContainText("from the target");
  await expect(app.tiling).toContainText("83×32×48");

  await app.replace("target", "256,", "256");
  const inline = app.editor("target").locator(".inline-problem");
  await expect(inline).toContainText("Target is not valid JSON");
  await expect(page.getByRole("list", { name: "Queries" })).toContainText("from an earlier run");
  await expect(app.problems).toContainText("target:4");
  await app.editor("target").getByRole("textbox").fill("// a list\n[1]");
  await expect(inline).toContainText("must be a JSON object");
  await app.text("target").fill('{"CPU": {"a": {"b": 1}, "b": 2,\n"\\u0061": 3}}');
  await expect(app.problems).toContainText(/has the key "\\u0061" twice.*target:2/);

  const dlti = '// mine\n#dlti.map<"CPU" = #dlti.map<"vector_width_in_bits" = 64>>';
  await app.editor("target").getByRole("textbox").fill(dlti);
  await expect(app.tiling).toContainText("×8×48");
  await app.button("server").click();
  await app.choose("Draft: One script");
  await expect(app.editor("target")).toContainText("// mine");
});

test("devices change the layout", async ({ app }) => {
  await app.choose("Layout by device");
  await expect(app.listing).toContainText("tf.Transpose");
  await app.tab("Devices");
  await app.editor("devices").getByRole("textbox").fill('[{"name": "/device:CPU:0"}]');
  await expect(app.listing).not.toContainText("tf.Transpose");
  await expect(app.listing).toContainText("tf.Conv2D");
});

test("knobs turn, and a sweep's points stand against the caches", async ({ app, page }) => {
  await app.choose("Knobs and sweeps");
  await expect(page.locator(".point")).toHaveCount(36);
  await expect(page.locator(".rule")).toHaveText(["L1, 8 KiB", "L2, 32 KiB"]);
  await expect(page.locator(".point.level-0")).toHaveCount(7);
  await expect(page.getByText("transformd serve --measure")).toBeVisible();

  await page.getByRole("group", { name: "Knob m" }).getByText("64").click();
  await expect(app.tiling).toContainText("64×32×32");
  await page.locator(".point").first().click();
  await expect(app.tiling).toContainText("16×16×16");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await expect(app.tiling).toContainText("16×16×32");
});

test("a knob turns however its name is spelled, until it is commented out", async ({ app }) => {
  const knob = String.raw`%k = transform.tune.knob<"gr\C3\B6 \"a\" $(id)"> = 1 from options = [1, 22] -> !transform.any_param`;
  await app.open("script", script(knob));
  await app.button("22").click();
  await expect(app.page.getByRole("option", { name: "%k = 22" })).toBeVisible();
  await app.replace("script", "%k =", "// %k =");
  await expect(app.button("22")).toHaveCount(0);
  await expect(app.verdict).toContainText("Same numbers");
});

const L1 = '{"CPU": {"cache": {"L1": {"size_in_bytes": 4096}}}}';

test("each alternative is plotted by its own tile", async ({ page, start }) => {
  const body = `transform.tune.alternatives<"way"> selected_region = 0 {
    ${tile("tile_sizes [16]", 1)}
  }, {
    ${tile("tile_sizes [4, 4]", 2)}
  }`;
  await start({ payload: matmul(64), script: script(body), target: L1, view: "sweep" });
  await expect(page.locator(".point")).toHaveCount(2);
  await page.locator(".point").last().hover();
  await expect(page.locator("figcaption")).toContainText(
    "way=0 · tile 16×64×64 · 24 KiB · fits no cache",
  );
  const [large, line] = [
    await page.locator(".point circle").last().boundingBox(),
    await page.locator(".rule line").boundingBox(),
  ];
  expect(large?.y).toBeLessThan(line?.y ?? 0);
});

test("a sweep keeps a typed value, and tries the user's target beside a sample", async ({
  page,
  start,
}) => {
  const body = `%m = transform.tune.knob<"m"> = 2 from options = {min = 1, max = 16} -> !transform.param<i64>
    %n = transform.tune.knob<"n"> = 4 from options = [4, 8] -> !transform.param<i64>
    %t, %l:2 = transform.structured.tile_using_for %matmul tile_sizes [%m, %n]
      : (!op, !transform.param<i64>, !transform.param<i64>) -> (!op, !op, !op)`;
  const app = await start({ payload: matmul(16), script: script(body), target: L1 });
  await page.getByLabel("Knob m").fill("5");
  await page.keyboard.press("Enter");
  await expect(app.tiling).toContainText("5×4×16");
  await app.tab("Sweep");
  await page.getByLabel("laptop", { exact: true }).check();
  await expect(page.locator(".point")).toHaveCount(4);
  await expect(page.locator("figcaption b")).toHaveText(["your target", "laptop"]);

  await page.locator(".point").last().click();
  await expect(app.tiling).toContainText(/of 32 KiB.*5×8×16/);
  await page.locator(".point").first().click();
  await expect(app.tiling).toContainText(/of 4 KiB.*5×4×16/);
});

test("an edit stops a sweep, and what it had found looks stale", async ({ app, page }) => {
  await app.tab("Sweep");
  await expect(page.locator(".point")).toHaveCount(1);
  await app.replace("payload", '"tile" = 32', '"tile" = 16');
  await expect(page.getByText("The draft has changed since this sweep")).toBeVisible();
  await expect(page.locator(".stale .point")).toHaveCount(1);

  await page.route("**/v1/sweep", () => {});
  const sent = page.waitForRequest("**/v1/sweep");
  await app.button("Sweep 1 point").click();
  const request = await sent;
  const dropped = page.waitForEvent("requestfailed", (each) => each === request);
  await app.text("script").press("x");
  await dropped;
  await expect(app.button("Sweep 1 point")).toBeVisible();
});

test("a knob keeps every digit", async ({ page, start }) => {
  const knob =
    '%k = transform.tune.knob<"k"> = 1 from options = [1, 9007199254740993] -> !transform.any_param';
  const app = await start({ payload: matmul(8), script: script(knob), view: "sweep" });
  await expect(page.locator(".point")).toHaveCount(2);
  await page.locator(".point").last().click();
  await expect(app.step("%k = 9007199254740993")).toBeVisible();
  await page.goto("about:blank");
  await page.goBack();
  await expect(app.button("9007199254740993")).toHaveAttribute("aria-pressed", "true");
});
