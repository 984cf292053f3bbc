import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

/** The lessons that examples/course.json lists, and the sample targets, as the page loads them. */
export function course(folder) {
  const read = (...path) => readFileSync(join(folder, ...path), "utf8");
  const samples = (kind) =>
    Object.fromEntries(
      readdirSync(join(folder, kind))
        .sort()
        .map((file) => [basename(file, ".json"), read(kind, file)]),
    );
  const lessons = JSON.parse(read("course.json")).map(({ file, draft, ...lesson }) => ({
    id: basename(file, ".mlir"),
    ...lesson,
    draft: { ...split(read(file)), ...draft },
  }));
  return { lessons, targets: samples("targets") };
}

/** An example is one file, so that it runs from a shell. The page has an editor for each half. */
function split(text) {
  const take = (pattern) => {
    const found = text.match(pattern)?.join("") ?? "";
    text = text.replace(pattern, "");
    return found;
  };
  const comment = take(/^(\/\/.*\n)+/g).replace(/(\/\/\n)?(\/\/ {3}.*\n)+/g, ""); // less its commands
  const aliases = take(/^!\w+ = !transform\..*\n/gm);
  const sequences = take(/^\n? {2}transform\.named_sequence [^]*?^ {2}\}\n/gm).replace(
    /^ {2}/gm,
    "",
  );
  take(/^module attributes \{transform\.with_named_sequence\} \{\n\}\n/gm);
  take(/transform\.with_named_sequence, /g);
  const flowed = comment.replace(/\n\/\/ (?=\S)/g, " "); // the editor wraps it
  return { payload: `${text.trim()}\n`, script: `${flowed}${aliases}\n${sequences.trim()}\n` };
}
