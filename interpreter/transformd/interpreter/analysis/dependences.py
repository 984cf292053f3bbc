"""Which accesses to memory must keep their order.

`may_conflict` never misses a dependence, and `certain_dependences` never invents one. What lies
between the two is for the author of a script to promise.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from transformd.interpreter.analysis.bounds import constant_difference
from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.analysis.loops import trip_counts
from transformd.ir.core import MemRefType, Operation, Value
from transformd.ir.core.traits import ALLOCATES, FREES, WRITES, Effects
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import scf

_BUFFER_POSITIONS = {
    "memref.load": 0,
    "memref.store": 1,
    "vector.load": 0,
    "vector.store": 1,
    "vector.transfer_read": 0,
    "vector.transfer_write": 1,
}
_MOST_PAIRS = 10_000


class Dependence(NamedTuple):
    """`first`, and `second` at `distance` iterations later, touch one element; one writes it."""

    first: Operation
    second: Operation
    distance: int


def _effects(ops: Iterable[Operation]) -> Effects:
    return frozenset(effect for op in ops for effect in op.effects()) - ALLOCATES


def may_conflict(some: Iterable[Operation], others: Iterable[Operation]) -> bool:
    """Whether the two groups might not commute. Any two buffers may overlap."""
    left, right = _effects(some), _effects(others)
    return bool(left and right and (left | right) & (WRITES | FREES))


def certain_dependences(first: scf.For, second: scf.For) -> Iterator[Dependence]:
    """Between the bodies of two loops over one range, or of a loop and itself."""
    step, [trips] = constant_int(first.step), trip_counts(first)
    if not step:
        return
    others = _sweeps(second)
    for path, accesses in _sweeps(first).items():
        for (one, start), (other, later) in islice(
            product(accesses, others.get(path, ())), _MOST_PAIRS
        ):
            distance, rest = divmod(start - later, step)
            is_reached = not rest and (trips is None or abs(distance) < trips)
            if is_reached and may_conflict([one], [other]):
                yield Dependence(one, other, distance)


def _sweeps(loop: scf.For) -> dict[object, list[tuple[Operation, int]]]:
    """Groups the accesses that follow one path through a buffer, each with how far it is ahead."""
    found: dict[object, list[tuple[Operation, int]]] = {}
    for op in loop.body.entry:
        if (element := _first_element(op)) is None:
            continue
        buffer, indices = element
        leads = [constant_difference(index, loop.induction_variable) for index in indices]
        lead = next((each for each in leads if each is not None), None)
        if lead is not None:
            path = [
                as_mixed(index) if ahead is None else ("moves", ahead - lead)
                for index, ahead in zip(indices, leads, strict=True)
            ]
            found.setdefault((buffer, *path), []).append((op, lead))
    return found


def _first_element(op: Operation) -> tuple[Value, Sequence[Value]] | None:
    at = _BUFFER_POSITIONS.get(op.name)
    if at is None or getattr(op, "mask", None):
        return None
    buffer = op.operands[at]
    if not isinstance(buffer.type, MemRefType):
        return None
    return buffer, op.operands[at + 1 : at + 1 + buffer.type.rank]
