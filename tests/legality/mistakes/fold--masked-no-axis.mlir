// A masked multi_reduction over no axis is lowered: the accumulator still counts.
// status: ok
// right value: 1140
func.func @g(%x: vector<2x2xi32>, %y: vector<2x2xi32>, %n: index) -> i32 {
  %c1 = arith.constant 1 : index
  %k100 = arith.constant 100 : i32
  %m = vector.create_mask %c1, %n : vector<2x2xi1>
  %r = vector.mask %m { vector.multi_reduction <add>, %x, %y [] : vector<2x2xi32> to vector<2x2xi32> } : vector<2x2xi1> -> vector<2x2xi32>
  %on = vector.extract %r[0, 0] : i32 from vector<2x2xi32>
  %off = vector.extract %r[1, 1] : i32 from vector<2x2xi32>
  %h = arith.muli %on, %k100 : i32
  %s = arith.addi %h, %off : i32
  return %s : i32
}
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %x = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %y = arith.constant dense<[[10, 20], [30, 40]]> : vector<2x2xi32>
  %r = call @g(%x, %y, %c1) : (vector<2x2xi32>, vector<2x2xi32>, index) -> i32
  return %r : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_multi_reduction
    } : !transform.any_op
    transform.yield
  }
}
