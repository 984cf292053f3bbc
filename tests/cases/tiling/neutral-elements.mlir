// RUN: transformd opt -transform-interpreter -split-input-file

// Partial results start from the neutral element of the combiner.
!op = !transform.any_op
func.func @addi(%a: tensor<8xi8>, %c: tensor<i8>) -> tensor<i8> {
  %0 = linalg.reduce ins(%a : tensor<8xi8>) outs(%c : tensor<i8>) dimensions = [0] {root}
    (%x: i8, %y: i8) {
      %z = arith.addi %x, %y : i8
      linalg.yield %z : i8
    }
  return %0 : tensor<i8>
}
func.func @muli(%a: tensor<8xi8>, %c: tensor<i8>) -> tensor<i8> {
  %0 = linalg.reduce ins(%a : tensor<8xi8>) outs(%c : tensor<i8>) dimensions = [0] {root}
    (%x: i8, %y: i8) {
      %z = arith.muli %x, %y : i8
      linalg.yield %z : i8
    }
  return %0 : tensor<i8>
}
func.func @andi(%a: tensor<8xi8>, %c: tensor<i8>) -> tensor<i8> {
  %0 = linalg.reduce ins(%a : tensor<8xi8>) outs(%c : tensor<i8>) dimensions = [0] {root}
    (%x: i8, %y: i8) {
      %z = arith.andi %x, %y : i8
      linalg.yield %z : i8
    }
  return %0 : tensor<i8>
}
func.func @ori(%a: tensor<8xi8>, %c: tensor<i8>) -> tensor<i8> {
  %0 = linalg.reduce ins(%a : tensor<8xi8>) outs(%c : tensor<i8>) dimensions = [0] {root}
    (%x: i8, %y: i8) {
      %z = arith.ori %x, %y : i8
      linalg.yield %z : i8
    }
  return %0 : tensor<i8>
}
func.func @xori(%a: tensor<8xi8>, %c: tensor<i8>) -> tensor<i8> {
  %0 = linalg.reduce ins(%a : tensor<8xi8>) outs(%c : tensor<i8>) dimensions = [0] {root}
    (%x: i8, %y: i8) {
      %z = arith.xori %x, %y : i8
      linalg.yield %z : i8
    }
  return %0 : tensor<i8>
}
func.func @maxsi(%a: tensor<8xi8>, %c: tensor<i8>) -> tensor<i8> {
  %0 = linalg.reduce ins(%a : tensor<8xi8>) outs(%c : tensor<i8>) dimensions = [0] {root}
    (%x: i8, %y: i8) {
      %z = arith.maxsi %x, %y : i8
      linalg.yield %z : i8
    }
  return %0 : tensor<i8>
}
func.func @minsi(%a: tensor<8xi8>, %c: tensor<i8>) -> tensor<i8> {
  %0 = linalg.reduce ins(%a : tensor<8xi8>) outs(%c : tensor<i8>) dimensions = [0] {root}
    (%x: i8, %y: i8) {
      %z = arith.minsi %x, %y : i8
      linalg.yield %z : i8
    }
  return %0 : tensor<i8>
}
func.func @maxui(%a: tensor<8xi8>, %c: tensor<i8>) -> tensor<i8> {
  %0 = linalg.reduce ins(%a : tensor<8xi8>) outs(%c : tensor<i8>) dimensions = [0] {root}
    (%x: i8, %y: i8) {
      %z = arith.maxui %x, %y : i8
      linalg.yield %z : i8
    }
  return %0 : tensor<i8>
}
func.func @minui(%a: tensor<8xi8>, %c: tensor<i8>) -> tensor<i8> {
  %0 = linalg.reduce ins(%a : tensor<8xi8>) outs(%c : tensor<i8>) dimensions = [0] {root}
    (%x: i8, %y: i8) {
      %z = arith.minui %x, %y : i8
      linalg.yield %z : i8
    }
  return %0 : tensor<i8>
}
func.func @addf(%a: tensor<8xf32>, %c: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce ins(%a : tensor<8xf32>) outs(%c : tensor<f32>) dimensions = [0] {root}
    (%x: f32, %y: f32) {
      %z = arith.addf %x, %y : f32
      linalg.yield %z : f32
    }
  return %0 : tensor<f32>
}
func.func @mulf(%a: tensor<8xf32>, %c: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce ins(%a : tensor<8xf32>) outs(%c : tensor<f32>) dimensions = [0] {root}
    (%x: f32, %y: f32) {
      %z = arith.mulf %x, %y : f32
      linalg.yield %z : f32
    }
  return %0 : tensor<f32>
}
func.func @maximumf(%a: tensor<8xf32>, %c: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce ins(%a : tensor<8xf32>) outs(%c : tensor<f32>) dimensions = [0] {root}
    (%x: f32, %y: f32) {
      %z = arith.maximumf %x, %y : f32
      linalg.yield %z : f32
    }
  return %0 : tensor<f32>
}
func.func @minimumf(%a: tensor<8xf32>, %c: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce ins(%a : tensor<8xf32>) outs(%c : tensor<f32>) dimensions = [0] {root}
    (%x: f32, %y: f32) {
      %z = arith.minimumf %x, %y : f32
      linalg.yield %z : f32
    }
  return %0 : tensor<f32>
}
func.func @maxnumf(%a: tensor<8xf32>, %c: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce ins(%a : tensor<8xf32>) outs(%c : tensor<f32>) dimensions = [0] {root}
    (%x: f32, %y: f32) {
      %z = arith.maxnumf %x, %y : f32
      linalg.yield %z : f32
    }
  return %0 : tensor<f32>
}
func.func @minnumf(%a: tensor<8xf32>, %c: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce ins(%a : tensor<8xf32>) outs(%c : tensor<f32>) dimensions = [0] {root}
    (%x: f32, %y: f32) {
      %z = arith.minnumf %x, %y : f32
      linalg.yield %z : f32
    }
  return %0 : tensor<f32>
}
func.func @maximumf_fast(%a: tensor<8xf16>, %c: tensor<f16>) -> tensor<f16> {
  %0 = linalg.reduce ins(%a : tensor<8xf16>) outs(%c : tensor<f16>) dimensions = [0] {root}
    (%x: f16, %y: f16) {
      %z = arith.maximumf %x, %y fastmath<ninf> : f16
      linalg.yield %z : f16
    }
  return %0 : tensor<f16>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:4 = transform.structured.split_reduction %op {split_factor = 2} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}
