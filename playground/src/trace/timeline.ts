/** The payload before and after each step of a run. */

import { applyPatch } from "diff";
import type { Answer, Step } from "../api/types";

export const INPUT = -1;

export interface Change {
  before: string;
  after: string;
}

export class Timeline {
  readonly steps: Step[];
  /** The position of the result, after the last step. */
  readonly end: number;
  private readonly input: string;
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
    this.input = answer.ir_before ?? payload;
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

  /** What the step at `position` did, with the steps inside it. At `end`, what the whole run did. */
  change(position: number): Change {
    if (position === INPUT) return { before: this.input, after: this.input };
    const span = this.spans[position];
    if (span) return { before: this.after(span[0]), after: this.after(span[1]) };
    const { ir, ir_after, ir_at_failure } = this.answer;
    return { before: this.input, after: ir_after ?? ir_at_failure ?? ir ?? this.after(this.end) };
  }

  /** A long trace keeps the diffs of its later steps, and not their text. */
  private after(count: number): string {
    const steps = this.ended.slice(0, count);
    const whole = steps.findLastIndex((step) => step.ir !== null);
    let text = steps[whole]?.ir ?? this.input;
    for (const { diff } of steps.slice(whole + 1)) text = (diff && applyPatch(text, diff)) || text;
    return text;
  }
}
