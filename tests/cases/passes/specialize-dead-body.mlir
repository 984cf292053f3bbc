// RUN: transformd opt --linalg-specialize-generic-ops
#id = affine_map<(i, j) -> (i, j)>
!m = memref<4x4xf32>
func.func @copy(%a: !m, %b: !m) {
  linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%a : !m) outs(%b : !m) {
  ^bb0(%x: f32, %old: f32):
    %unused = arith.negf %x : f32
    linalg.yield %x : f32
  }
  return
}
