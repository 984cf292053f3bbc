/** The ops of the input, any of which the page can follow through a run. */

import type { InputOp, Location, Step } from "../api/types";

export interface ModelOp extends InputOp {
  /** Its place in the answer's `input_ops`. */
  number: number;
  /** Finds it again after an edit, and in a link. */
  key: string;
  /** Such as `%12 = linalg.matmul`. */
  title: string;
  /** The function that it is in. */
  scope: string;
}

export function modelOps(inputs: InputOp[]): ModelOp[] {
  const counts = new Map<string, number>();
  const ops: ModelOp[] = [];
  for (const [number, op] of inputs.entries()) {
    const { name, label, parent } = op;
    const outer = ops[parent ?? -1];
    const scope = (outer?.is_scope ? outer.label : outer?.scope) ?? "";
    const title = label?.startsWith("%") ? `${label} = ${name}` : `${name} ${label ?? ""}`.trim();
    const described = `${scope} ${title}`.trim();
    const earlier = counts.get(described) ?? 0;
    counts.set(described, earlier + 1);
    ops.push({ ...op, number, title, scope, key: earlier ? `${described} ${earlier}` : described });
  }
  return ops;
}

export function matching(ops: ModelOp[], search: string): ModelOp[] {
  const words = search.toLowerCase().split(/\s+/);
  return ops.filter(({ title, types, scope }) => {
    const text = `${title} ${types} ${scope}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** An op, with those inside it. */
export class Family {
  private readonly numbers = new Set<number | null | undefined>();
  private readonly places = new Set<string>();

  constructor(ops: ModelOp[], head: ModelOp) {
    for (const op of ops.slice(head.number)) {
      if (op !== head && !this.numbers.has(op.parent)) break;
      this.numbers.add(op.number);
      this.places.add(JSON.stringify(op.location));
    }
  }

  has(number: number | null | undefined): boolean {
    return this.numbers.has(number);
  }

  isAt(location: Location | null): boolean {
    return this.places.has(JSON.stringify(location));
  }

  /** Whether a step changed it, or had a handle to it. */
  isTouchedBy({ changes, operands, results }: Step): boolean {
    return [...changes, ...[...operands, ...results].flatMap(({ targets }) => targets)].some(
      ({ input_op }) => this.has(input_op),
    );
  }
}
