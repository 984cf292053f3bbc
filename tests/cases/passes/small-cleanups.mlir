// RUN: transformd opt --math-uplift-to-fma --reconcile-unrealized-casts --strip-debuginfo --mlir-print-debuginfo

func.func @fma(%a: f32 loc("a"), %b: f32, %c: f32) -> (f32, f32) {
  %p = arith.mulf %a, %b fastmath<contract, nnan> : f32 loc("product")
  %fused = arith.addf %c, %p fastmath<contract> : f32
  %apart = arith.addf %c, %p : f32
  return %fused, %apart : f32, f32
}

func.func @casts(%a: i32) -> (i32, i64) {
  %b = builtin.unrealized_conversion_cast %a : i32 to i64
  %c:2 = builtin.unrealized_conversion_cast %b : i64 to i1, i1
  %d = builtin.unrealized_conversion_cast %c#0, %c#1 : i1, i1 to i32
  return %d, %b : i32, i64
}
