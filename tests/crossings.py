"""Payloads and scripts for the tests of runs across two engines."""

TWO_FUNCTIONS = """
func.func @sum(%m: memref<8xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  %r = scf.for %i = %c0 to %c8 step %c1 iter_args(%s = %zero) -> f32 {
    %x = memref.load %m[%i] : memref<8xf32>
    %t = arith.addf %s, %x : f32
    scf.yield %t : f32
  }
  return %r : f32
}
func.func @clear(%m: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %c8 step %c1 {
    memref.store %zero, %m[%i] : memref<8xf32>
  }
  return
}
"""


# mlir-opt's fusion overlooks the write through the view, and gives 3 for 31.
FUSED_WRONGLY = """
func.func private @elsewhere()
func.func @main() -> i32 {
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %k30 = arith.constant 30 : i32
  %m = memref.alloc() : memref<8xi32>
  %o = memref.alloc() : memref<8xi32>
  // NEARBY
  affine.for %i = 0 to 8 {
    affine.store %k2, %m[%i] : memref<8xi32>
  }
  %v = memref.subview %m[2] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 2>>
  affine.for %i = 0 to 4 {
    affine.store %k30, %v[%i] : memref<4xi32, strided<[1], offset: 2>>
  }
  affine.for %i = 0 to 8 {
    %x = affine.load %m[%i] : memref<8xi32>
    %y = arith.addi %x, %k1 : i32
    affine.store %y, %o[%i] : memref<8xi32>
  }
  %r = affine.load %o[3] : memref<8xi32>
  return %r : i32
}
"""


TOSA = """
func.func @add(%a: tensor<16x32xf32>, %b: tensor<16x32xf32>) -> tensor<16x32xf32> {
  %0 = tosa.add %a, %b : (tensor<16x32xf32>, tensor<16x32xf32>) -> tensor<16x32xf32>
  %unused = tosa.abs %a : (tensor<16x32xf32>) -> tensor<16x32xf32>
  return %0 : tensor<16x32xf32>
}
"""


TO_LLVM = ["convert-scf-to-cf", "convert-to-llvm", "canonicalize", "reconcile-unrealized-casts"]


ONE = "(!op) -> !op"


FUNCTIONS = f'%f = transform.structured.match ops{{["func.func"]}} in %root : {ONE}'


KEEPING_HANDLES = """transform.apply_patterns to %f {
  transform.apply_patterns.x86vector.sink_vector_producer_ops } : !op"""


def script(*lines, after=""):
    """The first of `lines` is line 3."""
    head = "!op = !transform.any_op\ntransform.named_sequence @__transform_main(%root: !op) {"
    return "\n".join([head, *lines, "transform.yield }", after])


def applying(name, source="%f", result="%g", attributes=""):
    return f'{result} = transform.apply_registered_pass "{name}" to {source} {attributes} : {ONE}'


def matching(name, result, source="%root"):
    return f'{result} = transform.structured.match ops{{["{name}"]}} in {source} : {ONE}'


def said(report):
    return [(d.severity, d.location.position.line, d.message) for d in report.diagnostics]


def outcomes(report):
    return [(each.step, each.outcome) for each in report.legality]


SUNK = """func.func @f(%a: vector<8xf32>, %m: memref<64xf32>) -> vector<8xf32> {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %x = vector.load %m[%c0] : memref<64xf32>, vector<8xf32> loc(unknown)
  %y = vector.load %m[%c8] : memref<64xf32>, vector<8xf32> loc(unknown)
  %p = vector.fma %y, %a, %a : vector<8xf32>
  %q = vector.fma %x, %p, %p : vector<8xf32>
  return %q : vector<8xf32>
}"""
