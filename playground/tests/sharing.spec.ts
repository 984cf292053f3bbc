import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { deflateSync, inflateSync } from "node:zlib";
import { decodeLink } from "../src/state/links";
import { expect, Playground, test } from "./playground";

// Made by the first release. It must open in every later one: never change it.
const VERSION_1 =
  "#v1.eJx1U0Fu2zAQ_ApNwIADqLbrCkEqOEaAXnvIoT2JgkBLK5sITaokFVsV9IC-ope-oR_IT_qS7soOhCKuDpKwO5zZ2V12vHSyCjzpeC1bbWXJE75YsJ17-f3yE9ifH7_YKhamakwxpxd7qGbTU8ICGG_derU8xafqw2pzw95t3gRZJwxj0yW7Z1oZqXdzufVMGY8U7BqHbcJ_c1f4id1BaJwhkbeHhOmF4RH3hVM1muQTW2Mtk-Ck8ZV1h7k0bW5rYcaIkQcocw_fGjAFsAdf7KFsNMymztqQMKLoRrgDWVqj2_7mYpYc3rMR4INrCiwRyvlBhmLPbO27VPCxIYJnPTaFDQLoYoYSg90JVcYofvyXMzQG5k_GbteCU1LwDeZjVjl7QP6grKEDaRyxu2xgGs_W0snDWt3GQ_emQWmI2FTboTNXyyZI3nhldjmmzg6HmFffwbN0qC-7FB5d1xr8XPLojqRHWKtAl6-zCtLtgGbVCf7p8avgCTaWFxLHcPn__P7yQ_q5Mvm2DeApFi8_3vb4IE0Jz6oAjzwpImmoBBB8cU4kSJ0sBe8zxFInPV0BMsKTuz7Cy-D9cLrwgAjABWkfrTJU2OtG0GLtZT3AUKMigTRdLSMWZxnVgLjiCZOyCZbAwakCCbCzgBIavLeGJ6bRmpJQ82QV8WcFRxI5Agai8_fL0BPUSbmWdbA1bsxf_dY9Lg";

test("a link of version 1 opens with all that it holds", async ({ page, service }) => {
  const app = new Playground(page);
  const request = page.waitForRequest("**/v1/transform");
  await page.goto(service.url + VERSION_1);
  expect((await request).postDataJSON()).toMatchObject({
    payload: expect.stringContaining("// größe ≤ 24"),
    target: { CPU: { cache: { L1: { size_in_bytes: 4096 } } } },
    devices: [{ name: "/device:CPU:0" }],
    knobs: { rows: 8 },
    passes: ["cse"],
    entry_point: "schedule",
    shapes: { f: [[20, 4]] },
    check: "auto",
    strict: true,
  });
  await expect(app.tiling).toContainText("step 8 // last 4");
  await expect(app.chosenStep).toContainText("tile_using_for");
  await expect(page.getByRole("tab", { name: "Sweep", selected: true })).toBeVisible();
  await expect(page.getByLabel("laptop", { exact: true })).toBeChecked();
});

test("links that the first release's page made open whole", async ({ page, service }) => {
  const { links } = JSON.parse(readFileSync("tests/released/first.json", "utf8")) as {
    links: Record<"step" | "sweep", string>;
  };
  const app = new Playground(page);
  for (const [link, shows] of [
    [links.step, "%size = 48"],
    [links.sweep, "%m = 64"],
  ] as const) {
    await page.goto(service.url + link);
    await expect(app.step(shows)).toBeVisible();
    const made = JSON.parse(
      inflateSync(Buffer.from(link.slice(4), "base64url")).toString(),
    ) as Record<string, unknown>;
    expect(await decodeLink(new URL(await app.copied("Share")).hash)).toMatchObject(made);
  }
  await expect(page.locator("figcaption b")).toHaveText(["laptop", "server"]);
});

test("a new link brings back the draft and the step", async ({ app, page, context }) => {
  await app.replace("payload", '"tile" = 32', '"tile" = 48');
  await page.getByRole("option", { name: /dlti\.query %size = 48/ }).click();
  const link = await app.copied("Share");
  await app.replace("payload", '"tile" = 48', '"tile" = 8');
  await expect(page).not.toHaveURL(/#/);

  const other = new Playground(await context.newPage());
  await other.page.goto(link);
  await expect(other.chosenStep).toContainText("%size = 48");
});

test("a link that cannot be opened says why", async ({ app, page, service }) => {
  const huge = deflateSync(" ".repeat(33 << 20)).toString("base64url");
  for (const [fragment, words] of [
    [VERSION_1.slice(0, -20), "This link is damaged"],
    ["#v2.AAAA", "made by a newer release"],
    ["#v1", "This link is damaged"],
    [`#v1.${huge}`, "holds more than 32 MiB"],
  ] as const) {
    await page.goto(service.url + fragment);
    await expect(page.getByText(words)).toBeVisible();
  }
  await expect(app.listing).toContainText("step %c32");
});

test("a link opens as mail leaves it, and keeps the draft that it replaces", async ({
  app,
  page,
  service,
}) => {
  await app.replace("payload", '"tile" = 32', '"tile" = 48');
  await page.goto(`${service.url}${VERSION_1.replace("-", "%2D%0D%0A ")}).`);
  await expect(app.tiling).toContainText("step 8 // last 4");
  await app.choose("Draft: Tile as the hardware says (@matmul)");
  await expect(app.listing).toContainText("step %c48");
});

test("the curl command runs, and the shell leaves the text alone", async ({ app }) => {
  const text = "it's $HOME `id` $(id)";
  await app.replace("payload", '"CPU" =', `"${text}" = 1, "CPU" =`);
  const command = await app.copied("Copy as curl");
  const output = execFileSync("sh", { input: command, stdio: "pipe", encoding: "utf8" });
  expect((JSON.parse(output) as { ir: string }).ir).toContain(text);
});
