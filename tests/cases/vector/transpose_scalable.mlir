// RUN: transformd opt
// The verifier compares the sizes of the axes, and not which of them are scalable.
func.func @f(%a: vector<[4]x8xf32>) -> (vector<[8]x4xf32>, vector<8x4xf32>) {
  %0 = vector.transpose %a, [1, 0] : vector<[4]x8xf32> to vector<[8]x4xf32>
  %1 = vector.transpose %a, [1, 0] : vector<[4]x8xf32> to vector<8x4xf32>
  return %0, %1 : vector<[8]x4xf32>, vector<8x4xf32>
}
