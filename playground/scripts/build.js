// Writes the service's static folder. With --check, fails if the folder is not what it would write.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { Buffer } from "node:buffer";
import { basename, join } from "node:path";
import process from "node:process";
import { build } from "esbuild";
import { course } from "./course.js";
import { licences } from "./licences.js";

const folder = "../service/transformd/service/playground/static";
const swagger = "node_modules/swagger-ui-dist";
const notice = "/* Generated from playground/ by `make playground`. Licences: LICENSES.txt. */";

const bundle = await build({
  entryPoints: { playground: "src/main.tsx", docs: "src/pages/docs.ts" },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  legalComments: "none",
  banner: { js: notice, css: notice },
  outdir: folder,
  write: false,
  metafile: true,
});

const copied = [
  ...["playground.html", "docs.html", "icon.svg"].map((name) => `src/pages/${name}`),
  ...["swagger-ui-bundle.js", "swagger-ui-bundle.js.LICENSE.txt", "swagger-ui.css"].map(
    (name) => `${swagger}/${name}`,
  ),
];
const files = new Map([
  ...bundle.outputFiles.map((file) => [basename(file.path), file.contents]),
  ...copied.map((path) => [basename(path), readFileSync(path)]),
  ["course.json", `${JSON.stringify(course("../examples"), null, 1)}\n`],
  ["LICENSES.txt", licences([...Object.keys(bundle.metafile.inputs), ...copied])],
]);

if (process.argv.includes("--check")) {
  const present = readdirSync(folder);
  const isFresh = (name) =>
    files.has(name) &&
    present.includes(name) &&
    readFileSync(join(folder, name)).equals(Buffer.from(files.get(name)));
  const stale = [...new Set([...present, ...files.keys()])].filter((name) => !isFresh(name));
  if (stale.length) {
    process.stderr.write(`Stale: ${stale.join(", ")}. Run \`make playground\` and commit.\n`);
    process.exit(1);
  }
} else {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const [name, contents] of files) writeFileSync(join(folder, name), contents);
}
