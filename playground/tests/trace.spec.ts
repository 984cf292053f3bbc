/** What the page works out from a trace. These need no browser. */

import { expect, test } from "@playwright/test";
import type { Answer } from "../src/api/types";
import { diffRows, rowsOf, withGaps } from "../src/trace/rows";
import { Timeline } from "../src/trace/timeline";

const plain = (text: string) => ({ text, origins: [] });

test("the rows of a diff give back both texts", () => {
  let seed = 1;
  const random = (below: number) => (seed = (seed * 48271) % 2147483647) % below;
  const lines = () => Array.from({ length: random(12) }, () => `line ${random(8)}`);
  for (let round = 0; round < 100; round++) {
    const [before, after] = [lines(), lines()];
    const rows = diffRows(plain(before.join("\n")), plain(after.join("\n")));
    const side = (key: "before" | "after") =>
      rows.filter((row) => row[key]).map((row) => [row[key], row.text]);
    const numbered = (texts: string[]) => texts.map((text, at) => [at + 1, text]);
    expect([side("before"), side("after")]).toEqual([numbered(before), numbered(after)]);
  }
});

test("a gap hides neither a change nor a row that matters", () => {
  const text = Array.from({ length: 100 }, (_, at) => `line ${at + 1}\n`).join("");
  const rows = withGaps(
    diffRows(plain(text), plain(text.replace("line 1\n", ""))),
    (row) => row.before === 60,
  );
  const gaps = rows.filter(({ kind }) => kind === "gap").map((row) => row.text);
  expect(gaps).toEqual(["// 42 lines unchanged", "// 32 lines unchanged"]);
});

test("an op's rows keep what is fused into it, and the lines that open what is around it", () => {
  const text = "func {\n  a\n  loop {\n    fused\n    own\n  }\n  b\n}";
  const both = { text, origins: [0, 1, 1, 1, 2, 1, 3, 1, 2, 2, 4, 1, 0, 1] };
  const of = (op: number) =>
    rowsOf(diffRows(both, both), ({ origin }) => origin === op).map((row) => row.text.trim());
  const [one, two, four] = ["1 line", "2 lines", "4 lines"].map((n) => `// ${n} of other ops`);
  expect(of(2)).toEqual(["func {", one, "loop {", "fused", "own", "}", two]);
  expect(of(3)).toEqual(["func {", one, "loop {", "fused", four]);
});

test("steps whose text the trace left out are rebuilt from their diffs", () => {
  const hunks = ["@@ -1,0 +2,1 @@\n+new\n", "@@ -1,1 +0,0 @@\n-a\n@@ -3,1 +2,1 @@\n-b\n+c\n"];
  const steps = hunks.map((hunk) => ({
    depth: 0,
    ir: null,
    diff: `--- before\n+++ after\n${hunk}`,
  }));
  const timeline = new Timeline(
    { ir_before: "a\nb\n", origins_before: [], steps } as unknown as Answer,
    "",
  );
  expect(timeline.change(1)).toEqual({ before: plain("a\nnew\nb\n"), after: plain("new\nc\n") });
});
