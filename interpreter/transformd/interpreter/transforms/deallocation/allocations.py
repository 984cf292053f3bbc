"""Whether two buffers are views of one allocation: MLIR's BufferOriginAnalysis."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from transformd.interpreter.analysis.aliases import Aliases, Origin
from transformd.interpreter.analysis.buffer_flow import view_base
from transformd.interpreter.analysis.landmarks import Landmarks
from transformd.ir.core import Value
from transformd.ir.interfaces.call import CallLike
from transformd.ir.interfaces.effects import is_buffer


class _Source(NamedTuple):
    base: Value
    origins: set[Origin]
    is_traced: bool
    """Each origin is an allocation in the function, or one of its arguments."""
    is_fresh: bool
    """Each is an allocation."""


class Allocations(Aliases):
    """It assumes nothing of callers or callees: any two arguments may be one buffer."""

    def __init__(self, landmarks: Landmarks) -> None:
        super().__init__(landmarks)
        self._known: dict[Value, _Source] = {}

    def _returned(self, call: CallLike, result: Value) -> list[Origin]:
        return [None]

    def _source(self, buffer: Value) -> _Source:
        base = view_base(buffer)
        if base not in self._known:
            origins = self.origins(base)
            values = [each for each in origins if isinstance(each, Value) and is_buffer(each)]
            is_traced = len(values) == len(origins)
            is_fresh = is_traced and all(each.op for each in values)
            self._known[base] = _Source(base, origins, is_traced, is_fresh)
        return self._known[base]

    def are_same(self, first: Value, second: Value) -> bool | None:
        """None where that is not known before the program runs."""
        one, other = self._source(first), self._source(second)
        if one.base is other.base:
            return True
        if not (one.is_traced and other.is_traced):
            return None
        if one.origins.isdisjoint(other.origins):
            return False if one.is_fresh or other.is_fresh else None
        return True if len(one.origins) == len(other.origins) == 1 else None

    def may_be_same(self, first: Value, second: Value) -> bool:
        if self.are_same(first, second) is False:
            return False
        one, other = view_base(first), view_base(second)
        return not (self._is_newer(one, other) or self._is_newer(other, one))

    def _is_newer(self, buffer: Value, argument: Value) -> bool:
        """Whether `buffer` is allocated after the block that takes `argument` has started."""
        if buffer.op is None or argument.op or self.origins(buffer) != {buffer}:
            return False
        return argument.block is not None and argument.block.ancestor_of(buffer.op) is not None

    def loners(self, buffers: Sequence[Value]) -> list[bool]:
        """For each buffer, whether it shares its allocation with none of the others."""
        return [
            not any(n != at and self.may_be_same(buffers[at], buffers[n]) for n in rivals)
            for at, rivals in enumerate(self._candidates(buffers, buffers))
        ]

    def partners(self, buffers: Sequence[Value], others: Sequence[Value]) -> list[list[int]]:
        """For each buffer, the places of the `others` that it is not known to differ from."""
        return [sorted(set(places)) for places in self._candidates(buffers, others)]

    def _candidates(
        self, buffers: Sequence[Value], others: Sequence[Value]
    ) -> Iterator[Iterable[int]]:
        """The partners, unsorted and lazily, so that a caller that needs one pays for one."""
        sources = [self._source(each) for each in others]
        holders: dict[Origin, list[int]] = {}
        for at, source in enumerate(sources):
            for origin in source.origins:
                holders.setdefault(origin, []).append(at)
        untraced = [at for at, source in enumerate(sources) if not source.is_traced]
        not_fresh = [at for at, source in enumerate(sources) if not source.is_fresh]
        for source in map(self._source, buffers):
            sharing = chain.from_iterable(holders.get(origin, ()) for origin in source.origins)
            unsure = untraced if source.is_fresh else not_fresh
            yield chain(sharing, unsure) if source.is_traced else range(len(others))
