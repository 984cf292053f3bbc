"""Moves whole tensors and memrefs into and out of vectors that may be larger."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.canonical.indices import as_value, index_constant
from transformd.interpreter.canonical.shapes import shaped_type, sizes_of
from transformd.interpreter.canonical.vector.values import vector_type
from transformd.ir.core import (
    I1,
    Attribute,
    DenseElementsAttr,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    Operation,
    Type,
    Value,
    VectorType,
)
from transformd.ir.define import Mixed
from transformd.ir.dialects import arith, ub, vector
from transformd.ir.dialects.vector import Extent, extents_of, vector_of
from transformd.ir.rewrite import Rewriter


def poison(rw: Rewriter, type: Type) -> Value:
    return rw.create(ub.Poison, result=type).result


def uniform(rw: Rewriter, type: Type, bits: int = 0) -> Value:
    """A constant scalar or splat."""
    value: Attribute
    if isinstance(type, VectorType):
        value = DenseElementsAttr.from_scalars(type, [bits])
    elif isinstance(type, FloatType):
        value = FloatAttr(bits, type)
    else:
        assert isinstance(type, IntegerType | IndexType)
        value = IntegerAttr(bits, type)
    return rw.create(arith.Constant, value=value, result=type).result


def origin(rw: Rewriter, value: Value) -> list[Value]:
    return [index_constant(rw, 0)] * shaped_type(value).rank


def mask_of(rw: Rewriter, sizes: Sequence[Mixed], extents: Sequence[Extent]) -> Value:
    bounds = [as_value(rw, size) for size in sizes]
    return rw.create(vector.CreateMask, sizes=bounds, result=vector_of(extents, I1)).result


def insert_masked(rw: Rewriter, op: Operation, mask: Value | None) -> list[Value]:
    """Inserts a detached op, inside a `vector.mask` if there is a mask."""
    return rw.insert(vector.Mask.around(op, mask) if mask else op).results


def matches(value: Value, extents: Sequence[Extent]) -> list[bool]:
    """For each axis, whether the extent is known to be its size."""
    pairs = zip(shaped_type(value).shape, extents, strict=True)
    return [Extent(size) == extent for size, extent in pairs]


def read_whole(
    rw: Rewriter,
    source: Value,
    extents: Sequence[Extent],
    padding: Value | None = None,
    *,
    masked: bool = True,
) -> Value:
    """Lanes past the end hold `padding`, by a mask or else by being out of bounds."""
    element, exact = shaped_type(source).element, matches(source, extents)
    read = vector.TransferRead.build(
        rw.location,
        base=source,
        indices=origin(rw, source),
        padding=padding or poison(rw, element),
        in_bounds=[masked or each for each in exact],
        result=vector_of(extents, element),
    )
    mask = mask_of(rw, sizes_of(rw, source), extents) if masked and not all(exact) else None
    return insert_masked(rw, read, mask)[0]


def write_whole(rw: Rewriter, value: Value, dest: Value, *, masked: bool = True) -> list[Value]:
    """Lanes past the end are dropped, by a mask or else by being out of bounds."""
    extents = extents_of(vector_type(value))
    exact = matches(dest, extents)
    write = vector.TransferWrite.build(
        rw.location,
        value=value,
        base=dest,
        indices=origin(rw, dest),
        in_bounds=[masked or each for each in exact],
    )
    mask = mask_of(rw, sizes_of(rw, dest), extents) if masked and not all(exact) else None
    return insert_masked(rw, write, mask)


def scalar_of(rw: Rewriter, value: Value) -> Value:
    """The element of a vector of rank 0. Any other vector stays."""
    if vector_type(value).rank:
        return value
    return rw.create(vector.Extract, source=value, position=[]).result


def as_vector(rw: Rewriter, value: Value) -> Value:
    """A scalar as a vector of rank 0. A vector stays."""
    if isinstance(value.type, VectorType):
        return value
    return rw.create(vector.Broadcast, source=value, result=vector_of((), value.type)).result


def transposed(rw: Rewriter, value: Value, order: Sequence[int]) -> Value:
    return rw.create(vector.Transpose, source=value, permutation=order).result


def reshaped(rw: Rewriter, value: Value, extents: Sequence[Extent]) -> Value:
    type = vector_of(extents, vector_type(value).element)
    return rw.create(vector.ShapeCast, source=value, result=type).result
