"""Takes a slice before a reshape instead of after it, where the slice is one contiguous run."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import dropwhile

from transformd.interpreter.analysis.bounds import provably_equal
from transformd.interpreter.build.casts import cast_if_needed, replace_by_cast
from transformd.interpreter.build.indices import affine_apply, as_value
from transformd.interpreter.build.layouts import collapse, permuted
from transformd.interpreter.build.shapes import sizes_of, slice_of
from transformd.interpreter.transforms.pattern_sets.boxes import are_dense
from transformd.ir.core import DYNAMIC, INDEX
from transformd.ir.core.affine_expr import Dim
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, tensor
from transformd.ir.dialects.reassociation import collapsed_shape
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()

_Run = tuple[OpFoldResult, OpFoldResult]
"""An offset and a size."""


def _is_one_run(
    op: tensor.ExtractSlice, extents: Sequence[OpFoldResult], group: Sequence[int]
) -> bool:
    """Single indices, then any one range, then whole axes."""
    _, *inner = list(dropwhile(lambda axis: constant_int(op.sizes[axis]) == 1, group)) or [0]
    return all(
        constant_int(op.offsets[axis]) == 0 and provably_equal(op.sizes[axis], extents[axis])
        for axis in inner
    )


@RULES.on(tensor.ExtractSlice)
def slice_before_expansion(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """extract_slice(expand_shape(x)) -> expand_shape(extract_slice(x))"""
    reshape = op.source.defined_by(tensor.ExpandShape)
    if reshape is None or op.dropped_dims or not are_dense(op):
        return False
    groups, type = reshape.reassociation, op.result.type
    if not all(_is_one_run(op, reshape.output_shape, group) for group in groups):
        return False
    if 0 in reshape.result.type.shape:
        return False

    def times(first: OpFoldResult, second: OpFoldResult) -> OpFoldResult:
        return affine_apply(rewriter, Dim(0) * Dim(1), [first, second])

    extents = sizes_of(rewriter, reshape.result)
    offsets: list[OpFoldResult] = []
    sizes: list[OpFoldResult] = []
    for group in groups:
        sizes.append(reduce(times, permuted(op.sizes, group)))
        start = rewriter.create(
            affine.LinearizeIndex,
            multi_index=[as_value(rewriter, op.offsets[axis]) for axis in group],
            basis=permuted(extents, group),
            disjoint=True,
            linear_index=INDEX,
        )
        offsets.append(start.linear_index)
    part = slice_of(rewriter, reshape.src, offsets, sizes)
    part = cast_if_needed(rewriter, part, type.with_shape(collapsed_shape(type.shape, groups)))
    rewriter.replace_with(
        op, tensor.ExpandShape, src=part, reassociation=groups, output_shape=op.sizes, result=type
    )
    return True


def _split_run(
    offset: OpFoldResult, size: OpFoldResult, extents: Sequence[int]
) -> list[_Run] | None:
    """The run on each of the axes that were merged, if together they are one box."""
    start, length = constant_int(offset), constant_int(size)
    if start is None or length is None:
        if sum(extent != 1 for extent in extents) != 1:
            return None
        return [(0, 1) if extent == 1 else (offset, size) for extent in extents]
    if length <= 0 or 0 in extents or DYNAMIC in extents[1:]:
        return None
    runs: list[_Run] = []
    is_cut = False
    for extent in reversed(extents):
        if extent == DYNAMIC:
            return [(start, 1), *runs] if is_cut else None
        start, digit = divmod(start, extent)
        if not is_cut and length >= extent:
            length, rest = divmod(length, extent)
            if rest or digit:
                return None
            runs.insert(0, (0, extent))
        elif is_cut or digit + length < extent:  # As in mlir-opt, a run must stop short of the end.
            runs.insert(0, (digit, length))
            length, is_cut = 1, True
        else:
            return None
    return runs


@RULES.on(tensor.ExtractSlice)
def slice_before_collapse(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """extract_slice(collapse_shape(x)) -> collapse_shape(extract_slice(x))"""
    reshape = op.source.defined_by(tensor.CollapseShape)
    if reshape is None or op.dropped_dims or not are_dense(op) or not reshape.reassociation:
        return False
    runs: list[_Run] = []
    for offset, size, group in zip(op.offsets, op.sizes, reshape.reassociation, strict=True):
        found = _split_run(offset, size, permuted(reshape.src.type.shape, group))
        if found is None:
            return False
        runs += found
    offsets, sizes = zip(*runs, strict=True)
    part = slice_of(rewriter, reshape.src, offsets, sizes)
    replace_by_cast(rewriter, op, collapse(rewriter, part, reshape.reassociation))
    return True
