import { defineConfig } from "@playwright/test";
import { existsSync } from "node:fs";

// The shell opens a page much sooner.
const DEBIAN = ["/usr/bin/chromium-headless-shell", "/usr/bin/chromium"];

export default defineConfig({
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    contextOptions: { reducedMotion: "reduce" },
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? DEBIAN.find(existsSync),
      args: ["--disable-gpu"],
    },
  },
});
