"""Prints a vector as loops that print its elements and the punctuation between them."""

from __future__ import annotations

from transformd.interpreter.build.arithmetic import binary
from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.build.vectors import strides_of
from transformd.interpreter.transforms.loops.parallel import open_nest
from transformd.interpreter.transforms.vector_patterns.emit import (
    branch,
    convert,
    extract,
    shape_cast,
)
from transformd.ir.core import IntegerType, Value, VectorType
from transformd.ir.dialects import arith, vector
from transformd.ir.dialects.vector import Extent, extents_of
from transformd.ir.rewrite import Point, Rewriter, RuleTable

RULES = RuleTable()


def _in_whole_bytes(rewriter: Rewriter, value: Value, type: VectorType) -> Value:
    """Back ends handle integers of an odd width badly."""
    element = type.element
    if not isinstance(element, IntegerType):
        return value
    width = 1 << (max(element.width, 8) - 1).bit_length()
    if width == element.width:
        return value

    def retyped(source: Value, new: IntegerType) -> Value:
        return rewriter.create(vector.BitCast, source=source, result=type.with_element(new)).result

    is_unsigned = element.width == 1 or element.signedness == "u"
    bits = retyped(value, IntegerType(element.width, ""))
    wide = convert(
        rewriter, arith.ExtUI if is_unsigned else arith.ExtSI, bits, IntegerType(width, "")
    )
    return retyped(wide, IntegerType(width, element.signedness))


def _punctuate(rewriter: Rewriter, mark: str) -> list[Value]:
    rewriter.create(vector.Print, punctuation=mark)
    return []


@RULES.on(vector.Print)
def print_by_elements(op: vector.Print, rewriter: Rewriter) -> bool:
    """print(v) -> for each i: print(v[i])"""
    type = op.source.type if op.source else None
    if (
        op.source is None
        or not isinstance(type, VectorType)
        or (type.rank > 1 and type.is_scalable)
    ):
        return False
    flat = _in_whole_bytes(rewriter, op.source, type)
    if type.rank > 1:
        flat = shape_cast(rewriter, flat, [Extent(type.count, False)])
    extents, point = extents_of(type) or (Extent(1, False),), []
    for size, is_scalable in extents:
        lower, upper, step = (index_constant(rewriter, number) for number in (0, size, 1))
        if is_scalable:
            upper = binary(rewriter, arith.MulI, upper, rewriter.create(vector.VScale).result)
        last = binary(rewriter, arith.SubI, upper, step)
        _punctuate(rewriter, "open")
        [loop] = open_nest(rewriter, [(lower, upper, step)])
        with rewriter.at(Point.after(loop)):
            _punctuate(rewriter, "close")
        point.append(loop.induction_variable)
        test = rewriter.create(arith.CmpI, predicate="ult", lhs=point[-1], rhs=last)
        branch(rewriter, test.result, (), lambda: _punctuate(rewriter, "comma"))
        rewriter.point = Point.before(test)
    at = None
    for index, stride in zip(point[::-1], strides_of([e.size for e in extents])[::-1], strict=True):
        term = binary(rewriter, arith.MulI, index_constant(rewriter, stride), index)
        at = binary(rewriter, arith.AddI, at, term) if at else term
    element = extract(rewriter, flat, *([at] if at and type.rank else []))
    rewriter.create(vector.Print, source=element, punctuation="no_punctuation")
    rewriter.set_before(op)
    _punctuate(rewriter, op.punctuation)
    rewriter.erase(op)
    return True
