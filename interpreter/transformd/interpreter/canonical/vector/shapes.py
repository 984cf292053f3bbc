"""Rules for broadcasts, casts, transposes and shuffles."""

from __future__ import annotations

import math

from transformd.interpreter.analysis.constants import constant_scalar, is_poison
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.vectors import (
    dense_of,
    replace_by_broadcast,
    replace_by_shape_cast,
    shape_of,
    strides_of,
    uniform_as,
    walk_box,
)
from transformd.ir.core import (
    F16,
    F32,
    DenseElementsAttr,
    FloatAttr,
    FloatType,
    IntegerType,
    Operation,
    Value,
    VectorType,
)
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import ub, vector
from transformd.ir.dialects.vector import Extent, extents_of
from transformd.ir.rewrite import Rewriter
from transformd.ir.rewrite.rules import Folded


def _skip(rewriter: Rewriter, op: Operation, maker: Operation) -> bool:
    """Has `op` read what `maker` reads."""
    rewriter.set_operand(op, 0, maker.operands[0])
    return True


def _keeps_order(op: vector.Transpose) -> bool:
    """Whether it moves only dimensions of size 1."""
    extents = extents_of(op.source.type)
    moved = [axis for axis in op.permutation if extents[axis] != Extent(1)]
    return moved == sorted(moved)


@folds.on(vector.Broadcast, vector.ShapeCast, vector.BitCast)
def to_own_type(op: Operation, rewriter: Rewriter) -> Folded | None:
    """op(x) -> x, where the type stays"""
    return op.operands[0] if op.operands[0].type is op.results[0].type else None


@folds.on(vector.Broadcast, vector.ShapeCast, vector.Transpose)
def of_uniform(op: Operation, rewriter: Rewriter) -> Folded | None:
    """op(splat) -> splat, and op(poison) -> poison"""
    return uniform_as(op.operands[0], op.results[0].type)


@folds.on(vector.Broadcast)
def broadcast_of_shape_cast(op: vector.Broadcast, rewriter: Rewriter) -> bool:
    """broadcast(shape_cast(x)) -> broadcast(x), where the cast adds or drops leading 1s"""
    cast = op.source.defined_by(vector.ShapeCast)
    if cast is None or op.obstacle(cast.source.type, op.result.type):
        return False
    pairs = zip(cast.source.type.shape[::-1], cast.result.type.shape[::-1], strict=False)
    return all(before == after for before, after in pairs) and _skip(rewriter, op, cast)


@patterns.on(vector.Broadcast)
def broadcast_of_broadcast(op: vector.Broadcast, rewriter: Rewriter) -> bool:
    """broadcast(broadcast(x)) -> broadcast(x)"""
    inner = op.source.defined_by(vector.Broadcast)
    return inner is not None and replace_by_broadcast(rewriter, op, inner.source)


@folds.on(vector.ShapeCast)
def shape_cast_of_reshaped(op: vector.ShapeCast, rewriter: Rewriter) -> Folded | bool | None:
    """shape_cast(f(x)) -> shape_cast(x), where f keeps the order of elements"""
    maker = op.source.op
    if isinstance(maker, vector.ShapeCast) or (
        isinstance(maker, vector.Transpose) and _keeps_order(maker)
    ):
        return maker.source if maker.source.type is op.result.type else _skip(rewriter, op, maker)
    if isinstance(maker, vector.Broadcast) and maker.source.type is op.result.type:
        return maker.source
    dense = dense_of(op.source)
    return dense.reshaped(op.result.type) if dense else None


@patterns.on(vector.ShapeCast)
def shape_cast_of_mask(op: vector.ShapeCast, rewriter: Rewriter) -> bool:
    """shape_cast(mask(m, 1)) -> mask(m), where the cast drops trailing 1s"""
    mask = op.source.op
    if not isinstance(mask, vector.CreateMask | vector.ConstantMask):
        return False
    kept = list(extents_of(op.source.type))
    while len(kept) > 1 and kept[-1] == Extent(1):
        kept.pop()
    if not kept or tuple(kept) != extents_of(op.result.type):
        return False
    if any(constant_int(size) != 1 for size in mask.sizes[len(kept) :]):
        return False
    rewriter.replace_with(op, type(mask), sizes=mask.sizes[: len(kept)], result=op.result.type)
    return True


@patterns.on(vector.ShapeCast)
def shape_cast_of_broadcast(op: vector.ShapeCast, rewriter: Rewriter) -> bool:
    """shape_cast(broadcast(x)) -> shape_cast(x) or broadcast(x)"""
    maker = op.source.defined_by(vector.Broadcast)
    if maker is None:
        return False
    source = maker.source
    if replace_by_shape_cast(rewriter, op, source):
        return True
    is_alike = _spacing(source, op.source.type) == _spacing(source, op.result.type)
    return is_alike and replace_by_broadcast(rewriter, op, source)


def _spacing(source: Value, type: VectorType) -> list[int]:
    """How far apart a broadcast to `type` puts the neighbours along each axis of `source`."""
    pairs = zip(shape_of(source)[::-1], strides_of(type.shape)[::-1], strict=False)
    return [stride for size, stride in pairs if size != 1]


@folds.on(vector.BitCast)
def bitcast_of_bitcast(op: vector.BitCast, rewriter: Rewriter) -> bool:
    """bitcast(bitcast(x)) -> bitcast(x)"""
    inner = op.source.defined_by(vector.BitCast)
    return inner is not None and _skip(rewriter, op, inner)


@folds.on(vector.BitCast)
def widened_splat(op: vector.BitCast, rewriter: Rewriter) -> Folded | None:
    """bitcast(splat) -> splat, from an integer to a wider one and from f16 to f32"""
    known, wide = constant_scalar(op.source), op.result.type.element
    if known is None or not isinstance(wide, IntegerType | FloatType):
        return None
    narrow = known.type
    are_integers = isinstance(narrow, IntegerType) and isinstance(wide, IntegerType)
    if not (are_integers or (narrow, wide) == (F16, F32)):
        return None
    if not 0 < narrow.width < wide.width or wide.width % narrow.width:
        return None
    bits = (known.bits if isinstance(known, FloatAttr) else known.value) % (1 << narrow.width)
    repeated = bits * (((1 << wide.width) - 1) // ((1 << narrow.width) - 1))
    return DenseElementsAttr.from_scalars(op.result.type, [repeated])


@folds.on(vector.Transpose)
def idle_transpose(op: vector.Transpose, rewriter: Rewriter) -> Folded | None:
    """transpose(x) -> x, where no element moves"""
    return op.source if op.source.type is op.result.type and _keeps_order(op) else None


@patterns.on(vector.Transpose)
def transpose_of_transpose(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose(transpose(x, p), q) -> transpose(x, p[q])"""
    inner = op.source.defined_by(vector.Transpose)
    if inner is None:
        return False
    both = [inner.permutation[axis] for axis in op.permutation]
    rewriter.replace_with(
        op, vector.Transpose, source=inner.source, permutation=both, result=op.result.type
    )
    return True


@patterns.on(vector.Transpose)
def transpose_of_broadcast(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose(broadcast(x)) -> broadcast(x), where axes move only between those of x"""
    maker = op.source.defined_by(vector.Broadcast)
    if maker is None:
        return False
    order = list(op.permutation)
    own = enumerate(extents_of(maker.source.type), maker.added)
    stays = all(
        order[axis] == axis == max(order[: axis + 1]) for axis, extent in own if extent != Extent(1)
    )
    return stays and replace_by_broadcast(rewriter, op, maker.source)


@patterns.on(vector.Transpose)
def transpose_of_shape_cast(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose(shape_cast(x)) -> shape_cast(x), where no element moves"""
    cast = op.source.defined_by(vector.ShapeCast)
    return (
        cast is not None and _keeps_order(op) and replace_by_shape_cast(rewriter, op, cast.source)
    )


@patterns.on(vector.Transpose)
def transpose_of_mask(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose(mask(m, n)) -> mask(n, m)"""
    mask = op.source.op
    if not isinstance(mask, vector.CreateMask | vector.ConstantMask):
        return False
    sizes = [mask.sizes[axis] for axis in op.permutation]
    rewriter.replace_with(op, type(mask), sizes=sizes, result=op.result.type)
    return True


@patterns.on(vector.Transpose)
def transpose_of_elements(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose(from_elements(xs)) -> from_elements(xs, reordered)"""
    maker, type = op.source.defined_by(vector.FromElements), op.result.type
    if maker is None:
        return False
    strides = strides_of(op.source.type.shape)
    numbers = walk_box(type.shape, [strides[axis] for axis in op.permutation])
    rewriter.replace_with(
        op, vector.FromElements, elements=[maker.operands[n] for n in numbers], result=type
    )
    return True


@folds.on(vector.Shuffle)
def shuffle_of_one(op: vector.Shuffle, rewriter: Rewriter) -> Folded | None:
    """shuffle(x, y) -> x or y, where it picks that one's rows in order"""
    start, mask = 0, op.mask
    for side in (op.v1, op.v2):
        if side.type is op.result.type and mask == tuple(range(start, start + len(mask))):
            return side
        start += math.prod(side.type.shape[:1])
    return None


@folds.on(vector.Shuffle)
def shuffle_of_constants(op: vector.Shuffle, rewriter: Rewriter) -> Folded | None:
    """shuffle(constant, constant) -> constant, with the first element standing in for poison"""
    if not op.v1.type.rank or not all(is_poison(side) or dense_of(side) for side in op.operands):
        return None
    first, second = map(dense_of, op.operands)
    either = first or second
    if either is None:
        return ub.POISON
    if op.v1.type.rank != 1:
        return None
    rows = op.v1.type.shape[0]
    picks = [(first, row) if row < rows else (second, row - rows) for row in op.mask]
    elements = [side.element(at) if side and at >= 0 else either.element(0) for side, at in picks]
    return DenseElementsAttr.of(op.result.type, elements)


@patterns.on(vector.Shuffle)
def shuffle_as_interleave(op: vector.Shuffle, rewriter: Rewriter) -> bool:
    """shuffle(x, y, [0, n, 1, n + 1, ...]) -> interleave(x, y)"""
    rows, mask = op.v1.type.count, op.mask
    if op.result.type.rank != 1 or op.v1.type is not op.v2.type or len(mask) != 2 * rows:
        return False
    if mask[::2] + mask[1::2] != tuple(range(2 * rows)):
        return False
    rewriter.replace_with(op, vector.Interleave, lhs=op.v1, rhs=op.v2)
    return True


@patterns.on(vector.Shuffle)
def shuffle_as_broadcast(op: vector.Shuffle, rewriter: Rewriter) -> bool:
    """shuffle(x, y, [0]) -> broadcast(x), for vectors of rank 0"""
    if op.v1.type.rank or len(op.mask) != 1:
        return False
    return replace_by_broadcast(rewriter, op, op.v2 if op.mask[0] else op.v1)
