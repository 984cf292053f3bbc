"""Whether two boxes of one tensor or memref are the same, or apart."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from itertools import product
from typing import NamedTuple

from transformd.interpreter.analysis.formulas import is_never_negative
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.ir.interfaces.subset import Subset

_MOST_CELLS = 27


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


class Neighbours:
    """Finds the boxes that may meet one, with no look at most of those that cannot.

    Unrolled code has hundreds that differ only by constants. Such boxes lie in a grid whose cells
    have their size, where only those in adjacent cells can meet.
    """

    def __init__(self, boxes: Sequence[list[Span] | None]) -> None:
        self._grids: dict[Hashable, dict[tuple[int, ...], list[int]]] = {}
        for number, box in enumerate(boxes):
            grid, cells = _placed(box)
            own = tuple(each[0] for each in cells)
            self._grids.setdefault(grid, {}).setdefault(own, []).append(number)

    def of(self, box: list[Span] | None) -> list[int]:
        """The numbers of the boxes that are left to compare with `box`, in order."""
        own, cells = _placed(box)
        near = [n for cell in product(*cells) for n in self._grids.get(own, {}).get(cell, ())]
        others = [grid for key, grid in self._grids.items() if key != own]
        return sorted(near + [n for grid in others for group in grid.values() for n in group])


def _placed(box: list[Span] | None) -> tuple[Hashable, list[tuple[int, ...]]]:
    """A box's grid, and along each axis of that, its own cell and those that it may reach."""
    grid: list[Hashable] = []
    cells: list[tuple[int, ...]] = []
    for span in box or ():
        start, extent = span.start.constant, span.last.constant - span.start.constant + 1
        is_regular = span.start.terms == span.last.terms and (span.stride.literal or 0) > 0
        is_whole = extent >= 1 and start % 1 == extent % 1 == 0
        if is_regular and is_whole and math.prod(map(len, cells)) < _MOST_CELLS:
            reach = (at // extent for at in (start, start - extent + 1, start + extent - 1))
            grid.append((span.start.terms, extent))
            cells.append(tuple(dict.fromkeys(reach)))
        else:
            grid.append(None)
    return tuple(grid), cells


def are_equivalent(first: list[Span], second: list[Span]) -> bool:
    """MLIR's `operatesOnEquivalentSubset`."""
    return all(
        lhs == rhs or (is_never_negative(lhs - rhs) and is_never_negative(rhs - lhs))
        for one, other in zip(first, second, strict=True)
        for lhs, rhs in zip(one[:3], other[:3], strict=True)
    )
