/** The page's names for the service's schemas. scripts/schema.js generates those. */

import type { KnobValue } from "./knobs";
import type { components } from "./schema";

type Schemas = components["schemas"];

export type Buffer = Schemas["Buffer"];
export type Check = Schemas["Check"];
export type Compiled = Schemas["CompileResponse"];
export type Diagnostic = Schemas["Diagnostic"];
export type Finding = Schemas["Finding"];
export type Handle = Schemas["HandleState"];
export type InputOp = Schemas["InputOp"];
export type Launch = Schemas["GpuMapping"];
export type Location = Schemas["Location"];
export type Measured = Schemas["MeasureResponse"];
export type Measurement = Schemas["Measurement"];
export type Op = Schemas["OpSupport"];
export type Step = Schemas["Step"];
export type TiledLoop = Schemas["TiledLoop"];
export type Tiling = Schemas["Tiling"];
export type Version = Schemas["Version"];

export type CompileRequest = Schemas["CompileRequest"];
export type MeasureRequest = Schemas["MeasureRequest"];
export type SweepRequest = Schemas["SweepRequest"];
export type TransformRequest = Schemas["TransformRequest"];

// The client keeps a knob's digits where a double would round them.
type With<Schema, Fields> = Omit<Schema, keyof Fields> & Fields;
export type Knob = With<
  Schemas["Knob"],
  { options: KnobValue[] | null; selected: KnobValue | null }
>;
export type Answer = With<Schemas["TransformResponse"], { knobs: Knob[] }>;
export type Point = With<Schemas["Point"], { knobs: Record<string, KnobValue> }>;
