"""Picks the pairs of accesses that need comparing, with no look at most of the others.

An unrolled body has hundreds of accesses to one buffer, which are alike or a constant apart.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from transformd.interpreter.analysis.linear_forms import Form, greatest
from transformd.interpreter.legality.accesses import Element

_MOST_CELLS = 64


class Use(NamedTuple):
    """What an access does to its element."""

    changes: bool
    update: str | None
    """How it accumulates, if such updates may be regrouped."""

    def conflicts_with(self, other: Use) -> bool:
        is_regrouped = self.update is not None and self.update == other.update
        return (self.changes or other.changes) and not is_regrouped


def first_and_last(keys: Sequence[Hashable]) -> list[int]:
    """The first and the last position of each key, in order."""
    last = {key: at for at, key in enumerate(keys)}
    first = {key: at for at, key in reversed([*enumerate(keys)])}
    return sorted({*first.values(), *last.values()})


def candidates(
    some: Sequence[Use], others: Sequence[Use], elements: Sequence[Element]
) -> Iterator[tuple[int, int]]:
    """In order, the positions of each two uses that conflict and may be of one element.

    `elements` are those of `some` and then of `others`, all in one buffer.
    """
    cells = cells_of(elements)
    found: dict[Hashable, dict[Use, list[int]]] = {}
    for at, use in enumerate(others):
        for cell in cells[len(some) + at]:
            found.setdefault(cell, {}).setdefault(use, []).append(at)
    for at, use in enumerate(some):
        groups = [group for cell in cells[at] for group in found.get(cell, {}).items()]
        near = {n for other, numbers in groups if use.conflicts_with(other) for n in numbers}
        yield from ((at, n) for n in sorted(near))


def cells_of(elements: Sequence[Element]) -> list[list[tuple[int, ...]]]:
    """Where each element may lie, in a grid. Two that have no cell in common are never equal."""
    cells: list[list[tuple[int, ...]]] = [[()] for _ in elements]
    known = [each for each in elements if each is not None]
    for indices in zip(*known, strict=True) if len(known) == len(elements) else ():
        if along := _cells_along(indices):
            rows = zip(cells, along, strict=True)
            finer = [[(*cell, n) for cell, n in product(*row)] for row in rows]
            cells = finer if max(map(len, finer)) <= _MOST_CELLS else cells
    return cells


def _cells_along(indices: Sequence[Form]) -> list[set[int]] | None:
    """The GCD test, for all pairs at once.

    The unknowns that only one index has, such as a vector's lane, give it a range of offsets. In
    the other unknowns, any two indices differ by a multiple of `period`, which may be 0.
    """
    counts = Counter(unknown for index in indices for unknown, _ in index.terms)
    shared = [Form(0, tuple(t for t in index.terms if counts[t[0]] > 1)) for index in indices]
    factors = [factor for each in shared for _, factor in (each - shared[0]).terms]
    if any(n % 1 for index in indices for n in (index.constant, *dict(index.terms).values())):
        return None
    period, ranges = math.gcd(*map(int, factors)), []
    for index, part in zip(indices, shared, strict=True):
        below, high = greatest(part - index), greatest(index - part)
        if below is None or high is None or high < -below:
            return None
        ranges.append((-below, high))
    width = max(high - low + 1 for low, high in ranges)
    if not period:
        return [{low // width, high // width} for low, high in ranges]
    return [
        {low % period // width, high % period // width}
        | ({0, (period - 1) // width} if low // period != high // period else set())
        for low, high in ranges
    ]
