"""What the vector rules ask of values: constants, splats, masks and row-major positions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import cycle, zip_longest

from transformd.interpreter.analysis.constants import constant_scalar, is_poison
from transformd.ir.core import (
    Attribute,
    DenseElementsAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Operation,
    Type,
    Value,
    VectorType,
    constant_of,
    element_of,
)
from transformd.ir.define import Op
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, ub, vector
from transformd.ir.interfaces.reduction import Combining
from transformd.ir.models.arith import FLOAT_COMBINERS, INTEGER_COMBINERS
from transformd.ir.rewrite import Rewriter

MOST_ELEMENTS = 256
"""A larger constant is changed only where that does not leave two of them."""
_MOST_EXPANDED = 1 << 20


def vector_type(value: Value) -> VectorType:
    assert isinstance(value.type, VectorType)
    return value.type


def shape_of(value: Value) -> tuple[int, ...]:
    """That of a scalar is empty."""
    return value.type.shape if isinstance(value.type, VectorType) else ()


def dense_of(value: Value) -> DenseElementsAttr | None:
    found = constant_of(value)
    return found if isinstance(found, DenseElementsAttr) else None


def uniform_as(value: Value, type: Type) -> Attribute | None:
    """Poison, or a constant whose elements are all one, under another shape or as a scalar."""
    if constant_of(value) is None:
        return None
    if is_poison(value):
        return ub.POISON
    element = constant_scalar(value)
    if element and isinstance(type, VectorType):
        return DenseElementsAttr.of(type, [element])
    return element


def splatted(value: Value) -> Value | None:
    """The scalar that `value` is a broadcast of."""
    maker = value.defined_by(vector.Broadcast)
    return maker.source if maker and not isinstance(maker.source.type, VectorType) else None


def replace_by_broadcast(rewriter: Rewriter, op: Operation, source: Value | None) -> bool:
    """Does nothing without a `source`, or with one that does not broadcast to the op's type."""
    type = op.results[0].type
    if (
        not source
        or not isinstance(type, VectorType)
        or vector.Broadcast.obstacle(source.type, type)
    ):
        return False
    rewriter.replace_with(op, vector.Broadcast, source=source, result=type)
    return True


def replace_by_shape_cast(rewriter: Rewriter, op: Operation, source: Value) -> bool:
    """Does nothing unless `source` and the op's result are vectors of as many elements."""
    before, after = source.type, op.results[0].type
    if not (isinstance(before, VectorType) and isinstance(after, VectorType)):
        return False
    if (before.count, sum(before.scalable)) != (after.count, sum(after.scalable)):
        return False
    rewriter.replace_with(op, vector.ShapeCast, source=source, result=after)
    return True


def replace_by_truth(rewriter: Rewriter, op: Operation, truth: bool) -> None:
    type = vector_type(op.results[0])
    value = DenseElementsAttr.from_scalars(type, [truth])
    rewriter.replace_with(op, arith.Constant, value=value, result=type)


def mask_state(mask: Value) -> bool | None:
    """Whether every lane is on, where all are known to be alike."""
    maker = mask.op
    if isinstance(maker, vector.ConstantMask):
        is_full = maker.sizes == (maker.result.type.shape or (1,))
        return is_full if is_full or not any(maker.sizes) else None
    if isinstance(maker, vector.CreateMask):
        known = [size for size in map(constant_int, maker.sizes) if size is not None]
        return False if any(size <= 0 for size in known) else None
    lane = constant_scalar(mask)
    return bool(lane.value) if isinstance(lane, IntegerAttr) else None


def linear_index(position: Sequence[int], shape: Sequence[int]) -> int:
    """The row-major number of the first element under `position`, which may be partial."""
    index = 0
    for at, size in zip_longest(position, shape, fillvalue=0):
        index = index * size + at
    return index


def position_of(index: int, shape: Sequence[int]) -> list[int]:
    position = []
    for size in reversed(shape):
        index, at = divmod(index, size)
        position.append(at)
    return position[::-1]


def strides_of(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def walk_box(sizes: Sequence[int], strides: Sequence[int], start: int = 0) -> list[int]:
    """The numbers of a strided box's elements, in row-major order."""
    numbers = [start]
    for size, stride in zip(sizes, strides, strict=True):
        numbers = [number + step * stride for number in numbers for step in range(size)]
    return numbers


def box_of(whole: VectorType, offsets: Sequence[int], part: Sequence[int]) -> list[int]:
    """The numbers of the elements of a box whose shape lines up with the last dimensions."""
    strides = strides_of(whole.shape)[whole.rank - len(part) :]
    return walk_box(part, strides, linear_index(offsets, whole.shape))


def constant_part(whole: Value, offsets: Sequence[int], type: Type) -> Attribute | None:
    """The element or box of a constant that starts at `offsets`."""
    dense = dense_of(whole)
    if dense is None or dense.is_splat:
        return uniform_as(whole, type) if dense else None
    if not isinstance(type, VectorType):
        return dense.element(linear_index(offsets, dense.type.shape))
    numbers = box_of(vector_type(whole), offsets, type.shape)
    return DenseElementsAttr.of(type, [dense.element(number) for number in numbers])


def constant_with(whole: Value, offsets: Sequence[int], part: Value) -> Attribute | None:
    """A constant with the element or box at `offsets` replaced by another constant."""
    type, old = vector_type(whole), dense_of(whole)
    new = dense_of(part) or uniform_as(part, type)
    if old is None or not isinstance(new, DenseElementsAttr) or type.is_scalable:
        return None
    if old.is_splat and old.data == new.data:
        return old
    if type.count > _MOST_EXPANDED:
        return None
    scalars = old.scalars() * (type.count if old.is_splat else 1)
    for number, scalar in zip(box_of(type, offsets, shape_of(part)), cycle(new.scalars())):
        scalars[number] = scalar
    return DenseElementsAttr.from_scalars(type, scalars)


def poison(rewriter: Rewriter, type: Type) -> Value:
    return rewriter.create(ub.Poison, result=type).result


def combiner_of(kind: str, type: Type) -> type[Op] | None:
    """The arith op for a combining kind on scalars or vectors of `type`."""
    element = element_of(type)
    if isinstance(element, IntegerType) and element.signedness:
        return None
    return (FLOAT_COMBINERS if isinstance(element, FloatType) else INTEGER_COMBINERS).get(kind)


def combining_kind(op: Operation) -> str | None:
    """The inverse of `combiner_of`."""
    model = Combining.of(op)
    return model.kind if model else None
