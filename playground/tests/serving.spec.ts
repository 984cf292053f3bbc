import { expect, linkTo, matmul, Playground, script, test } from "./playground";
import { startNginx, startProxy, startService } from "./servers";

test.use({ hasFailingRequests: true });

test("a server that is down or busy is said so, and tried again", async ({ app, page }) => {
  await page.route("**/v1/transform", (route) => route.abort());
  await app.replace("payload", '"tile" = 32', '"tile" = 16');
  await expect(app.verdict).toContainText("The server cannot be reached");
  await app.tab("Target");
  await expect(page.getByRole("list", { name: "Queries" })).toContainText("from an earlier run");

  await page.route("**/v1/transform", (route) => route.fulfill({ status: 503, json: {} }));
  await expect(app.verdict).toContainText("The server is busy");

  await page.unrouteAll();
  await expect(app.listing).toContainText("step %c16");
  await expect(page.getByRole("list", { name: "Queries" })).toHaveText(/^CPU › tile = 16/);
});

test("a sweep goes on when the server returns, and asks for a token", async ({ app, page }) => {
  await page.route("**/v1/sweep", (route) => route.abort());
  await app.tab("Sweep");
  await expect(page.getByRole("alert")).toContainText("The server cannot be reached");

  await page.route("**/v1/sweep", (route) =>
    route.request().headers().authorization ? route.continue() : route.fulfill({ status: 401 }),
  );
  await page.getByRole("alert").getByLabel("Token").fill("sesame");
  await page.keyboard.press("Enter");
  await expect(page.locator(".point")).toHaveCount(1);
});

test.describe(() => {
  test.use({ ignoreHTTPSErrors: true });

  test("behind nginx with TLS, a sweep's points show before it ends", async ({ page, service }) => {
    const nginx = await startNginx(service.url);
    const app = new Playground(page);
    // The second point never ends, so the first can come only if nothing holds it back.
    const endless = `transform.tune.alternatives<"way"> selected_region = 0 {
      transform.yield
    }, {
      %many = transform.merge_handles ${Array<string>(100).fill("%matmul").join(", ")} : !op
      ${"transform.foreach %many : !op { ^bb0(%NAME: !op):".repeat(4).replaceAll("NAME", (_, at: number) => `each${at}`)}
      transform.apply_cse to %root : !op
      ${"}".repeat(4)}
    }`;
    const payload = Array.from({ length: 40 }, (_, n) => matmul(8, `f${n}`)).join("");
    try {
      await page.goto(nginx.url + linkTo({ payload, script: script(endless), view: "sweep" }));
      await expect(page.locator(".point")).toHaveCount(1);
      await page.getByRole("tabpanel").getByRole("button", { name: "Stop" }).click();
      await expect(page.getByRole("alert")).toContainText("Stopped");
      expect(await app.copied("Share")).toMatch(/^https:.*#v1\./);
    } finally {
      nginx.stop();
    }
  });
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
    await expect(page.locator(".curl-command")).toContainText("Bearer YOUR_TOKEN");
    await expect(page.locator("body")).not.toContainText("sesame");
  } finally {
    proxy.stop();
    service.stop();
  }
});
