"""The values that padding is made of, and the `tensor.pad` that adds them."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.indices import affine_apply
from transformd.interpreter.build.layouts import pad_with
from transformd.interpreter.build.shapes import dim
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling.empty_tiles import require_readable
from transformd.ir.core import (
    DYNAMIC,
    ArrayAttr,
    Attribute,
    ComplexType,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    Type,
    Value,
)
from transformd.ir.core.affine_expr import Dim
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import arith, complex, linalg, ub
from transformd.ir.dialects.slicing import static_shape
from transformd.ir.rewrite import Builder, Rewriter


def zero_of(type: Type) -> Attribute | None:
    """None for a type that `constant` cannot make."""
    match type:
        case FloatType():
            return FloatAttr.of(0, type)
        case IndexType() | IntegerType(_, ""):
            return IntegerAttr(0, type)
        case ComplexType(element) if part := zero_of(element):
            return ArrayAttr((part, part))
    return None


def constant(rewriter: Builder, filler: Attribute, type: Type) -> Value:
    if filler is ub.POISON:
        return rewriter.create(ub.Poison, result=type).result
    kind = complex.Constant if isinstance(filler, ArrayAttr) else arith.Constant
    return rewriter.insert(kind([], [type], {"value": filler})).results[0]


def filler_for(op: linalg.Structured, number: int, given: Sequence[Attribute]) -> Attribute:
    """What to pad an operand with: zero, if the author gave no values at all."""
    type = linalg.scalar_of(op.operands[number].type)
    found = (given[number] if number < len(given) else None) if given else zero_of(type)
    if found is None:
        raise CannotApply(f"`padding_values` has no value for operand #{number}, of '{type}'")
    if isinstance(type, IntegerType) and type.signedness and found is not ub.POISON:
        raise CannotApply(f"no constant has the type of operand #{number}, '{type}'")
    return found


def pad_high(
    rewriter: Rewriter,
    source: Value,
    sizes: Sequence[OpFoldResult | None],
    filler: Value,
    *,
    nofold: bool = False,
) -> Value:
    """Extends each axis at its end, to its size. None leaves a dynamic axis as it is."""
    require_readable(rewriter, source)
    high = [
        0
        if size is None
        else affine_apply(rewriter, Dim(0) - Dim(1), [size, dim(rewriter, source, axis)])
        for axis, size in enumerate(sizes)
    ]
    shape = static_shape([DYNAMIC if size is None else size for size in sizes])
    return pad_with(rewriter, source, filler, shape, high, nofold=nofold).result
