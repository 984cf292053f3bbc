/** What the page reads from MLIR text. These need no browser. */

import { expect, test } from "@playwright/test";
import { holdsScript, knobNames } from "../src/state/mlir-text";

test("knobs are found in either form, and not in comments", () => {
  const text = String.raw`
    %a = transform.tune.knob<"a//b"> options = ["x"] -> !p // transform.tune.knob<"gone">
    %b = "transform.tune.knob"() <{name = "\E2\89\A4\n\\", options = [1]}> : () -> !p
    transform.tune.alternatives<"c"> {`;
  expect(knobNames(text)).toEqual(["a//b", "≤\n\\", "c"]);
});

test("an entry point is found wherever it stands on its line", () => {
  const texts = [
    "module { transform.named_sequence public @__transform_main(",
    '"transform.named_sequence"() <{sym_name = "__transform_main"}>',
    "// transform.named_sequence @__transform_main(",
    "transform.include @__transform_main failures(propagate)",
  ];
  expect(texts.map(holdsScript)).toEqual([true, true, false, false]);
});
