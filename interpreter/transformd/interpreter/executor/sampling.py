"""Shortens a loop over tiles to its first and last iterations, at the real sizes.

A loop is shortened only if its iterations write boxes that do not meet. What the iterations left
out may write is marked undefined, so whatever a sampled run does define is exactly what the whole
run would have given. The last iteration is the one with the remainder.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from transformd.interpreter.executor.buffers import Buffer
from transformd.interpreter.executor.faults import TooSparse
from transformd.interpreter.executor.intervals import Interval, Intervals
from transformd.interpreter.executor.meter import ARRAY_OP
from transformd.interpreter.executor.values import Array, Datum, assign, data_of, mask_of, undefined
from transformd.ir.core import Operation, RankedTensorType, Value
from transformd.ir.dialects import gpu, memref, scf, vector
from transformd.ir.interfaces.effects import effects_within, is_buffer, own_effects
from transformd.ir.interfaces.loop_like import ForLoop, LoopLike
from transformd.ir.interfaces.subset import Subset, SubsetOp
from transformd.ir.interfaces.view_like import ViewLike

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

_Target = int | Value
"""A result of the loop, by its number, or a buffer from outside it."""
_Writes = dict[_Target, list[Subset | None]]
"""None stands for any element."""
_Box = tuple[slice, ...]


@dataclass(frozen=True)
class Sampling:
    leading: int
    """How many iterations are kept before the last one."""
    applies_to: Callable[[Operation], bool]


class _Band(NamedTuple):
    """What the iterations left out may write of one target, and what the last one may."""

    target: _Target
    skipped: _Box
    last: _Box


class Shortcut:
    """How one run of a loop is shortened: `kept` has the indices to run, for each variable."""

    def __init__(self, machine: Machine, kept: list[Sequence[int]], bands: list[_Band]) -> None:
        self._machine, self.kept, self._bands = machine, kept, bands

    def skip(self, results: list[Datum]) -> None:
        """Stands for the iterations that are left out. `results` must be the loop's own."""
        for target, box, _ in self._bands:
            whole = self._contents(target, results)
            self._machine.meter.charge(ARRAY_OP + whole.size // 8)
            if isinstance(whole, Buffer):
                whole.undefined[box] = True
            elif isinstance(target, int):
                results[target] = assign(whole, box, undefined((), data_of(whole).dtype))

    def require_evidence(self, results: list[Datum]) -> None:
        for target, _, box in self._bands:
            whole = self._contents(target, results)
            marks = (whole.undefined if isinstance(whole, Buffer) else mask_of(whole))[box]
            if marks.size and marks.all():
                raise TooSparse("has a last tile that depends on those left out")

    def _contents(self, target: _Target, results: Sequence[Datum]) -> Datum:
        return results[target] if isinstance(target, int) else self._machine.values[target]


Shorten = Callable[[Sequence[range], Sequence[Datum]], Shortcut | None]
"""From the indices of each variable of a loop, and the first values of its results."""


def shortener(machine: Machine, loop: Operation) -> Shorten:
    model = LoopLike.of(loop) if machine.sampling else None
    variables = [[each.variable] for each in (model.ranges() if model else None) or ()]
    return shortener_over(machine, loop, variables, len(variables))


def shortener_over(
    machine: Machine, loop: Operation, variables: Sequence[Sequence[Value]], count: int
) -> Shorten:
    """Each variable is given by all of its names. Only the first `count` may be shortened."""
    sampling = machine.sampling
    writes = _writes(loop) if sampling and variables and sampling.applies_to(loop) else None
    if not (sampling and writes):
        return lambda ranges, results: None
    leading = sampling.leading

    def shorten(ranges: Sequence[range], results: Sequence[Datum]) -> Shortcut | None:
        if not all(ranges):
            return None
        shapes = {
            target: (results[target] if isinstance(target, int) else machine.values[target]).shape
            for target in writes
        }
        kept: list[Sequence[int]] = [*ranges]
        bands: list[_Band] = []
        for number, indices in enumerate(ranges[:count]):
            if len(indices) <= max(leading + 1, 2):
                continue
            machine.meter.allocate(loop, len(indices), 64, 3)
            machine.meter.charge(40 * ARRAY_OP * sum(map(len, writes.values())))
            rows = zip(variables, ranges, strict=True)
            known = {name: Interval(r[0], r[-1]) for names, r in rows for name in names}
            each = np.arange(len(indices), dtype=float) * indices.step + indices.start
            known |= dict.fromkeys(variables[number], Interval(each, each))
            intervals = Intervals(loop, machine.values, known)
            spans = {t: _spans(intervals, writes[t], shapes[t], len(indices)) for t in writes}
            tiled = [target for target in writes if any(map(_is_tiled, spans[target]))]
            if tiled and all(target in tiled or _is_scratch(target) for target in writes):
                kept[number] = [*indices[:leading], indices[-1]]
                bands += [
                    _Band(target, _hull(rows, slice(leading, -1)), _hull(rows, slice(-1, None)))
                    for target, rows in spans.items()
                ]
        machine.has_skipped |= bool(bands)
        return Shortcut(machine, kept, bands) if bands else None

    return shorten


def _spans(
    intervals: Intervals, subsets: Sequence[Subset | None], shape: Sequence[int], count: int
) -> list[tuple[Array, Array]]:
    """For each axis, where the writes of each iteration start, and where they end."""
    whole = [Interval(0, size - 1) for size in shape]
    boxes = [whole if each is None else intervals.box(each) for each in subsets]
    spans = []
    for size, *rows in zip(shape, *boxes, strict=True):
        # fmax and fmin take a bound that is NaN as unknown.
        start = np.fmin(np.fmax(reduce(np.minimum, (each.low for each in rows)), 0), size)
        end = np.fmax(np.fmin(reduce(np.maximum, (each.high for each in rows)) + 1, size), start)
        spans.append((np.broadcast_to(start, count), np.broadcast_to(end, count)))
    return spans


def _is_tiled(span: tuple[Array, Array]) -> bool:
    start, end = span
    return bool(np.all(end[:-1] <= start[1:]))


def _hull(spans: Sequence[tuple[Array, Array]], iterations: slice) -> _Box:
    return tuple(
        slice(int(low[iterations].min()), int(end[iterations].max())) for low, end in spans
    )


def _is_scratch(target: _Target) -> bool:
    """Whether it is a local buffer, which each iteration may fill anew."""
    op = None if isinstance(target, int) else target.op
    while op and ViewLike.of(op) and op.operands:
        op = op.operands[0].op
    return op is not None and any(effect.kind == "allocate" for effect in own_effects(op))


def _writes(loop: Operation) -> _Writes | None:
    """All that an iteration changes, or None if that cannot be told."""
    tensors = [each for each in loop.results if isinstance(each.type, RankedTensorType)]
    if not all(each in tensors or _passed_through(each) for each in loop.results):
        return None
    found: _Writes = {}
    for result in tensors:
        if subsets := [*_updates(result)]:
            found[result.index] = subsets
    for effect in effects_within(loop):
        buffer, subset = effect.target, effect.subset
        if not effect.changes or (isinstance(buffer, Value) and not is_buffer(buffer)):
            continue
        if isinstance(effect.op, gpu.Barrier) and isinstance(loop, gpu.Launch):
            continue  # what the other threads write is among these effects
        while isinstance(buffer, Value) and loop.defines_inside(buffer):
            op = buffer.op
            if isinstance(loop, gpu.Launch) and buffer in loop.buffers:
                break
            if init := _passed_through(buffer):
                buffer = init
                continue
            if op and any(each.kind == "allocate" for each in own_effects(op)):
                break
            view = ViewLike.of(op)
            subset = (
                Subset(op.offsets, op.sizes, op.strides) if type(op) is memref.SubView else None
            )
            buffer = view.source(buffer) if view else None
        else:
            if not isinstance(buffer, Value) or effect.kind == "free":
                return None
            found.setdefault(buffer, []).append(subset)
    return found


def _passed_through(value: Value) -> Value | None:
    """The init of a buffer that a loop carries and never replaces, as after bufferization."""
    loop = value.op or (value.block.parent if value.block else None)
    if not (isinstance(loop, ForLoop) and is_buffer(value)):
        return None
    number = value.index if value.op else value.index - 1
    yielded: Value | None = loop.yielded[number]
    while yielded and yielded.op:
        yielded = _passed_through(yielded)
    return loop.inits[number] if yielded is loop.iter_args[number] else None


def _updates(result: Value) -> Iterator[Subset | None]:
    """Each write on the way from a loop's init to its result."""
    loop = result.op
    if isinstance(loop, scf.Forall):
        for update in loop.in_parallel.updates:
            access = SubsetOp.of(update)
            if access is None or access.container is loop.region_outs[result.index]:
                yield access.subset() if access else None
        return
    if not isinstance(loop, ForLoop):
        yield None
        return
    value = loop.yielded[result.index]
    while value is not loop.iter_args[result.index]:
        op = value.op
        if isinstance(op, ForLoop | scf.Forall):
            yield from _updates(value)
            value = op.operands[value.index - len(op.results)]
        elif isinstance(op, vector.Mask):
            value = op.regions[0].entry.terminator.operands[value.index]
        elif (access := SubsetOp.of(op)) and access.is_insertion:
            yield access.subset()
            value = access.container
        else:
            yield None
            return
