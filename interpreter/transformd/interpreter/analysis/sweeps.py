"""How the boxes that a nest of loops visits lie on a tensor."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from transformd.interpreter.analysis.affine_composition import bind, compose
from transformd.interpreter.analysis.loops import trip_counts
from transformd.ir.core import DYNAMIC, AffineMap, Operation, ShapedType, Value
from transformd.ir.core.affine_expr import Dim
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, scf
from transformd.ir.dialects.boxed import OffsetSizeAndStride

_MOST_BOXES = 4096


class Sweep(NamedTuple):
    """Whether each element is visited at least once, and at most once. None is unknown."""

    covers: bool | None
    is_disjoint: bool | None


def _counted_by(value: Value) -> scf.CountedLoop | None:
    loop = value.block.parent if value.op is None and value.block else None
    return loop if isinstance(loop, scf.CountedLoop) and value.index < loop.rank else None


def known_divisor(index: OpFoldResult) -> int:
    """A number that always divides `index`; 0 if that is always 0."""
    applied = compose(bind(AffineMap.identity(1), [index]))
    scaled = [Dim(at) * _stride(value) for at, value in enumerate(applied.operands)]
    dims = applied.map.num_dims
    return abs(applied.map.results[0].substitute(scaled[:dims], scaled[dims:]).known_divisor)


def _stride(value: Value) -> int:
    if (loop := _counted_by(value)) is None:
        return 1
    lower, step = (
        constant_int(loop.lower_bounds[value.index]),
        constant_int(loop.steps[value.index]),
    )
    return math.gcd(lower, step) if lower is not None and step else 1


def sweep(part: OffsetSizeAndStride, shape: Sequence[int], outermost: Operation) -> Sweep:
    """Of the box of `part`, over all iterations of `outermost` and the loops inside it."""
    if 0 in shape:
        return Sweep(True, True)
    around = [op for op in part.ancestors() if outermost.contains(op)]
    loops = [op for op in around if isinstance(op, scf.CountedLoop)]
    trips = {
        variable: count
        for loop in loops
        for variable, count in zip(loop.induction_variables, trip_counts(loop), strict=True)
    }
    axes = [
        _Axis(offset, size, trips) for offset, size in zip(part.offsets, part.sizes, strict=True)
    ]
    moving = [variable for axis in axes for variable in axis.variables]
    idle = [count for variable, count in trips.items() if variable not in moving]
    repeats = any(count not in (0, 1) for count in idle)
    if len(loops) < len(around) or len(set(moving)) < len(moving) or 0 in idle:
        return Sweep(None, False if repeats else None)
    found = [axis.sweep(extent) for axis, extent in zip(axes, shape, strict=True)]
    covers = _all([each.covers for each in found] + [None] * (None in idle))
    return Sweep(covers, _all([each.is_disjoint for each in found] + [not repeats]))


def _all(facts: Sequence[bool | None]) -> bool | None:
    return False if False in facts else None if None in facts else True


def moving_with(indices: Sequence[OpFoldResult], variables: Container[Value]) -> list[Value]:
    """Those of `variables` that the indices are computed from."""
    found, pending = [], [each for each in dict.fromkeys(indices) if isinstance(each, Value)]
    seen = set(pending)
    while pending:
        value = pending.pop()
        if value in variables:
            found.append(value)
        elif value.op and not any(isinstance(t, ShapedType) for t in value.op.operand_types):
            pending += [each for each in dict.fromkeys(value.op.operands) if each not in seen]
            seen.update(value.op.operands)
    return found


class _Axis:
    """An offset and a size, as functions of the induction variables in `trips`."""

    def __init__(
        self, offset: OpFoldResult, size: OpFoldResult, trips: dict[Value, int | None]
    ) -> None:
        self.offset, self.size, self.trips = offset, size, trips
        self.variables = moving_with([offset, size], trips)

    def sweep(self, extent: int) -> Sweep:
        spans = []
        for known in self._iterations():
            offset, size = _evaluate(self.offset, known), _evaluate(self.size, known)
            if offset is None or size is None:
                return Sweep(None, None if self.variables else True)
            spans.append((offset, offset + size))
        if not spans:
            return Sweep(None, None)
        spans = sorted(span for span in spans if span[0] < span[1])
        reached = 0
        for start, end in spans:
            reached = max(reached, end) if start <= reached else reached
        is_disjoint = all(first[1] <= second[0] for first, second in pairwise(spans))
        return Sweep(None if extent == DYNAMIC else reached >= extent, is_disjoint)

    def _iterations(self) -> Iterator[dict[Value, int | None]]:
        """None at all where they are unknown or too many."""
        ranges = []
        for variable in self.variables:
            loop, count = _counted_by(variable), self.trips[variable]
            assert loop
            lower = constant_int(loop.lower_bounds[variable.index])
            step = constant_int(loop.steps[variable.index])
            if lower is None or not step or count is None or count > _MOST_BOXES:
                return
            ranges.append(range(lower, lower + count * step, step))
        if math.prod(map(len, ranges)) <= _MOST_BOXES:
            for row in product(*ranges):
                yield dict(zip(self.variables, row, strict=True))


def _evaluate(index: OpFoldResult, known: dict[Value, int | None]) -> int | None:
    if isinstance(index, int):
        return index
    if index not in known:
        known[index] = constant_int(index)
        if isinstance(op := index.op, affine.Apply | affine.Extremum):
            inputs = [n for each in op.operands if (n := _evaluate(each, known)) is not None]
            if len(inputs) == len(op.operands) and (results := op.map.evaluate(inputs)):
                known[index] = max(results) if isinstance(op, affine.Max) else min(results)
    return known[index]
