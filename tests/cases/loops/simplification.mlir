// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

// The step divides the range.
!op = !transform.any_op
func.func @f(%n: index, %s: index, %m: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %r = scf.for %i = %c0 to %c16 step %c4 iter_args(%a = %c0) -> index {
    %k = affine.min affine_map<(d0) -> (4, 16 - d0)>(%i)
    %b = arith.addi %a, %k : index
    scf.yield %b : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %t {
      transform.apply_patterns.scf.for_loop_canonicalization
    } : !op
    transform.yield
  }
}

// -----

// The last step is partial.
!op = !transform.any_op
func.func @f(%n: index, %s: index, %m: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c18 = arith.constant 18 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %r = scf.for %i = %c0 to %c18 step %c4 iter_args(%a = %c0) -> index {
    %k = affine.min affine_map<(d0) -> (4, 18 - d0)>(%i)
    %b = arith.addi %a, %k : index
    scf.yield %b : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %t {
      transform.apply_patterns.scf.for_loop_canonicalization
    } : !op
    transform.yield
  }
}

// -----

// The loop keeps the size of what it carries.
!op = !transform.any_op
func.func @f(%t: tensor<?xf32>, %u: tensor<1xf32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %l = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<?xf32> {
    %b = tensor.insert_slice %u into %a[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    scf.yield %b : tensor<?xf32>
  }
  %r = tensor.dim %l, %c0 : tensor<?xf32>
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %t {
      transform.apply_patterns.scf.for_loop_canonicalization
    } : !op
    transform.yield
  }
}
