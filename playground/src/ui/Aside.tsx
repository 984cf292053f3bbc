/** Beside the steps: the chosen step's picture, or its reasons. */

import { useState } from "preact/hooks";
import { shown } from "../state/runs";
import { family, step } from "../state/selection";
import { loads, moves } from "../state/store";
import { Launches } from "./Launches";
import { Reasons, reasonsOf } from "./Reasons";
import { Tabs } from "./Tabs";
import { Tilings } from "./Tilings";

type Side = "picture" | "why";

export function Aside() {
  // What the user turned to stays through edits, until they look elsewhere.
  const move = `${loads.value} ${moves.value}`;
  const [chosen, setChosen] = useState<{ move: string; side: Side }>();
  const all = shown.value?.answer.tilings ?? [];
  const tilings = all.filter(({ input_op }) => family.value?.has(input_op) ?? true);
  const launches = step.value?.mappings.filter(({ loops }) => loops.length) ?? [];
  const reasons = step.value && reasonsOf(step.value);
  const title = launches[0] ? { blocks: "Blocks", threads: "Threads" }[launches[0].over] : "Tiles";
  const tabs = [
    ...(launches.length || tilings.length ? [{ id: "picture" as Side, title }] : []),
    ...(reasons ? [{ id: "why" as Side, title: "Why" }] : []),
  ];
  const wanted = chosen?.move === move ? chosen.side : reasons?.arePressing ? "why" : "picture";
  const side = (tabs.find(({ id }) => id === wanted) ?? tabs[0])?.id;
  if (!side) return null;
  const heading = (
    <Tabs
      label="About the step"
      tabs={tabs}
      current={side}
      onChoose={(side) => setChosen({ move, side })}
    />
  );
  return reasons && side === "why" ? (
    <Reasons heading={heading} {...reasons} />
  ) : launches.length ? (
    <Launches key={move} heading={heading} launches={launches} />
  ) : (
    <Tilings key={move} heading={heading} tilings={tilings} />
  );
}
