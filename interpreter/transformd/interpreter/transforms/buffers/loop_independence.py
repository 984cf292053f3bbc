"""Grows a buffer or a tensor to a size that some loops do not change, so that it can be hoisted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

from transformd.interpreter.analysis.buffer_flow import names_of
from transformd.interpreter.analysis.independent_bounds import independent_upper_bound
from transformd.interpreter.analysis.value_bounds import Size
from transformd.interpreter.build.indices import as_value
from transformd.interpreter.build.layouts import pad_with, padding_outside
from transformd.interpreter.build.shapes import dim_value, empty_tensor, result_sizes, slice_of
from transformd.interpreter.transforms.buffers.retyping import replace_buffer, rigid_users
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import DYNAMIC, INDEX, AffineMap, Operation, Value
from transformd.ir.core.affine_expr import Constant, Dim, Symbol
from transformd.ir.define import OpFoldResult, merge_mixed, split_mixed
from transformd.ir.dialects import affine, memref, tensor
from transformd.ir.dialects.layouts import is_plain
from transformd.ir.rewrite import Rewriter


def _largest(
    rewriter: Rewriter, sizes: Sequence[OpFoldResult], variables: Sequence[Value]
) -> list[OpFoldResult]:
    """For each size, the most that it can be, in terms that do not hang on `variables`."""
    bounds = {}
    for size in sizes:
        if isinstance(size, Value):
            if (bound := independent_upper_bound(size, variables)) is None:
                raise CannotApply("a size has no upper bound that holds for every iteration")
            bounds[size] = bound
    found: list[OpFoldResult] = []
    for size in sizes:
        if not isinstance(size, Value):
            found.append(size)
            continue
        expression, quantities = bounds[size]
        operands = [dim_value(rewriter, *q) if isinstance(q, Size) else q for q in quantities]
        if isinstance(expression, Constant):
            found.append(max(expression.value, 0))
        elif isinstance(expression, Symbol):
            found.append(operands[0])
        else:
            found.append(_apply(rewriter, AffineMap(0, len(operands), (expression,)), operands))
    return found


def _apply(rewriter: Rewriter, map: AffineMap, operands: Sequence[Value]) -> Value:
    return rewriter.insert(affine.Apply(operands, [INDEX], {"map": map})).results[0]


def _merging_rows(buffer: Value) -> Iterator[Operation]:
    """The collapses that may close a gap behind a dynamic axis, which their types cannot show."""
    for name in names_of(buffer):
        for user in name.uses:
            if isinstance(user, memref.CollapseShape):
                inner = [user.src.type.shape[n] for group in user.reassociation for n in group[1:]]
                if DYNAMIC in inner or (inner and name is not buffer):
                    yield user


def grow_alloca(rewriter: Rewriter, op: memref.Alloca, variables: Sequence[Value]) -> Operation:
    """Returns the view that stands for it. The old allocation stays behind, unused."""
    type, sizes = op.memref.type, op.sizes
    if not is_plain(type):
        raise CannotApply("its layout must be the identity")
    largest = _largest(rewriter, sizes, variables)
    if largest == list(sizes):
        return op
    shape, dynamic = split_mixed(largest)
    grown = type.with_shape(shape)
    part = memref.SubView.view_type(grown, [0] * type.rank, sizes, [1] * type.rank)
    rigid = next(chain(rigid_users(op.memref, part), _merging_rows(op.memref)), None)
    if rigid and largest[1:] != list(sizes[1:]):
        raise CannotApply(f"'{rigid.name}' needs a buffer whose rows have no gaps between them")
    new = rewriter.create(
        memref.Alloca, dynamic_sizes=dynamic, alignment=op.alignment, memref=grown
    )
    view = slice_of(rewriter, new.memref, [0] * type.rank, sizes)
    replace_buffer(rewriter, op.memref, view)
    assert view.op
    return view.op


def grow_empty(rewriter: Rewriter, op: tensor.Empty, variables: Sequence[Value]) -> Operation:
    type = op.result.type
    sizes = merge_mixed(type.shape, op.dynamic_sizes)
    largest = _largest(rewriter, sizes, variables)
    if largest == list(sizes):
        return op
    grown = empty_tensor(rewriter, largest, type.element)
    return _replace_by_slice(rewriter, op, grown, [0] * type.rank, sizes)


def grow_pad(rewriter: Rewriter, op: tensor.Pad, variables: Sequence[Value]) -> Operation:
    if op.padding_value is None:
        raise CannotApply("it must pad with one value")
    type, old = op.result.type, [*op.low, *op.high]
    largest = _largest(rewriter, old, variables)
    if largest == old:
        return op
    low, high = largest[: type.rank], largest[type.rank :]
    has_grown = [(low[n], high[n]) != (op.low[n], op.high[n]) for n in range(type.rank)]
    shape = [DYNAMIC if grows else size for size, grows in zip(type.shape, has_grown, strict=True)]
    value = padding_outside(rewriter, op)
    grown = pad_with(rewriter, op.source, value, shape, high, low, nofold=op.nofold)
    measured = result_sizes(rewriter, op.result)
    assert measured is not None
    sizes = [
        as_value(rewriter, found) if size == DYNAMIC else size
        for size, found in zip(type.shape, measured, strict=True)
    ]
    difference = AffineMap(2, 0, (Dim(0) - Dim(1),))
    offsets: list[OpFoldResult] = [
        _apply(rewriter, difference, [as_value(rewriter, now), was])
        if isinstance(was, Value)
        else 0
        for now, was in zip(low, op.low, strict=True)
    ]
    return _replace_by_slice(rewriter, op, grown.result, offsets, sizes)


def _replace_by_slice(
    rewriter: Rewriter,
    op: Operation,
    grown: Value,
    offsets: Sequence[OpFoldResult],
    sizes: Sequence[OpFoldResult],
) -> Operation:
    return rewriter.replace_with(
        op,
        tensor.ExtractSlice,
        source=grown,
        offsets=offsets,
        sizes=sizes,
        strides=[1] * len(sizes),
        result=op.results[0].type,
    )
