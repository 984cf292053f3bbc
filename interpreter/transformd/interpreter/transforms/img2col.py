"""Turns a 2-D convolution into a copy of each window to a column, and a contraction."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from transformd.interpreter.build.shapes import collapsed, empty_tensor, shaped_type, slice_of
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import AffineExpr, AffineMap, Operation, Region, Value
from transformd.ir.core.affine_expr import Dim
from transformd.ir.dialects import linalg, tensor
from transformd.ir.dialects.linalg import formulas
from transformd.ir.dialects.linalg.contractions import einsum_iterators, einsum_maps
from transformd.ir.dialects.reassociation import Groups, groups_of
from transformd.ir.rewrite import Rewriter


class _Scheme(NamedTuple):
    """`p` stands for the output's pixels, and `k` for the elements of a window."""

    columns: str
    loops: str
    filter_first: bool = False


_SCHEMES: dict[type[Operation], _Scheme] = {
    linalg.Conv2DNhwcHwcf: _Scheme("npk", "npfk"),
    linalg.Conv2DNhwcFhwc: _Scheme("npk", "npfk"),
    linalg.Conv2DNchwFchw: _Scheme("nkp", "nfpk", filter_first=True),
}
_MERGED = str.maketrans("hwHWc", "ppkkk")


def img2col(rewriter: Rewriter, op: linalg.Structured) -> tuple[Operation | None, Operation | None]:
    """Gives the op that makes the columns, and the one that stands for the convolution."""
    is_depthwise = isinstance(op, linalg.DepthwiseConv2DNhwcHwc)
    if not isinstance(op, linalg.Windowed) or not (is_depthwise or type(op) in _SCHEMES):
        names = ", ".join(kind.name for kind in (*_SCHEMES, linalg.DepthwiseConv2DNhwcHwc))
        raise CannotApply(f"it applies to {names}, not to '{op.name}'")
    if not op.has_tensor_semantics:
        raise CannotApply("the convolution must be on tensors")
    for number, value in enumerate(op.operands):
        if not shaped_type(value).is_static or 0 in shaped_type(value).shape:
            raise CannotApply(f"operand #{number} must have a static shape, and not be empty")
    if set(op.dilations) != {1}:
        raise CannotApply("the dilations must be 1")
    columns, result = (
        _depthwise(rewriter, op) if is_depthwise else _dense(rewriter, op, _SCHEMES[type(op)])
    )
    rewriter.replace(op, [result])
    return columns.op, result.op


def _dense(rewriter: Rewriter, op: linalg.Windowed, scheme: _Scheme) -> tuple[Value, Value]:
    image, filter, init = op.operands
    extents = dict(zip(op.loops, op.static_loop_ranges, strict=True))
    filter_axes, filter_groups = _merged(op.layouts[1])
    init_axes, init_groups = _merged(op.layouts[2])
    weights, flat = (
        collapsed(rewriter, filter, filter_groups),
        collapsed(rewriter, init, init_groups),
    )
    members = {"n": "n", "p": "hw", "k": op.layouts[1].replace("f", "")}
    sizes = [math.prod(extents[letter] for letter in members[axis]) for axis in scheme.columns]
    at: dict[str, AffineExpr] = {}
    for position, axis in enumerate(scheme.columns):
        radices = [extents[letter] for letter in members[axis]]
        at.update(zip(members[axis], _digits(Dim(position), radices), strict=True))
    for letter, stride in zip("hw", op.strides, strict=True):
        at[letter] = at[letter] * stride + at[letter.upper()]
    columns = _gathered(rewriter, image, sizes, [at[letter] for letter in op.layouts[0]])
    inputs, layouts = [columns, weights], [scheme.columns, filter_axes]
    if scheme.filter_first:
        inputs, layouts = inputs[::-1], layouts[::-1]
    maps = einsum_maps((*layouts, init_axes), scheme.loops)
    iterators = einsum_iterators(init_axes, scheme.loops)
    product = _generic(rewriter, inputs, flat, maps, iterators, _product_plus)
    return columns, _expanded(rewriter, product, init, init_groups)


def _depthwise(rewriter: Rewriter, op: linalg.Windowed) -> tuple[Value, Value]:
    if op.static_loop_ranges[0] != 1:
        raise CannotApply("a depthwise convolution must have a batch of 1: tile that loop by 1")
    orders = (0, 3, 1, 2), (2, 0, 1), (0, 3, 1, 2)
    image, filter, init = (
        _permuted(rewriter, *each) for each in zip(op.operands, orders, strict=True)
    )
    sizes = [*shaped_type(init).shape, *shaped_type(filter).shape[1:]]
    window = [Dim(2 + axis) * stride + Dim(4 + axis) for axis, stride in enumerate(op.strides)]
    columns = _gathered(rewriter, image, sizes, [Dim(0), Dim(1), *window])
    inputs = [
        collapsed(rewriter, columns, groups_of([2, 2, 2])),
        collapsed(rewriter, filter, groups_of([1, 2])),
    ]
    groups = groups_of([2, 2])
    product = rewriter.create(
        linalg.BatchMatvec, inputs=inputs, outputs=[collapsed(rewriter, init, groups)]
    )
    return columns, _permuted(
        rewriter, _expanded(rewriter, product.results[0], init, groups), (0, 2, 3, 1)
    )


def _merged(layout: str) -> tuple[str, Groups]:
    runs = [(axis, len(list(run))) for axis, run in groupby(layout.translate(_MERGED))]
    return "".join(axis for axis, _ in runs), groups_of(length for _, length in runs)


def _digits(index: AffineExpr, radices: Sequence[int]) -> list[AffineExpr]:
    digits = []
    for position in range(len(radices)):
        weight = math.prod(radices[position + 1 :])
        digits.append(index // weight)
        index %= weight
    return digits


def _product_plus(r: formulas.Recipe, *terms: formulas.Term) -> formulas.Term:
    x, y, out = terms
    return r.binary("add", r.binary("mul", r.cast(x, out.type), r.cast(y, out.type)), out)


def _generic(
    rewriter: Rewriter,
    inputs: Sequence[Value],
    init: Value,
    maps: Sequence[AffineMap],
    iterators: Sequence[str],
    formula: formulas.Formula,
) -> Value:
    types = tuple(shaped_type(value).element for value in (*inputs, init))
    body = Region([formulas.recipe_for(types, formula, False).build(rewriter.location)])
    return rewriter.insert(linalg.Generic.of(inputs, [init], maps, iterators, body)).results[0]


def _gathered(
    rewriter: Rewriter, source: Value, sizes: Sequence[int], indices: Sequence[AffineExpr]
) -> Value:
    """A new tensor, each of whose elements is that of `source` at `indices`."""
    init, whole = (
        empty_tensor(rewriter, sizes, shaped_type(source).element),
        AffineMap.identity(len(sizes)),
    )
    shape = shaped_type(source).shape
    # An axis that follows one loop must be just as long, and an image may have spare rows.
    reached = [
        sizes[at.position] if isinstance(at, Dim) else n
        for at, n in zip(indices, shape, strict=True)
    ]
    if tuple(reached) != shape:
        source = slice_of(rewriter, source, [0] * len(shape), reached)
    maps = [whole.with_results(indices), whole]
    return _generic(rewriter, [source], init, maps, [linalg.PARALLEL] * len(sizes), formulas.move)


def _permuted(rewriter: Rewriter, source: Value, order: Sequence[int]) -> Value:
    sizes = [shaped_type(source).shape[axis] for axis in order]
    return _gathered(
        rewriter, source, sizes, [Dim(order.index(axis)) for axis in range(len(order))]
    )


def _expanded(rewriter: Rewriter, source: Value, like: Value, groups: Groups) -> Value:
    type = shaped_type(like)
    return rewriter.create(
        tensor.ExpandShape, src=source, reassociation=groups, output_shape=type.shape, result=type
    ).result
