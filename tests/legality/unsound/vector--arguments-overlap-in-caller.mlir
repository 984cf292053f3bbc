// A running sum is vectorized in a helper whose only caller passes overlapping views.
// status: mismatch
!op = !transform.any_op

func.func @f(%buf: memref<17xf32>) {
  %src = memref.subview %buf[0] [16] [1] : memref<17xf32> to memref<16xf32, strided<[1]>>
  %dst = memref.subview %buf[1] [16] [1] : memref<17xf32> to memref<16xf32, strided<[1], offset: 1>>
  func.call @accumulate(%src, %dst) : (memref<16xf32, strided<[1]>>, memref<16xf32, strided<[1], offset: 1>>) -> ()
  return
}

func.func private @accumulate(%a: memref<16xf32, strided<[1]>>, %b: memref<16xf32, strided<[1], offset: 1>>) {
  linalg.add ins(%a, %b : memref<16xf32, strided<[1]>>, memref<16xf32, strided<[1], offset: 1>>) outs(%b : memref<16xf32, strided<[1], offset: 1>>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    transform.structured.vectorize %g : !op
    transform.yield
  }
}
