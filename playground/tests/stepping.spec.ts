import { expect, matmul, script, test, tile } from "./playground";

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
  await expect(app.chosenStep).toContainText("refuted");
  await expect(app.reasons).toContainText(/witness.*turns -1 into 0/);
  await app.page.getByRole("option", { name: "Where it ended" }).click();
  await expect(app.button("Download the result")).toHaveCount(0);

  await app.replace("script", "[0.0", "[-inf");
  await expect(app.problems).toContainText(/help.*0xFF800000/);
  await app.replace("script", "[-inf", "[0xFF800000");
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

  const [steps, tiles] = [
    await page.locator(".steps").boundingBox(),
    await app.tiling.boundingBox(),
  ];
  expect(tiles?.y).toBeCloseTo((steps?.y ?? 0) + (steps?.height ?? 0), 0);
  expect(await app.button("Copy the result").boundingBox()).toMatchObject({
    width: 44,
    height: 44,
  });
});

test("tiles are drawn as the IR has them", async ({ start }) => {
  const tiled = (...step: Parameters<typeof tile>) =>
    start({ payload: matmul(100), script: script(tile(...step)) });
  const { tiling } = await tiled("tile_sizes [32, [4], 0]", 2);
  await expect(tiling).toContainText("d1 = 0 to 100 step 4 × vscale");
  await expect(tiling).toContainText(/tiles counted at run time.*32×\[4\]×100/);
  await expect(tiling).not.toContainText("touches");

  await tiled("tile_sizes [128]", 1);
  await expect(tiling).toContainText("d0 = 0 to 100 step 128");

  await tiled("num_threads [48]", 1, "forall");
  await expect(tiling).toContainText(
    /14 of 48 threads idle.*d0 in \(48\) \/\/ 3 each, last 1, 14 idle/,
  );
});

test("a tiling that alternatives undid is not drawn", async ({ start }) => {
  const region = (size: number, then = "") => `{
    ^bb0(%scope: !op):
      %op = transform.structured.match ops{["linalg.matmul"]} in %scope : (!op) -> !op
      ${tile(`tile_sizes [${size}]`, 1).replace("%matmul", "%op")}
      ${then}
    }`;
  const body = `%f = transform.get_parent_op %matmul : (!op) -> !op
    transform.alternatives %f : !op ${region(2, 'transform.match.operation_name %tile ["none"] : !op')}, ${region(4)}`;
  const app = await start({ payload: matmul(8), script: script(body), step: 4 });
  await expect(app.chosenStep).toContainText("tile_using_for");
  await expect(app.tiling).toContainText("0 to 8 step 4");
  await expect(app.button("Next tiling")).toHaveCount(0);
});
