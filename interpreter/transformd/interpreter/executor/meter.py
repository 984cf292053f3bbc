"""Counts work and memory, never seconds, so that the same request always gets the same answer."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from transformd.interpreter.executor.faults import OverBudget

# A unit is roughly a nanosecond: one light operation on one element.
SCALAR_OP = 700
ARRAY_OP = 4_000
MULTIPLY_ADDS_PER_UNIT = 12

DEFAULT_WORK = 1_500_000_000
REQUESTED_WORK = 10 * DEFAULT_WORK
MOST_BYTES = 1 << 30
_CACHED_BYTES = 1 << 21


class Meter:
    def __init__(self, work: int, most_bytes: int = MOST_BYTES, *, is_brief: bool = False) -> None:
        self.is_brief = is_brief
        """Whether to leave out the trials that only a change of arithmetic can fail."""
        self.left = self._granted = work
        self._most_bytes = most_bytes
        self._one_off = 0
        self._held: dict[object, int] = {}
        self._bytes = 0

    def charge(self, work: int) -> None:
        if work > self.left:
            raise OverBudget("needs more work than the check's budget allows")
        self.left -= work

    @property
    def spent(self) -> int:
        return self._granted - self.left

    @contextmanager
    def capped(self, work: int | None) -> Iterator[None]:
        """Holds back all but `work` for a while."""
        held = 0 if work is None else max(self.left - work, 0)
        self.left -= held
        self._granted -= held
        try:
            yield
        finally:
            self.left += held
            self._granted += held

    @property
    def odometer(self) -> int:
        """Rises with the work that another iteration of a loop would do again."""
        return -self.left - self._one_off

    @contextmanager
    def once(self) -> Iterator[None]:
        start = self.odometer
        yield
        self._one_off += self.odometer - start

    def foresee(self, work: int) -> None:
        """Gives up at once on an estimate that is plainly too much."""
        if work > self.left * 3 // 2:
            self.charge(work)

    def allocate(self, site: object, count: int, itemsize: int = 4, effort: int = 1) -> None:
        """Charges for an array before it is made. A site holds one array at a time."""
        size = count * itemsize
        if size > 4096 and (growth := size - self._held.get(site, 0)) > 0:
            if self._bytes + growth > self._most_bytes:
                raise OverBudget("needs more memory than the check's budget allows")
            self._bytes += growth
            self._held[site] = size
        fresh_pages = size // 2 if size > _CACHED_BYTES else 0
        self.charge(size * effort // 4 + fresh_pages)

    def release_memory(self) -> None:
        self._held.clear()
        self._bytes = 0
