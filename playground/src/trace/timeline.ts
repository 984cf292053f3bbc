/** The payload before and after each step of a run. */

import { applyPatch } from "diff";
import type { Answer, Step } from "../api/types";

export const INPUT = -1;

export interface Text {
  text: string;
  /** Runs of lines: the number of the input op that they came from, then their count. */
  origins: number[];
}

export interface Change {
  before: Text;
  after: Text;
}

export class Timeline {
  readonly steps: Step[];
  /** The position of the result, after the last step. */
  readonly end: number;
  private readonly input: Text;
  /** The steps in the order that they ended, which is the order of their diffs. */
  private readonly ended: Step[] = [];
  /** For each step, how many had ended when it began, and when it had ended itself. */
  private readonly spans: [number, number][] = [];

  constructor(
    private readonly answer: Answer,
    payload: string,
  ) {
    this.steps = answer.steps ?? [];
    this.end = this.steps.length;
    this.input = { text: answer.ir_before ?? payload, origins: answer.origins_before };
    const open: [Step, [number, number]][] = [];
    const closeTo = (depth: number) => {
      for (const [step, span] of open.splice(depth).reverse()) span[1] = this.ended.push(step);
    };
    for (const step of this.steps) {
      closeTo(step.depth);
      const span: [number, number] = [this.ended.length, 0];
      this.spans.push(span);
      open.push([step, span]);
    }
    closeTo(0);
  }

  /** As it is handed out. It has the lines of `ir_after`, below the definitions of its aliases. */
  get result(): Text | null {
    const { ir: text, origins_after } = this.answer;
    if (text === null) return null;
    const aliases = text.slice(0, text.search(/^[^#!]/m)).split("\n").length - 1;
    return { text, origins: [-1, aliases, ...origins_after] };
  }

  /** What the step at `position` did, with the steps inside it. At `end`, what the whole run did. */
  change(position: number): Change {
    if (position === INPUT) return { before: this.input, after: this.input };
    const span = this.spans[position];
    if (span) return { before: this.after(span[0]), after: this.after(span[1]) };
    const { ir, ir_after, ir_at_failure, origins_after: origins } = this.answer;
    const text = ir_after ?? ir_at_failure ?? ir;
    return { before: this.input, after: text === null ? this.after(this.end) : { text, origins } };
  }

  /** A long trace keeps the diffs of its later steps, and not their text. */
  private after(count: number): Text {
    const steps = this.ended.slice(0, count);
    const whole = steps.findLastIndex((step) => step.ir !== null);
    let text = steps[whole]?.ir ?? this.input.text;
    for (const { diff } of steps.slice(whole + 1)) text = (diff && applyPatch(text, diff)) || text;
    const last = steps.findLast(({ diff, origins }) => diff ?? origins);
    return { text, origins: last ? (last.origins ?? []) : this.input.origins };
  }
}
