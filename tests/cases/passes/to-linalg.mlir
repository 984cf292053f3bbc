// RUN: transformd opt --convert-elementwise-to-linalg --convert-tensor-to-linalg --resolve-shaped-type-result-dims

func.func @ops(%a: tensor<?xf32>, %c: i1, %v: f32) -> (tensor<?xf32>, tensor<?xi1>, index) {
  %e = math.absf %a : tensor<?xf32>
  %s = arith.select %c, %a, %e : tensor<?xf32>
  %l = arith.cmpf olt, %a, %e : tensor<?xf32>
  %p = tensor.pad %s low[1] high[2] {
  ^bb0(%p0: index):
    tensor.yield %v : f32
  } : tensor<?xf32> to tensor<?xf32>
  %c0 = arith.constant 0 : index
  %n = tensor.dim %e, %c0 : tensor<?xf32>
  return %p, %l, %n : tensor<?xf32>, tensor<?xi1>, index
}
