"""Spells work on integers of less than a byte as shifts and masks of wider ones, little-endian."""

from __future__ import annotations

from itertools import zip_longest
from typing import NamedTuple

from transformd.interpreter.build.arithmetic import binary
from transformd.interpreter.build.vectors import shape_of, vector_type
from transformd.interpreter.transforms.vector_patterns.emit import (
    convert,
    dense,
    shuffle,
    transpose,
)
from transformd.ir.core import (
    FloatType,
    IntegerAttr,
    IntegerType,
    Type,
    Value,
    VectorType,
    element_of,
)
from transformd.ir.define import Op
from transformd.ir.dialects import arith, vector
from transformd.ir.dialects.vector import Extent, vector_of
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()
_BYTE = IntegerType(8)


def _width(value: Value) -> int:
    """That of an element of a vector; 0 for anything else, and for an index."""
    element = value.type.element if isinstance(value.type, VectorType) else None
    return element.width if isinstance(element, IntegerType | FloatType) else 0


def _is_of_bytes(value: Value) -> bool:
    return _width(value) > 0 and _width(value) % 8 == 0 and not vector_type(value).is_scalable


def _fills_bytes(value: Value) -> bool:
    return bool(shape_of(value)) and shape_of(value)[-1] * _width(value) % 8 == 0


def _with_constant(rewriter: Rewriter, kind: type[Op], value: Value, *numbers: int) -> Value:
    type = vector_type(value)
    assert isinstance(type.element, IntegerType)
    wrapped = [IntegerAttr(number, type.element).value for number in numbers]
    return binary(rewriter, kind, value, dense(rewriter, type, wrapped))


def _resized(
    rewriter: Rewriter, value: Value, element: Type, widen: type[arith.Cast] = arith.ExtUI
) -> Value:
    assert isinstance(element, IntegerType)
    if _width(value) == element.width:
        return value
    return convert(
        rewriter, arith.TruncI if element.width < _width(value) else widen, value, element
    )


def _field(rewriter: Rewriter, bytes: Value, start: int, width: int, is_signed: bool) -> Value:
    """Bits `start` onward of each byte, extended to the byte."""
    above = 8 - start - width
    if is_signed:
        raised = _with_constant(rewriter, arith.ShLI, bytes, above) if above else bytes
        return _with_constant(rewriter, arith.ShRSI, raised, 8 - width)
    lowered = _with_constant(rewriter, arith.ShRUI, bytes, start) if start else bytes
    return _with_constant(rewriter, arith.AndI, lowered, (1 << width) - 1) if above else lowered


@RULES.on(arith.ExtSI, arith.SIToFP, arith.ExtUI, arith.UIToFP, benefit=2)
def extend_from_bytes(op: arith.Cast, rewriter: Rewriter) -> bool:
    """ext(i4 or i2) -> ext(interleave(the fields of each byte))"""
    width = _width(op.input)
    if width not in (2, 4) or not _is_of_bytes(op.result) or not _fills_bytes(op.input):
        return False
    *outer, last = shape_of(op.input)
    packed = vector_of(map(Extent, [*outer, last * width // 8]), _BYTE)
    bytes = rewriter.create(vector.BitCast, source=op.input, result=packed).result
    is_signed = isinstance(op, arith.ExtSI | arith.SIToFP)
    parts = [_field(rewriter, bytes, start, width, is_signed) for start in range(0, 8, width)]
    while half := len(parts) // 2:
        parts = [
            binary(rewriter, vector.Interleave, parts[n], parts[n + half]) for n in range(half)
        ]
    element = element_of(op.result.type)
    rewriter.replace(
        op, parts if element is _BYTE else [convert(rewriter, type(op), parts[0], element)]
    )
    return True


@RULES.on(arith.TruncI, benefit=2)
def truncate_into_bytes(op: arith.TruncI, rewriter: Rewriter) -> bool:
    """trunci(v) to i4 -> bitcast(even & 15 | odd << 4)"""
    if _width(op.result) != 4 or not _is_of_bytes(op.input) or not _fills_bytes(op.result):
        return False
    even, odd = rewriter.create(
        vector.Deinterleave, source=_resized(rewriter, op.input, _BYTE)
    ).results
    low, high = (
        _with_constant(rewriter, arith.AndI, even, 15),
        _with_constant(rewriter, arith.ShLI, odd, 4),
    )
    rewriter.replace_with(
        op, vector.BitCast, source=binary(rewriter, arith.OrI, low, high), result=op.result.type
    )
    return True


class _Run(NamedTuple):
    """Bits of one source lane, and where they go in a lane of the result."""

    lane: int
    start: int
    width: int
    place: int


def _runs(lane: int, old: int, new: int) -> list[_Run]:
    """What a lane of `new` bits is made of, when the source has lanes of `old` bits."""
    runs, place = [], 0
    while place < new:
        source, start = divmod(lane * new + place, old)
        runs.append(_Run(source, start, min(old - start, new - place), place))
        place += runs[-1].width
    return runs


def _regrouped(rewriter: Rewriter, cast: vector.BitCast, source: Value) -> Value:
    """The lanes of `cast`, in the low bits of wider ones. `source` has its input in that way."""
    old, new, count = _width(cast.source), _width(cast.result), cast.result.type.count
    rewriter.budget.reserve_output(count + cast.source.type.count, cast.location)
    if _width(source) < new:
        source = _resized(rewriter, source, IntegerType(-(-new // 8) * 8))
    total: Value | None = None
    for runs in zip_longest(*(_runs(lane, old, new) for lane in range(count))):
        places = [run.place if run else new % _width(source) for run in runs]
        lanes, starts, counts, _ = zip(*(run or _Run(0, 0, 0, 0) for run in runs), strict=True)
        masks = [((1 << bits) - 1) << start for start, bits in zip(starts, counts, strict=True)]
        part = _with_constant(
            rewriter, arith.AndI, shuffle(rewriter, source, source, lanes), *masks
        )
        part = _with_constant(rewriter, arith.ShRUI, part, *starts)
        part = _with_constant(rewriter, arith.ShLI, part, *places)
        total = binary(rewriter, arith.OrI, total, part) if total else part
    assert total
    return total


def _is_integer_row(cast: vector.BitCast) -> bool:
    elements = cast.source.type.element, cast.result.type.element
    is_signless = all(isinstance(each, IntegerType) and not each.signedness for each in elements)
    return is_signless and cast.source.type.rank == 1


@RULES.on(vector.BitCast)
def bit_cast_of_truncation(op: vector.BitCast, rewriter: Rewriter) -> bool:
    """bitcast(trunci(v)) -> shuffles, masks and shifts of v"""
    narrowing = op.source.defined_by(arith.TruncI)
    if not narrowing or not _is_integer_row(op) or not _is_of_bytes(op.result):
        return False
    rewriter.replace(
        op, [_resized(rewriter, _regrouped(rewriter, op, narrowing.input), op.result.type.element)]
    )
    return True


@RULES.on(arith.ExtUI, arith.ExtSI)
def extension_of_bit_cast(op: arith.ExtUI | arith.ExtSI, rewriter: Rewriter) -> bool:
    """ext(bitcast(v)) -> shuffles, masks and shifts of v"""
    cast = op.input.defined_by(vector.BitCast)
    if not cast or not _is_integer_row(cast) or not _is_of_bytes(op.result):
        return False
    lanes = _regrouped(rewriter, cast, cast.source)
    if isinstance(op, arith.ExtSI) and (spare := _width(lanes) - _width(op.input)):
        lanes = _with_constant(
            rewriter, arith.ShRSI, _with_constant(rewriter, arith.ShLI, lanes, spare), spare
        )
    rewriter.replace(op, [_resized(rewriter, lanes, element_of(op.result.type), type(op))])
    return True


@RULES.on(vector.Transpose)
def transpose_of_bytes(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose(narrow) -> trunci(transpose(extsi(narrow)))"""
    element = op.source.type.element
    if not isinstance(element, IntegerType) or element.signedness or not 0 < element.width < 8:
        return False
    wide = transpose(rewriter, _resized(rewriter, op.source, _BYTE, arith.ExtSI), op.permutation)
    rewriter.replace(op, [_resized(rewriter, wide, element)])
    return True
