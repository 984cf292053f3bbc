// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

!op = !transform.any_op
!int = !transform.param<i64>
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %both = transform.structured.match ops{["linalg.fill", "linalg.matmul"]} in %root : (!op) -> !op
    %first, %second = transform.split_handle %both : (!op) -> (!op, !op)
    %head, %rest = transform.split_handle %both {overflow_result = 0, fail_on_payload_too_small = false} : (!op) -> (!op, !op)
    %all = transform.split_handle %both {overflow_result = 0} : (!op) -> !op
    %twice = transform.merge_handles %all, %second : !op
    %once = transform.merge_handles deduplicate %twice : !op
    %six = transform.replicate num(%both) %twice : !op, !op
    %picked = transform.select "linalg.matmul" in %six : (!op) -> !op
    %typed = transform.cast %picked : !op to !transform.op<"linalg.matmul">
    %n = transform.num_associations %typed : (!transform.op<"linalg.matmul">) -> !int
    %m = transform.num_associations %once : (!op) -> !int
    %counts = transform.merge_handles %n, %m : !int
    transform.annotate %both "count" = %counts : !op, !int
    transform.annotate %first "first" : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
!any = !transform.any_param
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  // expected-remark @below {{producer}}
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  // expected-remark @below {{consumer}}
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %producer = transform.get_producer_of_operand %mm[2] : (!op) -> !op
    transform.debug.emit_remark_at %producer, "producer" : !op
    %users = transform.get_consumers_of_result %mm[0] : (!op) -> !op
    transform.debug.emit_remark_at %users, "consumer" : !op
    %operands = transform.get_operand %mm[except(-2)] : (!op) -> !val
    %types = transform.get_type %operands : (!val) -> !transform.type
    // expected-remark @below {{tensor<4x8xf32>, tensor<4x6xf32>}}
    transform.debug.emit_param_as_remark %types : !transform.type
    %results = transform.get_result %fill[all] : (!op) -> !val
    %element = transform.get_type elemental %results : (!val) -> !any
    // expected-remark @below {{f32}}
    transform.debug.emit_param_as_remark %element : !any
    %definer = transform.get_defining_op %results : (!val) -> !op
    transform.verify %definer : !op
    transform.annotate %definer "definer" : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %both = transform.structured.match ops{["linalg.fill", "linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{%0 = "transform.structured.match"(%arg0) <{ops = ["linalg.fill", "linalg.matmul"]}> : (!transform.any_op) -> !transform.any_op expected to contain 3 payloads but it contains 2 payloads}}
    %a, %b, %c = transform.split_handle %both : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    // expected-error @below {{<block argument> of type '!transform.any_op' at index: 0 expected to contain 2 payloads but it contains 1 payloads}}
    %a, %b = transform.split_handle %root : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  // expected-note @below {{target op}}
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{could not find a producer for operand number: 0 of}}
    %p = transform.get_producer_of_operand %mm[0] : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %both = transform.structured.match ops{["linalg.fill", "linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{handle must be mapped to exactly one payload op}}
    %p = transform.get_consumers_of_result %both[0] : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{result number overflow}}
    %p = transform.get_consumers_of_result %mm[1] : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  // expected-note @below {{while considering positions of this payload operation}}
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{position overflow 3 (updated from 3) for maximum 3}}
    %v = transform.get_operand %mm[3] : (!op) -> !val
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  // expected-note @below {{while considering positions of this payload operation}}
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{position underflow -1 (updated from -4)}}
    %v = transform.get_operand %mm[-4] : (!op) -> !val
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  // expected-note @below {{while considering positions of this payload operation}}
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{repeated position 2 (updated from -1)}}
    %v = transform.get_operand %mm[2, -1] : (!op) -> !val
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
// expected-note @below {{target value}}
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %v = transform.get_operand %mm[0] : (!op) -> !val
    // expected-error @below {{cannot get defining op of block argument}}
    %d = transform.get_defining_op %v : (!val) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  // expected-note @below {{payload operation}}
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{incompatible payload operation name expected scf.for vs linalg.matmul ->}}
    %c = transform.cast %mm : !op to !transform.op<"scf.for">
    transform.yield
  }
}

// -----

!op = !transform.any_op
!int = !transform.param<i64>
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %p = transform.param.constant 1 -> !int
    %q = transform.merge_handles %p, %p : !int
    // expected-error @below {{parameter and target have different payload lengths (2 vs 1)}}
    transform.annotate %mm "a" = %q : !op, !int
    transform.yield
  }
}
