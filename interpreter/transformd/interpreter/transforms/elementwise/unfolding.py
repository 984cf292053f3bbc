"""Spells out the transposes and broadcasts that a `linalg.generic` has in its maps."""

from __future__ import annotations

from transformd.interpreter.build.layouts import permuted, sorting_order, transpose
from transformd.interpreter.build.shapes import empty_tensor, shaped_type
from transformd.ir.core import AffineMap, RankedTensorType, Value
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Rewriter


def unfold_input_maps(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(xs) -> generic(broadcast(transpose(xs))), with identity maps for the inputs"""
    is_move = len(op.operands) == 2 == op.num_inputs + 1 or op.payload.first is op.payload.last
    if is_move or linalg.REDUCTION in op.iterators:
        return False
    if not all(isinstance(t, RankedTensorType) and t.is_static for t in op.operand_types):
        return False
    maps = op.maps[: op.num_inputs]
    if all(m.is_identity for m in maps) or not all(m.is_projected_permutation for m in op.maps):
        return False
    extents = op.static_loop_ranges
    inputs = [_unfolded(rewriter, *pair, extents) for pair in zip(op.inputs, maps, strict=True)]
    identities = [AffineMap.identity(len(extents))] * len(inputs)
    rewriter.update(op, inputs=inputs, indexing_maps=[*identities, *op.maps[len(inputs) :]])
    return True


def _unfolded(rewriter: Rewriter, value: Value, map: AffineMap, extents: tuple[int, ...]) -> Value:
    type = shaped_type(value)
    loops = [loop for loop in map.positions if loop is not None]
    if loops != sorted(loops):
        order = sorting_order(loops)
        init = empty_tensor(rewriter, permuted(type.shape, order), type.element)
        value = transpose(rewriter, value, init, order).results[0]
    if added := [loop for loop in range(len(extents)) if loop not in loops]:
        init = empty_tensor(rewriter, extents, type.element)
        value = rewriter.create(linalg.Broadcast, input=value, init=init, dimensions=added).results[
            0
        ]
    return value
