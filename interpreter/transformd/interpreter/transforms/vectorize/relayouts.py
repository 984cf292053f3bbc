"""A pack or unpack becomes a shape cast and a transpose. Vector sizes are for the packed side."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.build.layouts import permuted, sorting_order
from transformd.interpreter.legality.extents import Bounded
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.vectorize.request import (
    Request,
    axes_of,
    has_exactly,
    require_lane_elements,
    spell,
)
from transformd.interpreter.transforms.vectorize.transfers import (
    read_whole,
    reshaped,
    transposed,
    write_whole,
)
from transformd.ir.core import Value
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import linalg
from transformd.ir.dialects.vector import Extent
from transformd.ir.rewrite import Rewriter


def vectorize_pack(rewriter: Rewriter, op: linalg.Pack, request: Request) -> list[Value]:
    request.require_fixed(op.name)
    if op.padding_value and constant_scalar(op.padding_value) is None:
        raise CannotApply(
            "the padding value has to be a constant: apply transform.structured.lower_pack, and "
            "vectorize the pad and the transpose that it makes"
        )
    if any(constant_int(tile) is None for tile in op.tiles):
        raise CannotApply(
            "the inner tiles have to be constants: tile the outer axes by 1, apply transform."
            "apply_patterns.linalg.decompose_pack_unpack, and vectorize what that makes"
        )
    packed, plain, order = _layout(rewriter, op, request)
    masked = bool(request.sizes)
    whole = read_whole(rewriter, op.source, plain, op.padding_value, masked=masked)
    tiles = transposed(
        rewriter, reshaped(rewriter, whole, permuted(packed, order)), sorting_order(order)
    )
    return write_whole(rewriter, tiles, op.dest)


def vectorize_unpack(rewriter: Rewriter, op: linalg.UnPack, request: Request) -> list[Value]:
    packed, plain, order = _layout(rewriter, op, request)
    tiles = transposed(rewriter, read_whole(rewriter, op.source, packed), order)
    return write_whole(
        rewriter, reshaped(rewriter, tiles, plain), op.dest, masked=bool(request.sizes)
    )


def _layout(
    rewriter: Rewriter, op: linalg.Relayout, request: Request
) -> tuple[Sequence[Extent], list[Extent], list[int]]:
    """The packed and the plain extents, and the order that puts each tile after its outer axis."""
    require_lane_elements(op.source)
    packed = request.extents_for(rewriter, op, axes_of(op.packed), "packed axis")
    if not request.sizes and not op.unpacked.type.is_static:
        raise CannotApply("the unpacked shape is dynamic: give the packed shape as `vector_sizes`")
    groups = [[outer] for outer in sorting_order(op.outer_order)]
    for inner, (axis, tile) in enumerate(
        zip(op.inner_dims_pos, op.tiles, strict=True), len(groups)
    ):
        outer, lanes, size = packed[groups[axis][0]], packed[inner], constant_int(tile)
        groups[axis].append(inner)
        if outer.scalable and lanes.scalable:
            raise CannotApply(f"axis {axis} and its tile cannot both be scalable")
        if outer == Extent(1):
            continue
        if size is None:
            require(rewriter, has_exactly(Bounded, op, tile, lanes, f"the tile of axis {axis}"))
        elif lanes != Extent(size):
            raise CannotApply(
                f"the tile of axis {axis} has {size} elements, so a vector size of {spell(lanes)} "
                f"would leave gaps between tiles: use {size}"
            )
    plain = [
        Extent(prod(packed[n].size for n in group), any(packed[n].scalable for n in group))
        for group in groups
    ]
    return packed, plain, [axis for group in groups for axis in group]
