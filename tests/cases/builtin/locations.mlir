// RUN: transformd opt -mlir-print-debuginfo
#source = loc("model.py":1:2)
#shift = affine_map<(i) -> (i + 1)>
module {
  func.func @f(%a: i32 loc("input"), %b: i32 loc(callsite(#source at "main.py":9:1))) -> i32 {
    %0 = arith.addi %a, %b : i32 loc(callsite("add"("ops.py":3:4) at #source))
    "x.ranges"() {at = loc("attr.py":1:1)} : () -> () loc(fused<"why">[#source, "r":1:2 to 3:4, "r":1:2 to :9, "r":5, unknown])
    "x.blocks"() ({
    ^bb0(%x: i32 loc(#later)):
      "x.single"() : () -> () loc(fused[#source, #source])
    ^bb1:
      "x.flat"() : () -> () loc(fused[fused[#source, "z"], "n"(unknown)])
    }) {shift = #shift} : () -> () loc(unknown)
    "x.empty"() : () -> () loc(fused<#shift>[])
    return %0 : i32 loc(#source)
  } loc(#later)
} loc("whole")
#later = loc("later.py":7:8)
