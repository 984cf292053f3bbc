import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence and notice of each package that one of `paths` is in. */
export function licences(paths) {
  const packages = paths.flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  return [...new Set(packages)].sort().map(section).join("\n\n");
}

function section(folder) {
  const read = (file) => readFileSync(join(folder, file), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (!files.length) throw new Error(`${name} has no licence file`);
  return `==== ${name} ${version} (${license}) ====\n\n${files.sort().map(read).join("\n\n")}\n`;
}
