/** Why a step is right or wrong, and why it added a buffer or a barrier. */

import type { ComponentChildren } from "preact";
import type { Buffer, Finding, Location, Step } from "../api/types";
import { family } from "../state/selection";
import { TONES } from "../trace/legality";
import { Place, Prose } from "./Prose";
import { count } from "./words";

const MOST_BUFFERS = 100;
const REPAIRS = {
  barrier: { word: "barrier", effect: "waits for all threads of the block" },
  one_thread: { word: "thread 0", effect: "is left to one thread" },
  shared_memory: { word: "shared", effect: "is moved to workgroup memory" },
};

/** Those that bear on the followed op, or null if there are none. */
export function reasonsOf({ legality, buffers, mappings }: Step) {
  const isOwn = ({ location }: { location: Location | null }) =>
    family.value?.isAt(location) ?? true;
  const added = buffers.filter(isOwn).sort((a, b) => +(b.kind === "copy") - +(a.kind === "copy"));
  const repairs = mappings.flatMap((mapping) => mapping.repairs).filter(isOwn);
  if (!legality.length && !added.length && !repairs.length) return null;
  const arePressing = added.length > 0 || legality.some(({ outcome }) => outcome !== "proved");
  return { legality, added, repairs, arePressing };
}

type Props = NonNullable<ReturnType<typeof reasonsOf>> & { heading: ComponentChildren };

export function Reasons({ heading, legality, added, repairs }: Props) {
  return (
    <section class="pane aside why">
      <div class="bar">{heading}</div>
      <ul class="reasons" aria-label="Reasons" tabIndex={0}>
        {legality.map((finding) => (
          <Condition {...finding} />
        ))}
        {added.slice(0, MOST_BUFFERS).map((buffer) => (
          <Added {...buffer} />
        ))}
        {added.length > MOST_BUFFERS && (
          <li class="quiet">
            {count(added.length - MOST_BUFFERS, "more buffer")}: follow one op to see its own.
          </li>
        )}
        {repairs.map(({ kind, op, location }) => (
          <li>
            <Line tone="note" word={REPAIRS[kind].word} at={location}>
              <code>{op}</code> {REPAIRS[kind].effect}
            </Line>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Condition({ outcome, condition, count: ops, op, location, detail, way_out }: Finding) {
  return (
    <li>
      <Line tone={TONES[outcome]} word={outcome} at={location}>
        <Prose text={condition} />{" "}
        <span class="quiet">
          for {op}
          {ops > 1 && ` and ${count(ops - 1, "more op")}`}
        </span>
      </Line>
      {detail && (
        <Line tone="note" word={outcome === "refuted" ? "witness" : "detail"}>
          <Prose text={detail} />
        </Line>
      )}
      {way_out && (
        <Line tone="help" word="way out">
          <Prose text={way_out} />
        </Line>
      )}
    </li>
  );
}

/** A copy's allocation has the same cause, so only the copy spells it out. */
function Added({ kind, cause, in_loop, message, help, location, sites }: Buffer) {
  const isCopy = kind === "copy";
  return (
    <li>
      <Line tone={isCopy ? "warning" : "note"} word={kind} at={location}>
        <Prose text={message} />{" "}
        <span class="quiet">
          ({cause}
          {in_loop && ", in a loop"})
        </span>
      </Line>
      {isCopy &&
        sites.map((site) => (
          <Line tone={`site-${site.role}`} word={site.role} at={site.location}>
            <Prose text={site.message} />
          </Line>
        ))}
      {isCopy && help && (
        <Line tone="help" word="help">
          <Prose text={help} />
        </Line>
      )}
    </li>
  );
}

function Line(props: {
  tone: string;
  word: string;
  at?: Location | null;
  children: ComponentChildren;
}) {
  return (
    <div class={`problem ${props.tone}`}>
      <b>{props.word}</b>
      <span class="message">{props.children}</span>
      <Place at={props.at ?? null} />
    </div>
  );
}
