"""A pad, an insertion or a copy becomes a read and a write."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.bounds import provably_equal
from transformd.interpreter.analysis.value_bounds import Size
from transformd.interpreter.build.indices import as_value, index_constant
from transformd.interpreter.build.layouts import padding_outside, permuted
from transformd.interpreter.build.shapes import empty_tensor, result_sizes, sizes_of
from transformd.interpreter.build.transfers import is_unmasked, starts_at_origin
from transformd.interpreter.build.vectors import splatted
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.pattern_sets.boxes import kept_axes
from transformd.interpreter.transforms.vectorize.request import (
    Request,
    axes_of,
    require_lane_elements,
)
from transformd.interpreter.transforms.vectorize.transfers import (
    insert_masked,
    mask_of,
    matches,
    read_whole,
    uniform,
    write_whole,
)
from transformd.ir.core import DYNAMIC, AffineMap, Value
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import linalg, tensor, vector
from transformd.ir.dialects.slicing import static_shape
from transformd.ir.dialects.vector import Extent
from transformd.ir.rewrite import Rewriter


def vectorize_pad(rewriter: Rewriter, op: tensor.Pad, request: Request) -> list[Value]:
    type = op.result.type
    require_lane_elements(op.source)
    request.require_fixed(op.name)
    if op.padding_value is None:
        raise CannotApply(
            "the padding value has to be the same at every position: apply transform.structured."
            "rewrite_in_destination_passing_style, and vectorize the generic that it makes"
        )
    if type.rank and not request.sizes:
        raise CannotApply("tensor.pad needs `vector_sizes`: give the shape of its result")
    for axis, (low, size) in enumerate(zip(op.low, type.shape, strict=True)):
        if constant_int(low) != 0 and size != 1:
            raise CannotApply(
                f"axis {axis} is padded at its start, and a read pads only the end: apply "
                "transform.apply_patterns.linalg.decompose_pad, and vectorize what that makes"
            )
    extents = request.extents_for(rewriter, op, axes_of(op.result), "axis")
    sizes = result_sizes(rewriter, op.result)
    assert sizes is not None
    padded = read_whole(rewriter, op.source, extents, padding_outside(rewriter, op))
    dest = empty_tensor(rewriter, sizes, type.element)
    [result] = write_whole(rewriter, padded, dest)
    if result.type is not type:
        result = rewriter.create(tensor.Cast, source=result, result=type).result
    return [result]


def vectorize_insertion(
    rewriter: Rewriter, op: tensor.InsertSlice, request: Request
) -> list[Value]:
    require_lane_elements(op.source)
    request.require_fixed(op.name)
    if any(constant_int(stride) != 1 for stride in op.strides):
        raise CannotApply(
            "a vector is written without gaps, so every stride has to be 1: apply transform."
            "structured.insert_slice_to_copy, and vectorize the copy"
        )
    axes, background = _written_axes(op), _only_element(op.dest)
    masked = bool(request.sizes)
    if masked or op.part.is_static:
        extents = request.extents_for(rewriter, op, axes_of(op.source), "source axis")
    else:
        extents = _up_to_the_end(op, axes, background)
    padding = background or uniform(rewriter, op.part.element)
    index_constant(rewriter, 0)  # Unused, but mlir-opt's text has it.
    value = read_whole(rewriter, op.source, extents, padding, masked=masked)
    indices = [as_value(rewriter, offset) for offset in op.offsets]
    exact = matches(op.source, extents)
    room = [_room(op, axis) for axis in axes]
    fits = [
        each or extent.size <= free for each, extent, free in zip(exact, extents, room, strict=True)
    ]
    write = vector.TransferWrite.build(
        rewriter.location,
        value=value,
        base=op.dest,
        indices=indices,
        permutation_map=AffineMap.selecting(op.whole.rank, axes),
        in_bounds=[
            masked or (each and op.whole.shape[axis] != DYNAMIC)
            for each, axis in zip(fits, axes, strict=True)
        ],
    )
    if not masked:
        return insert_masked(rewriter, write, None)
    may_spill = background is not None or op.dest.defined_by(tensor.Empty) is not None
    if op.whole.is_static and all(fits if may_spill else exact):
        return insert_masked(rewriter, write, None)
    is_clipped_by_dest = all(
        exact[n] or (constant_int(op.offsets[axis]) == 0 and (may_spill or _spans(op, n, axis)))
        for n, axis in enumerate(axes)
    )
    bounds = (
        permuted(sizes_of(rewriter, op.dest), axes)
        if is_clipped_by_dest
        else sizes_of(rewriter, op.source)
    )
    return insert_masked(rewriter, write, mask_of(rewriter, bounds, extents))


def _written_axes(op: tensor.InsertSlice) -> Sequence[int]:
    """The last axes, wherever unit sizes leave the choice."""
    added = op.whole.rank - op.part.rank
    is_trailing = static_shape(op.sizes) == (1,) * added + op.part.shape
    return range(added, op.whole.rank) if is_trailing else kept_axes(op)


def _room(op: tensor.InsertSlice, axis: int) -> int:
    """How many elements are known to lie from the offset on."""
    offset, size = constant_int(op.offsets[axis]), op.whole.shape[axis]
    return 0 if offset is None or size == DYNAMIC else size - offset


def _spans(op: tensor.InsertSlice, source_axis: int, axis: int) -> bool:
    return provably_equal(Size(op.source, source_axis), Size(op.dest, axis))


def _up_to_the_end(
    op: tensor.InsertSlice, axes: Sequence[int], background: Value | None
) -> tuple[Extent, ...]:
    """Takes dynamic sizes from the destination, which the spare lanes leave as it was."""
    pairs = zip(op.part.shape, permuted(op.whole.shape, axes), strict=True)
    shape = [whole if part == DYNAMIC else part for part, whole in pairs]
    if background is None or min(shape) <= 0:
        raise CannotApply(
            "the source is dynamic, and the destination is not a static tensor filled with one "
            "value: give `vector_sizes`"
        )
    return tuple(map(Extent, shape))


def _only_element(value: Value) -> Value | None:
    """The scalar that a tensor is filled with."""
    op = value.op
    if isinstance(op, linalg.Fill) and op.inputs[0].type is op.payload.arguments[1].type:
        return op.inputs[0]
    if isinstance(op, vector.TransferWrite) and is_unmasked(op) and starts_at_origin(op):
        is_covered = op.is_minor_identity and op.vector_type.shape == op.base.type.shape
        return splatted(op.value) if is_covered else None
    return None
