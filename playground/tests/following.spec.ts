/** One op of a model, followed through the panes. */

import { expect, Playground, script, test } from "./playground";

const LAYERS = 30;
const type = (layer: number) => `tensor<8x${16 + layer}xf32>`;
const layer = (n: number) => `
  %w${n} = arith.constant dense<0.5> : tensor<${16 + n}x${17 + n}xf32>
  %zero${n} = arith.constant dense<0.0> : ${type(n + 1)}
  %layer${n + 1} = linalg.matmul ins(%layer${n}, %w${n} : ${type(n)}, tensor<${16 + n}x${17 + n}xf32>)
      outs(%zero${n} : ${type(n + 1)}) -> ${type(n + 1)} loc("model.py":7:1)`;
const payload = `func.func @model(%layer0: ${type(0)}) -> ${type(LAYERS)} {${Array.from({ length: LAYERS }, (_, n) => layer(n)).join("")}
  return %layer${LAYERS} : ${type(LAYERS)}
}`;
const TILE =
  "%tile, %loop = transform.structured.tile_using_for %one tile_sizes [0, 4] : (!op) -> (!op, !op)";
const eachApart = script(`transform.foreach %matmul : !op {\n  ^bb0(%one: !op):\n    ${TILE}\n  }`);
const allAtOnce = script(TILE.replace("%one", "%matmul"));

const topLine = (pane: ReturnType<Playground["editor"]>) =>
  pane.locator(".cm-scroller").evaluate((scroller) => {
    const { top } = scroller.getBoundingClientRect();
    const lines = [...scroller.querySelectorAll(".cm-line")];
    return lines.find((line) => line.getBoundingClientRect().bottom > top + 8)?.textContent;
  });

test("an op chosen from the list shows its history alone", async ({ page, start }) => {
  const app = await start({ payload, script: eachApart });
  await app.followed.click();
  await page.keyboard.type("matmul 8x36");
  await expect(page.getByRole("listbox", { name: "Ops" }).getByRole("option")).toHaveText([
    /%layer20 =.*changed/,
  ]);
  await page.keyboard.press("Enter");

  await expect(app.steps).toHaveText([/Input/, /match/, /foreach/, /^22tile_using_for/, /Result/]);
  await expect(app.tiling).toContainText(/%layer20 = linalg.matmul, step 22.*0 to 36 step 4/);
  await expect(app.editor("payload").locator(".followed")).toHaveText([/%layer20 =/, /outs/]);
  await expect(app.editor("payload").locator(".followed").first()).toBeInViewport();
  await expect(app.listing.locator(".cm-line", { hasText: "scf.for" })).toHaveText([/%layer20 =/]);
  expect((await app.copied("Copy the result")).match(/scf\.for/g)).toHaveLength(LAYERS);

  await app.step("tile_using_for").click();
  await app.button("Next op of this kind").click();
  await expect(app.chosenStep).toContainText(/^23tile_using_for/);
  await expect(app.listing.locator(".cm-line.removed")).toHaveText([/%layer21 = linalg.matmul/]);
  await app.button("Show all ops").click();
  await expect(app.steps).toHaveCount(LAYERS + 4);
});

test("a click in the payload, the diff, a handle or the tiles selects the op", async ({
  page,
  start,
}) => {
  const app = await start({ payload, script: allAtOnce, step: 1 });
  await expect(app.chosenStep).toContainText("tile_using_for");
  await app.editor("payload").getByText("%zero1", { exact: true }).last().click();
  await expect(app.followed).toHaveText("%layer2 = linalg.matmul");

  await page.getByRole("button", { name: /^%loop 30/ }).click();
  await page.getByRole("button", { name: /^%loop 30/ }).click();
  await expect(app.followed).toHaveText("%layer3 = linalg.matmul");

  await app.button("Show all ops").click();
  await app.listing.getByText("tensor.insert_slice").first().click();
  await expect(app.followed).toHaveText("%layer1 = linalg.matmul");

  await app.button("Show all ops").click();
  await app.step("Result").click();
  await app.listing.getByText("scf.for").first().click();
  await expect(app.followed).toHaveText("%layer1 = linalg.matmul");

  await app.button("Show all ops").click();
  await app.button("Next tiling").click();
  await app.tiling.getByRole("button", { name: "%layer2" }).click();
  await expect(app.followed).toHaveText("%layer2 = linalg.matmul");
});

test("the op and the step outlast edits, failing ones too", async ({ start }) => {
  const app = await start({
    payload,
    script: eachApart,
    op: "@model %layer20 = linalg.matmul",
    step: 21,
  });
  await expect(app.tiling).toContainText("0 to 36 step 4");
  await app.replace("script", "[0, 4]", "[0, -6]");
  await expect(app.verdict).toContainText("The script failed");
  await app.replace("script", "[0, -6]", "[0, 6]");
  await app.replace(
    "script",
    "transform.foreach",
    "transform.apply_cse to %root : !op\ntransform.foreach",
  );
  await app.replace("payload", "  return", "  %more = arith.constant 1 : i8\n  return");
  await expect(app.verdict).toContainText("Proved");
  await expect(app.chosenStep).toContainText(/^23tile_using_for/);
  await expect(app.tiling).toContainText(/%layer20 =.*0 to 36 step 6/);
});

test("scroll positions and searches outlast an edit, and go into a link", async ({
  page,
  context,
  start,
}) => {
  const app = await start({ payload, script: allAtOnce, step: 1 });
  await app.followed.click();
  await page.keyboard.type("layer2");
  await page.keyboard.press("Escape");
  await app.listing.locator(".cm-content").press("Control+f");
  await app.listing.getByLabel("Find").pressSequentially("insert_slice");
  const scroll = async (pane: typeof app.listing, top: number) => {
    const first = await topLine(pane);
    await pane.locator(".cm-scroller").evaluate((scroller, to) => scroller.scrollTo(0, to), top);
    await expect.poll(async () => (await topLine(pane)) ?? first).not.toBe(first);
    return topLine(pane);
  };
  const tops = [await scroll(app.editor("payload"), 1500), await scroll(app.listing, 4000)];
  const stays = async (shown: Playground) => {
    await expect(shown.tiling).toContainText("step 5");
    const name = (line?: string | null) => line?.replace(/\d/g, "").split(/[[=]/)[0];
    await expect.poll(() => topLine(shown.editor("payload"))).toBe(tops[0]);
    await expect.poll(async () => name(await topLine(shown.listing))).toBe(name(tops[1]));
    expect(
      await shown.listing.locator(".cm-scroller").evaluate((box) => box.scrollTop),
    ).toBeGreaterThan(3000);
    await expect(shown.listing.getByLabel("Find")).toHaveValue("insert_slice");
    await shown.followed.click();
    await expect(shown.page.getByLabel("Search the ops")).toHaveValue("layer2");
  };
  await app.replace("script", "[0, 4]", "[0, 5]");
  await stays(app);

  await page.keyboard.press("Escape");
  const other = new Playground(await context.newPage());
  await other.page.goto(await app.copied("Share"));
  await stays(other);

  await page.bringToFront();
  await app.followed.click();
  await page.keyboard.press("Enter");
  await other.page.goto(await app.copied("Share"));
  await expect(other.followed).toHaveText("%layer2 = linalg.matmul");
});
