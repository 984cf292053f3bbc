/** Proofs, passes, buffers, GPU mappings, code and times. */

import { expect, matmul, script, test, tile } from "./playground";
import { startService } from "./servers";

const VECTORIZE = "transform.structured.vectorize %matmul vector_sizes [8, 8, 8] : !op";

test("an unverified step shows its way out, in the page's own words", async ({ page, start }) => {
  const app = await start({ payload: matmul("?"), script: script(VECTORIZE) });
  await expect(app.verdict).toContainText(/^Not verified step 2, vectorize is right only if loop/);
  await expect(app.chosenStep).toContainText("unverified");
  await expect(app.reasons).toContainText("way out");
  await expect(app.problems.locator("code")).toContainText(["cf.assert"]);
  await expect(page.locator("main")).not.toContainText("`");

  await app.problems.getByRole("button", { name: "Sizes of arguments" }).click();
  await page.getByLabel("Sizes of arguments").fill('{"f": [[8, 8], [8, 8]]}');
  await expect(app.step("vectorize")).toContainText("proved");
  await expect(app.verdict).toContainText("for the sizes in Sizes of arguments");

  await page.getByLabel("Sizes of arguments").fill("");
  await app.tab("Payload");
  await app.replace("script", "8] :", "8] {transformd.trusted} :");
  await expect(app.step("vectorize")).toContainText("trusted");
  await expect(app.verdict).toContainText("Trusted");
  await expect(app.verdict).not.toHaveClass(/good/);
});

test("a pass is a step, and its copy shows the cause", async ({ start }) => {
  const payload = `func.func @f(%t: tensor<8xf32>, %x: f32, %i: index) -> (tensor<8xf32>, f32) {
  %new = tensor.insert %x into %t[%i] : tensor<8xf32>
  %old = tensor.extract %t[%i] : tensor<8xf32>
  return %new, %old : tensor<8xf32>, f32
}`;
  const app = await start({
    payload,
    passes: "one-shot-bufferize{bufferize-function-boundaries}",
    step: 0,
  });
  await expect(app.chosenStep).toContainText(/one-shot-bufferize.*pass.*1 copy/);
  await expect(app.reasons).toContainText(/copy.*conflict.*write.*payload:2.*read.*payload:3/);
  await expect(app.editor("payload").locator(".site-write")).toContainText("tensor.insert");
  await expect(app.editor("payload").locator(".site-read")).toContainText("tensor.extract");
});

test("a GPU mapping is drawn as blocks and threads", async ({ page, start }) => {
  const payload = `func.func @f(%m: memref<2x3x5xf32>, %x: f32) {
  scf.forall (%b) in (2) {
    scf.forall (%i, %j) in (3, 5) {
      memref.store %x, %m[%b, %i, %j] : memref<2x3x5xf32>
    } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  } {mapping = [#gpu.block<x>]}
  return
}`;
  const body = `%launch = transform.gpu.map_forall_to_blocks %matmul generate_gpu_launch : (!op) -> !op
    transform.gpu.map_nested_forall_to_threads %launch block_dims = [8, 4, 1] : (!op) -> !op`;
  const app = await start({
    payload,
    script: script(body).replace("linalg.matmul", "func.func"),
    step: 1,
  });
  const picture = page.getByRole("region", { name: "GPU mapping" });
  await expect(picture.locator("rect.busy")).toHaveCount(2);
  await app.step("map_nested").click();
  await expect(picture).toContainText(/block 8×4×1.*15 busy threads17 idle/);
  await expect(picture.locator("rect").nth(9)).toHaveText("thread (1, 1, 0): iteration (1, 1)");
  await expect(picture.locator("rect.idle")).toHaveCount(17);
});

test("a server that does not compile names the flag", async ({ app, page }) => {
  await app.tab("Assembly");
  await expect(page.getByText("transformd serve --mlir-opt")).toBeVisible();
});

test("with mlir-opt and --measure: its steps, assembly, times and a pinned script", async ({
  page,
  start,
}) => {
  const service = await startService({
    TRANSFORMD_MLIR_OPT: "mlir-opt-22",
    TRANSFORMD_MEASURE: "1",
  });
  try {
    const plain = { payload: matmul(16), script: script(tile("tile_sizes [4]", 1)) };
    const app = await start({ ...plain, passes: "scf-for-to-while" }, service.url);
    await expect(app.step("scf-for-to-while")).toContainText(/mlir-opt.*tested/);

    const body = `%m = transform.tune.knob<"m"> = 4 from options = [4, 8] -> !transform.param<i64>
      %t, %l = transform.structured.tile_using_for %matmul tile_sizes [%m] : (!op, !transform.param<i64>) -> (!op, !op)`;
    await start({ ...plain, script: script(body), view: "assembly" }, service.url);
    await expect(app.listing).toContainText(".globl");
    await app.button("LLVM IR").click();
    expect(await app.copied("Copy the code")).toContain("define ");

    await app.tab("Sweep");
    const best = page.getByRole("group", { name: "Best point" });
    await expect(best).toContainText(/^Bestm=[48] · [\d.]+ [nµm]s/, { timeout: 90_000 });
    await expect(page.locator(".point.best, .point.timed")).toHaveCount(2);
    const size = /m=(\d)/.exec((await best.textContent()) ?? "")?.[1];
    const pinned = await app.copied("Copy its pinned script");
    expect(pinned).toContain(`transform.param.constant ${size}`);
    expect(pinned).not.toContain("tune.knob");
  } finally {
    service.stop();
  }
});
