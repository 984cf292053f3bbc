// RUN: transformd opt -mlir-print-op-generic

func.func @stored_defaults(%i: i32, %f: f32) -> (i1) {
  %0 = arith.shli %i, %i : i32
  %1 = arith.shrui %0, %i exact : i32
  %2 = arith.cmpi uge, %1, %i : i32
  %3 = arith.truncf %f downward : f32 to f16
  %4 = math.isinf %f : f32
  %5 = ub.poison : i1
  return %2 : i1
}
