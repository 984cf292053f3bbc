import { expect, script, test } from "./playground";

test("a target changes the schedule", async ({ app, page }) => {
  await app.choose("One script, many machines");
  await app.tab("Target");
  await app.button("laptop").click();
  await expect(page.getByRole("list", { name: "Queries" })).toContainText("from the target");
  await expect(app.tiling).toContainText("83×32×48");

  await app.replace("target", "256,", "256");
  const inline = app.editor("target").locator(".inline-problem");
  await expect(inline).toContainText("`target` is not valid JSON");
  await expect(app.problems).toContainText("target:4");
  await app.editor("target").getByRole("textbox").fill("// a list\n[1]");
  await expect(inline).toContainText("must be a JSON object");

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
  await expect(page.locator(".cache")).toHaveText(["L1, 8 KiB", "L2, 32 KiB"]);
  await expect(page.locator(".point.level-0")).toHaveCount(7);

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
