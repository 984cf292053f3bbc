"""Moves whole tensors and memrefs into and out of vectors that may be larger."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.indices import as_value, index_constant
from transformd.interpreter.build.shapes import shaped_type, sizes_of
from transformd.interpreter.build.vectors import poison, vector_type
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
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import arith, vector
from transformd.ir.dialects.vector import Extent, extents_of, vector_of
from transformd.ir.rewrite import Rewriter


def uniform(rewriter: Rewriter, type: Type, bits: int = 0) -> Value:
    """A constant scalar or splat."""
    value: Attribute
    if isinstance(type, VectorType):
        value = DenseElementsAttr.from_scalars(type, [bits])
    elif isinstance(type, FloatType):
        value = FloatAttr(bits, type)
    else:
        assert isinstance(type, IntegerType | IndexType)
        value = IntegerAttr(bits, type)
    return rewriter.create(arith.Constant, value=value, result=type).result


def origin(rewriter: Rewriter, value: Value) -> list[Value]:
    return [index_constant(rewriter, 0)] * shaped_type(value).rank


def mask_of(rewriter: Rewriter, sizes: Sequence[OpFoldResult], extents: Sequence[Extent]) -> Value:
    bounds = [as_value(rewriter, size) for size in sizes]
    return rewriter.create(vector.CreateMask, sizes=bounds, result=vector_of(extents, I1)).result


def insert_masked(rewriter: Rewriter, op: Operation, mask: Value | None) -> list[Value]:
    """Inserts a detached op, inside a `vector.mask` if there is a mask."""
    return rewriter.insert(vector.Mask.around(op, mask) if mask else op).results


def matches(value: Value, extents: Sequence[Extent]) -> list[bool]:
    """For each axis, whether the extent is known to be its size."""
    pairs = zip(shaped_type(value).shape, extents, strict=True)
    return [Extent(size) == extent for size, extent in pairs]


def read_whole(
    rewriter: Rewriter,
    source: Value,
    extents: Sequence[Extent],
    padding: Value | None = None,
    *,
    masked: bool = True,
) -> Value:
    """Lanes past the end hold `padding`, by a mask or else by being out of bounds."""
    element, exact = shaped_type(source).element, matches(source, extents)
    read = vector.TransferRead.build(
        rewriter.location,
        base=source,
        indices=origin(rewriter, source),
        padding=padding or poison(rewriter, element),
        in_bounds=[masked or each for each in exact],
        result=vector_of(extents, element),
    )
    mask = (
        mask_of(rewriter, sizes_of(rewriter, source), extents)
        if masked and not all(exact)
        else None
    )
    return insert_masked(rewriter, read, mask)[0]


def write_whole(
    rewriter: Rewriter, value: Value, dest: Value, *, masked: bool = True
) -> list[Value]:
    """Lanes past the end are dropped, by a mask or else by being out of bounds."""
    extents = extents_of(vector_type(value))
    exact = matches(dest, extents)
    write = vector.TransferWrite.build(
        rewriter.location,
        value=value,
        base=dest,
        indices=origin(rewriter, dest),
        in_bounds=[masked or each for each in exact],
    )
    mask = (
        mask_of(rewriter, sizes_of(rewriter, dest), extents) if masked and not all(exact) else None
    )
    return insert_masked(rewriter, write, mask)


def scalar_of(rewriter: Rewriter, value: Value) -> Value:
    """The element of a vector of rank 0. Any other vector stays."""
    if vector_type(value).rank:
        return value
    return rewriter.create(vector.Extract, source=value, position=[]).result


def as_vector(rewriter: Rewriter, value: Value) -> Value:
    """A scalar as a vector of rank 0. A vector stays."""
    if isinstance(value.type, VectorType):
        return value
    return rewriter.create(vector.Broadcast, source=value, result=vector_of((), value.type)).result


def transposed(rewriter: Rewriter, value: Value, order: Sequence[int]) -> Value:
    return rewriter.create(vector.Transpose, source=value, permutation=order).result


def reshaped(rewriter: Rewriter, value: Value, extents: Sequence[Extent]) -> Value:
    type = vector_of(extents, vector_type(value).element)
    return rewriter.create(vector.ShapeCast, source=value, result=type).result
