"""Whether two boxes of one tensor or memref are the same, or apart."""

from __future__ import annotations

from typing import NamedTuple

from transformd.interpreter.analysis.formulas import is_never_negative
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.ir.interfaces.subset import Subset


class Span(NamedTuple):
    """One axis of a box."""

    start: Form
    size: Form
    stride: Form
    last: Form

    @staticmethod
    def fixed(start: int, size: int) -> Span:
        return Span(Form(start), Form(size), Form(1), Form(start + size - 1))

    def ends_before(self, other: Span) -> bool:
        if min(self.stride.literal or 0, other.stride.literal or 0) < 1:
            return False
        if self.last.terms == other.start.terms:
            return self.last.constant < other.start.constant
        return is_never_negative(other.start - self.last - 1)


def spans_of(reader: BoundsReader, subset: Subset) -> list[Span]:
    offsets = subset.offsets
    starts = reader.results(subset.map, offsets) if subset.map else reader.forms(offsets)
    rows = zip(starts, reader.forms(subset.sizes), reader.forms(subset.strides), strict=True)
    return [
        Span(start, size, stride, start + reader.combine("*", size - 1, stride))
        for start, size, stride in rows
    ]


def are_disjoint(first: list[Span], second: list[Span]) -> bool:
    """MLIR's `operatesOnDisjointSubset`. False means only that no proof was found."""
    pairs = zip(first, second, strict=True)
    return any(one.ends_before(other) or other.ends_before(one) for one, other in pairs)


def are_equivalent(first: list[Span], second: list[Span]) -> bool:
    """MLIR's `operatesOnEquivalentSubset`."""
    return all(
        lhs == rhs or (is_never_negative(lhs - rhs) and is_never_negative(rhs - lhs))
        for one, other in zip(first, second, strict=True)
        for lhs, rhs in zip(one[:3], other[:3], strict=True)
    )
