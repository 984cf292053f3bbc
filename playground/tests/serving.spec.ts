import { expect, Playground, script, test } from "./playground";
import { startProxy, startService } from "./servers";

test.use({ hasFailingRequests: true });

test("a server that is down or busy is said so, and tried again", async ({ app, page }) => {
  await page.route("**/v1/transform", (route) => route.abort());
  await app.replace("payload", '"tile" = 32', '"tile" = 16');
  await expect(app.verdict).toContainText("The server cannot be reached");

  await page.route("**/v1/transform", (route) => route.fulfill({ status: 503, json: {} }));
  await expect(app.verdict).toContainText("The server is busy");

  await page.unrouteAll();
  await expect(app.listing).toContainText("step %c16");
});

test("behind a prefix, with a token and a limit", async ({ page }) => {
  const service = await startService({ TRANSFORMD_TOKEN: "sesame", TRANSFORMD_BODY_MIB: "1" });
  const proxy = await startProxy(service.url, "/tools/mlir/");
  const app = new Playground(page);
  try {
    await page.goto(proxy.url);
    for (const [token, words] of [
      ["wrong", "It did not accept that one"],
      ["sesame", "Same numbers"],
    ] as const) {
      await page.getByLabel("Token").fill(token);
      await page.keyboard.press("Enter");
      await expect(app.verdict).toContainText(words);
    }
    const command = await app.copied("Copy as curl");
    expect(command).toContain(`${proxy.url}v1/transform`);
    expect(command).toContain("Bearer $TRANSFORMD_TOKEN");

    await app.open("script", script(`// ${"x".repeat(1 << 20)}`));
    await expect(app.verdict).toContainText("Past a limit");
    await expect(app.verdict).toContainText("1 MiB of request body");

    await page.goto(`${proxy.url}docs`);
    await app.button("Authorize").click();
    await page.getByLabel("auth-bearer-value").fill("sesame");
    await app.button("Apply credentials").click();
    await app.button("Close").last().click();
    await page.locator("[data-path='/v1/version']").click();
    await app.button("Try it out").click();
    await app.button("Execute").click();
    await expect(page.locator(".live-responses-table")).toContainText("builtin");
  } finally {
    proxy.stop();
    service.stop();
  }
});
