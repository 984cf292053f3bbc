"""Tiles a matmul with its bias and ReLU, fuses the three, and prints payload and script.

python examples/schedule.py | mlir-opt --transform-interpreter
"""

from transformd.schedule import Schedule

PAYLOAD = """
!tile = tensor<512x512xf32>
func.func @layer(%a: !tile, %b: !tile, %bias: !tile, %out: !tile) -> !tile {
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : !tile
  %empty = tensor.empty() : !tile
  %init = linalg.fill ins(%zero : f32) outs(%empty : !tile) -> !tile
  %product = linalg.matmul ins(%a, %b : !tile, !tile) outs(%init : !tile) -> !tile
  %biased = linalg.add ins(%product, %bias : !tile, !tile) outs(%empty : !tile) -> !tile
  %relu = linalg.max ins(%biased, %zeros : !tile, !tile) outs(%out : !tile) -> !tile
  return %relu : !tile
}
"""

s = Schedule(PAYLOAD)

# One thread computes each 64x32 tile of the result, and all that the tile needs.
relu = s.structured.match(s.root, ops=["linalg.max"])
relu, threads = s.structured.tile_using_forall(relu, tile_sizes=[64, 32])
for name in ("linalg.add", "linalg.matmul", "linalg.fill"):
    producer = s.structured.match(s.root, ops=[name])
    _, threads = s.structured.fuse_into_containing_op(producer, threads)

# Within the tile, the product goes through the reduction 16 at a time.
matmul = s.structured.match(threads, ops=["linalg.matmul"])
matmul, [reduction] = s.structured.tile_using_for(matmul, [0, 0, 16])
s.apply_patterns(s.structured.match(s.root, ops=["func.func"]), ["canonicalization"])

if __name__ == "__main__":
    print(s.with_script(), end="")
