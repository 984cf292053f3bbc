// A matmul for a GPU. Each block of the grid computes a 16x16 tile of the result, and each thread
// of a block a 4x4 part of that tile. The block has 4x5 threads, so one row of them is idle.
!matrix = tensor<32x48xf32>
func.func @matmul(%a: tensor<32x16xf32>, %b: tensor<16x48xf32>, %c: !matrix) -> !matrix {
  %0 = linalg.matmul ins(%a, %b : tensor<32x16xf32>, tensor<16x48xf32>) outs(%c : !matrix) -> !matrix
  return %0 : !matrix
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // A `mapping` only labels each loop with the id that will run it.
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %blocks = transform.structured.tile_using_forall %matmul tile_sizes [16, 16]
        (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!op) -> (!op, !op)
    %part, %threads = transform.structured.tile_using_forall %tile num_threads [4, 4]
        (mapping = [#gpu.thread<y>, #gpu.thread<x>]) : (!op) -> (!op, !op)

    // Only loops over buffers can be mapped.
    %buffers = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
        {bufferize_function_boundaries = true} : (!op) -> !op
    %function = transform.structured.match ops{["func.func"]} in %buffers : (!op) -> !op
    transform.apply_patterns to %function {
      transform.apply_patterns.canonicalization
    } {apply_cse} : !op

    // The outer loop becomes the grid of a launch, and the inner one its threads.
    %launch = transform.gpu.map_forall_to_blocks %function generate_gpu_launch : (!op) -> !op
    %kernel = transform.gpu.map_nested_forall_to_threads %launch block_dims = [4, 5, 1]
        : (!op) -> !op

    // A barrier follows each loop over threads. Nothing comes after this one, so it can go.
    %mapped = transform.get_parent_op %kernel {op_name = "func.func"} : (!op) -> !op
    transform.apply_patterns to %mapped {
      transform.apply_patterns.gpu.eliminate_barriers
    } : !op
    transform.yield
  }
}
