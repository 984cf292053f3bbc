"""Sharing a copy among threads."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import EachOp, OpHandle, Step, consumes, produces
from transformd.interpreter.ops.structured.tile_using_forall import tile_to_forall
from transformd.interpreter.transforms.gpu.copies import threads_for_copy
from transformd.interpreter.transforms.tiling import Threads
from transformd.ir.core import DYNAMIC, FloatType, IndexType, IntegerType, Operation, ShapedType
from transformd.ir.define import attribute
from transformd.ir.define.kinds import Int64
from transformd.ir.dialects import gpu, linalg, tensor


class MapCopyToThreads(EachOp, name="transform.structured.gpu.map_copy_to_threads"):
    """Tiles a linalg.copy or tensor.pad over threads, so that neighbours load adjacent vectors."""

    target = consumes(OpHandle)
    total_num_threads = attribute(Int64)
    desired_bit_alignment = attribute(Int64)
    forall_op = produces(OpHandle)
    tiled_op = produces(OpHandle)
    syntax = """
        target 'total_num_threads' '=' total_num_threads
        'desired_bit_alignment' '=' desired_bit_alignment
        attributes ':' functional(operands, results)
    """

    def result_names(self) -> Sequence[str]:
        return "forall_op", "tiled_op"

    def apply_to(self, step: Step, target: Operation) -> Sequence[Operation]:
        def refusal(message: str) -> Exception:
            return step.fail(message).note("target op", target.location)

        if not isinstance(target, linalg.Copy | tensor.Pad):
            raise refusal("only linalg.copy and tensor.pad target ops are supported")
        type = (target.results or target.operands)[-1].type
        if not isinstance(type, ShapedType) or DYNAMIC in type.shape or not 0 < type.rank <= 3:
            raise refusal("only statically sized ops of rank <= 3 are supported")
        if not isinstance(type.element, IntegerType | IndexType | FloatType):
            raise refusal(f"the width of '{type.element}' in bits is not known")
        bits = max(type.element.width, 1)
        counts = threads_for_copy(
            type.shape, bits, self.desired_bit_alignment, self.total_num_threads
        )
        if counts is None:
            raise refusal(
                "too few threads to map copy op to threads on the most minor dimension, given "
                "alignment and vector size constraints, try smaller tile size of mapping to more "
                "threads"
            )
        ids = [gpu.Mapping("thread", f"linear_dim_{n}") for n in reversed(range(type.rank))]
        nest = tile_to_forall(step, target, Threads([*counts], (), ids))
        return [*nest.loops, nest.tile.op]
