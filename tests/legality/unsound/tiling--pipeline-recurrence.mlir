// status: mismatch
// loop.pipeline issues the load of a[i] before the store that produces it.
!op = !transform.any_op
!loop = !transform.op<"scf.for">

func.func @f(%a: memref<14xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 13 : index
  %pad = arith.constant 0.0 : f32
  scf.for %i = %c0 to %n step %c1 {
    %v = vector.transfer_read %a[%i], %pad {in_bounds = [true]} : memref<14xf32>, vector<1xf32>
    %w = arith.addf %v, %v : vector<1xf32>
    %i1 = arith.addi %i, %c1 : index
    vector.transfer_write %w, %a[%i1] {in_bounds = [true]} : vector<1xf32>, memref<14xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %l = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !loop
    %p = transform.loop.pipeline %l {iteration_interval = 1, read_latency = 3} : (!loop) -> !op
    transform.yield
  }
}
