/** The parts of the service's answers that the page reads. service/schemas.py defines them. */

export type Status = "ok" | "invalid" | "failed" | "mismatch" | "unsupported" | "limit";
export type KnobValue = boolean | number | string;

export interface Location {
  file: string;
  line: number;
  column: number;
}

export interface Diagnostic {
  severity: "error" | "warning" | "remark" | "note";
  message: string;
  location: Location | null;
  written_at?: Location | null;
  notes: Diagnostic[];
  help: string | null;
  code?: string;
}

export interface Check {
  verdict: "same" | "different" | "not_checked";
  reason: string | null;
  function: string | null;
  wrong_elements: number | null;
  total_elements: number | null;
  example: { output: string; index: number[]; before: string; after: string } | null;
  first_bad_step: { name: string; location: Location | null } | null;
}

export interface Handle {
  name: string;
  kind: "op" | "value" | "param";
  count: number;
  targets: { text: string; line: number | null; origin: Location | null }[];
  is_invalidated: boolean;
}

export interface Step {
  name: string;
  location: Location | null;
  depth: number;
  outcome: "ok" | "silenceable_failure" | "definite_failure";
  message: string | null;
  consumed: string[];
  operands: Handle[];
  results: Handle[];
  diff: string | null;
  ir: string | null;
}

export interface Query {
  keys: string[];
  location: Location | null;
  source: "target" | "payload" | "devices" | "none";
  value: string | null;
}

export interface Knob {
  name: string;
  options: KnobValue[] | null;
  selected: KnobValue | null;
}

export interface Tiling {
  op: string;
  location: Location | null;
  step: number;
  step_location: Location | null;
  iterators: string[];
  extents: (number | null)[];
  is_static: boolean[];
  sizes: (number | null)[];
  loops: { op: string; dimension: number }[];
  tile_bytes: number | null;
  fits: string | null;
  caches: Record<string, number>;
}

export interface Answer {
  status: Status;
  ir: string | null;
  output: string;
  engine: "builtin" | "mlir-opt";
  diagnostics: Diagnostic[];
  hints: Diagnostic[];
  check: Check;
  queries: Query[];
  knobs: Knob[];
  tilings: Tiling[] | null;
  steps: Step[] | null;
  ir_before: string | null;
  ir_after: string | null;
  ir_at_failure: string | null;
  trace_omits: string[];
}

export interface Point {
  index: number;
  total: number;
  knobs: Record<string, KnobValue>;
  target: string | null;
  status: Status;
  check: Check;
  tilings: Tiling[];
  diagnostics: Diagnostic[];
}

export interface Op {
  name: string;
  summary: string;
  usage: string | null;
  constraints: string[];
  consumes: string[];
  engine: "builtin" | "mlir-opt" | null;
}
