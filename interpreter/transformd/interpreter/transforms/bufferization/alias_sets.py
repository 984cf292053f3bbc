"""The tensors that share a buffer, with their reads and writes indexed by where they matter."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from typing import Final

from transformd.interpreter.transforms.bufferization.dataflow import Use
from transformd.ir.core import Value

Entry = tuple[int, int, Use]
"""The start and the end of a span, and the operand that it belongs to."""

_FEW: Final = 8


def _start(entry: Entry) -> int:
    return entry[0]


class SpanIndex:
    """Finds the spans that meet a given one, without a look at the others.

    Spans of about one length are kept together, by their starts. So those that reach a point
    start within that length before it.
    """

    __slots__ = ("_by_length", "entries")

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._by_length: dict[int, list[Entry]] | None = None

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        if self._by_length is not None:
            _file(self._by_length, entry)

    def meeting(self, start: int, end: int) -> Iterable[Use]:
        if len(self.entries) > _FEW:
            return self._search(start, end)
        return [use for low, high, use in self.entries if low <= end and start <= high]

    def _search(self, start: int, end: int) -> Iterator[Use]:
        if self._by_length is None:
            self._by_length = {}
            for entry in self.entries:
                _file(self._by_length, entry)
        for bits, entries in self._by_length.items():
            first = bisect_left(entries, start - (1 << bits), key=_start)
            for at in range(bisect_left(entries, end + 1, key=_start) - 1, first - 1, -1):
                if start <= entries[at][1]:
                    yield entries[at][2]


def _file(by_length: dict[int, list[Entry]], entry: Entry) -> None:
    insort(by_length.setdefault((entry[1] - entry[0]).bit_length(), []), entry, key=_start)


def innermost(first: Entry | None, second: Entry | None) -> Entry | None:
    """Of two spans that are nested or apart."""
    return second if first is None or (second is not None and second[0] > first[0]) else first


class AliasSet:
    """No write of a set clobbers a read of it, so two sets are checked only against each other."""

    __slots__ = (
        "first",
        "last",
        "members",
        "racing",
        "read_only",
        "reader",
        "reads",
        "threaded",
        "writes",
    )

    def __init__(self, value: Value, position: int, is_writable: bool) -> None:
        self.members = [value]
        self.first = self.last = position
        """Between these, all of the members are defined."""
        self.reads = SpanIndex()
        """Each spans the ops that must not overwrite it."""
        self.writes = SpanIndex()
        self.reader: Use | None = None
        """Any read, even of unspecified elements."""
        self.racing: Use | None = None
        """A write that several threads would make to the one buffer."""
        self.threaded: Entry | None = None
        """A write in a parallel loop, with that loop's span. It races if a member lies outside."""
        self.read_only = None if is_writable else value

    @property
    def weight(self) -> int:
        return len(self.members) + len(self.reads.entries) + len(self.writes.entries)

    def absorb(self, other: AliasSet) -> None:
        self.members += other.members
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)
        for entry in other.reads.entries:
            self.reads.add(entry)
        for entry in other.writes.entries:
            self.writes.add(entry)
        self.reader = self.reader or other.reader
        self.racing = self.racing or other.racing
        self.threaded = innermost(self.threaded, other.threaded)
        self.read_only = self.read_only or other.read_only
