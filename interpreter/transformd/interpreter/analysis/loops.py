"""How many times a loop runs."""

from __future__ import annotations

from transformd.ir.core import IntegerAttr, Operation, Value, constant_of
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, scf


def trip_count(
    lower: OpFoldResult, upper: OpFoldResult, step: OpFoldResult, *, is_unsigned: bool = False
) -> int | None:
    """The number of points in `lower..upper`, if known. A step that is not positive gives none."""
    span, stride = _span(lower, upper, is_unsigned), _known(step, is_unsigned)
    if (span is not None and span <= 0) or (stride is not None and stride <= 0):
        return 0
    if span is None or stride is None:
        return None
    return -(-span // stride)


def trips_of(loop: Operation) -> int | None:
    """Of an `scf.for`. It is asked each time that something in the loop changes."""
    bounds, is_unsigned = loop.operands, loop.get_attr("unsignedCmp") is not None
    return trip_count(bounds[0], bounds[1], bounds[2], is_unsigned=is_unsigned)


def trip_counts(loop: scf.CountedLoop) -> list[int | None]:
    """One for each dimension."""
    if isinstance(loop, scf.For):
        return [trips_of(loop)]
    ranges = zip(loop.lower_bounds, loop.upper_bounds, loop.steps, strict=True)
    return [trip_count(*each) for each in ranges]


def _known(index: OpFoldResult, is_unsigned: bool) -> int | None:
    if is_unsigned and isinstance(index, Value):
        found = constant_of(index)
        return found.unsigned if isinstance(found, IntegerAttr) else None
    return constant_int(index)


def _span(lower: OpFoldResult, upper: OpFoldResult, is_unsigned: bool) -> int | None:
    if lower is upper:
        return 0
    start, stop = _known(lower, is_unsigned), _known(upper, is_unsigned)
    if start is not None and stop is not None:
        return stop - start
    add = upper.defined_by(arith.AddI) if isinstance(upper, Value) else None
    if add and add.lhs is lower and ("nuw" if is_unsigned else "nsw") in add.overflow_flags:
        return _known(add.rhs, is_unsigned)
    return None
