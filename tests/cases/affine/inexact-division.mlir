// RUN: transformd opt -canonicalize
// REFERENCE: differs, it gives 0 and s1 floordiv 2, though a = 2 and b = 1 give 2 and 1

func.func @kept(%a: index, %b: index) -> (index, index) {
  %0 = affine.apply affine_map<()[s0, s1] -> ((s0 - s0 mod s1) floordiv s1)>()[%a, %b]
  %1 = affine.apply affine_map<()[s0, s1] -> ((s0 floordiv 2 + (s0 * s1) floordiv 2) floordiv s0)>()[%a, %b]
  return %0, %1 : index, index
}
