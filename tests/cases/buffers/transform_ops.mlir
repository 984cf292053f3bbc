// RUN: transformd opt --transform-interpreter --check=off
func.func @reshapes(%m: memref<?xf32>, %s: memref<3xi32>, %i: index) -> f32 {
  %0 = memref.reshape %m(%s) : (memref<?xf32>, memref<3xi32>) -> memref<?x4x?xf32>
  %1 = memref.load %0[%i, %i, %i] : memref<?x4x?xf32>
  return %1 : f32
}

func.func @rotates(%in: memref<4x2xf32>, %lb: index, %ub: index, %step: index) {
  %0 = memref.alloc() {rotated} : memref<4x2xf32>
  scf.for %i = %lb to %ub step %step {
    memref.copy %in, %0 : memref<4x2xf32> to memref<4x2xf32>
    %part = memref.subview %0[0, 1] [4, 1] [1, 1] : memref<4x2xf32> to memref<4xf32, strided<[2], offset: 1>>
    "some.use"(%part) : (memref<4xf32, strided<[2], offset: 1>>) -> ()
  }
  return
}

func.func @grows(%lb: index, %ub: index, %step: index, %t: tensor<?xf32>, %f: f32) {
  scf.for %i = %lb to %ub step %step {
    %0 = memref.alloca(%i) {grown} : memref<?xf32>
    memref.store %f, %0[%lb] : memref<?xf32>
    %1 = "some.view"(%0) : (memref<?xf32>) -> memref<?xf32>
    scf.for %j = %lb to %ub step %step {
      %sum = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %j)
      %left = affine.apply affine_map<(d0)[s0] -> (s0 - d0)>(%i)[%ub]
      %p = tensor.pad %t low[%sum] high[%left] {
      ^bb0(%at: index):
        tensor.yield %f : f32
      } : tensor<?xf32> to tensor<?xf32>
      "some.use"(%p) : (tensor<?xf32>) -> ()
    }
  }
  return
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %first = transform.structured.match attributes {sym_name = "reshapes"} in %root : (!op) -> !op
    transform.apply_patterns to %first {
      transform.apply_patterns.memref.expand_ops
      transform.apply_patterns.memref.extract_address_computations
    } : !op
    %heap = transform.structured.match attributes {rotated} in %root : (!op) -> !transform.op<"memref.alloc">
    %three = transform.memref.multibuffer %heap {factor = 3} : (!transform.op<"memref.alloc">) -> !op
    %stack = transform.structured.match attributes {grown} in %root : (!op) -> !op
    %view = transform.memref.make_loop_independent %stack {num_loops = 1} : (!op) -> !op
    %pad = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    %slice = transform.tensor.make_loop_independent %pad {num_loops = 2} : (!op) -> !op
    transform.yield
  }
}
