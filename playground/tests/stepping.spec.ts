import { expect, script, test } from "./playground";

test("a step marks its line, shows its diff and lights its handles", async ({ app, page }) => {
  await page.getByRole("option", { name: /^1 match/ }).click();
  await expect(app.editor("script").locator(".step-line").first()).toContainText(
    "structured.match",
  );
  await expect(app.editor("payload").locator(".lit.hue-0").first()).toContainText("linalg.matmul");
  await expect(app.listing.locator(".lit.hue-0")).toContainText("linalg.matmul");

  await page.keyboard.press("ArrowDown");
  await expect(app.chosenStep).toContainText("%size = 32");
  await page.keyboard.press("ArrowDown");
  await expect(app.editor("script").locator(".step-line").first()).toContainText("tile_using_for");
  await expect(app.listing.locator(".lit.removed")).toContainText("linalg.matmul");
  await expect(app.listing.locator(".lit.added")).toHaveText([
    /scf\.for/,
    /scf\.for/,
    /linalg\.matmul/,
  ]);
  await expect(app.listing.locator(".tag")).toHaveText(["%matmul", "%rows", "%columns", "%tile"]);

  await page.keyboard.press("End");
  await expect(app.chosenStep).toHaveText("Result");
  await expect(page.locator(".step-line, .lit")).toHaveCount(0);
});

test("a step that holds others shows all that they did", async ({ app, page }) => {
  await app.open(
    "script",
    script(`transform.foreach %matmul : !op {
    ^bb0(%one: !op):
      %a, %i = transform.structured.tile_using_for %one tile_sizes [56] : (!op) -> (!op, !op)
      %b, %j = transform.structured.tile_using_for %a tile_sizes [0, 72] : (!op) -> (!op, !op)
    }`),
  );
  const newLoops = app.listing.locator(".cm-line.added", { hasText: "scf.for" });
  await page.getByRole("option", { name: /foreach/ }).click();
  await expect(newLoops).toHaveText([/%c56/, /%c72/]);
  await page.keyboard.press("ArrowDown");
  await expect(newLoops).toHaveText([/%c56/]);
  await page.keyboard.press("ArrowDown");
  await expect(newLoops).toHaveText([/%c72/]);
});

test("a failed run opens on the failing step", async ({ app, page }) => {
  await app.choose("A consumed handle");
  await expect(app.verdict).toContainText("It stopped at step 3");
  await expect(app.chosenStep).toContainText("failed");
  await expect(page.getByRole("group", { name: "Handles" })).toContainText(
    "%matmul no longer valid",
  );

  await app.replace("script", "tile_using_for %matmul", "tile_using_for %block");
  await expect(app.verdict).toContainText("Same numbers");
  await expect(app.tiling).toContainText("2/2");
});

test("a mismatch names the element and the step", async ({ app }) => {
  await app.choose("Catch a miscompile");
  await expect(app.verdict).toContainText(/result 0 at \[0\] is 0\.0 and was -.*step 2, pad/);
  await expect(app.chosenStep).toContainText("changed the numbers");
  await app.page.getByRole("option", { name: "Where it ended" }).click();
  await expect(app.button("Download the result")).toHaveCount(0);

  await app.replace("script", "[0.0", "[0xFF800000");
  await expect(app.verdict).toContainText("Same numbers");
});

test("a phone needs no sideways scrolling, and keeps the verdict in view", async ({
  app,
  page,
}) => {
  await page.setViewportSize({ width: 360, height: 700 });
  await app.listing.scrollIntoViewIfNeeded();
  await expect(app.verdict).toBeInViewport({ ratio: 1 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});
