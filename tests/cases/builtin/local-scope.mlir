// RUN: transformd opt -mlir-print-debuginfo -mlir-print-local-scope
#id = distinct[4]<affine_set<(i) : (i >= 0)>>
module {
  "x.op"() {a = #id, b = distinct[1]<>, c = #id} : () -> () loc(callsite("f" at "g.py":1:2))
} loc(unknown)
