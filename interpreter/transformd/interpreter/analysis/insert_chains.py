"""Finds the newest `vector.insert` into a row, in a chain of thousands, without walking it."""

from __future__ import annotations

from bisect import bisect_right

from transformd.ir.core import Attribute, Operation, Value
from transformd.ir.dialects import vector
from transformd.ir.rewrite import Listener, Rewriter


class _Chain:
    """Inserts at literal positions, oldest first, each into the result of the one before."""

    def __init__(self, base: Value) -> None:
        self.base = base
        self.links: list[_Link] = []
        self.by_row: dict[int, list[int]] = {}


class _Link:
    def __init__(self, op: vector.Insert, chain: _Chain) -> None:
        self.op: Operation = op
        self.chain = chain
        self.number = len(chain.links)
        self.row = op.static_position[0]
        self.dest: Value = op.dest
        self.position: Attribute = op.attributes["static_position"]


class InsertChains(Listener):
    """A change to a link drops it and the newer ones, which are added again when next asked for."""

    def __init__(self) -> None:
        self._links: dict[Operation, _Link] = {}

    @staticmethod
    def of(rewriter: Rewriter) -> InsertChains:
        for listener in rewriter.listeners:
            if isinstance(listener, InsertChains):
                return listener
        chains = InsertChains()
        rewriter.listeners.append(chains)
        return chains

    def past_other_rows(self, newest: vector.Insert, row: int) -> Value:
        """The vector that `newest`, which `has_row`, gives before some inserts into other rows."""
        link = self._link(newest)
        numbers = link.chain.by_row.get(row, [])
        count = bisect_right(numbers, link.number)
        return link.chain.links[numbers[count - 1]].op.results[0] if count else link.chain.base

    def _link(self, newest: vector.Insert) -> _Link:
        missing: list[vector.Insert] = []
        op: Operation | None = newest
        while isinstance(op, vector.Insert) and op not in self._links and has_row(op):
            missing.append(op)
            op = op.dest.op
        if missing:
            last = None if op is None else self._links.get(op)
            is_open = last is not None and last.chain.links[-1] is last
            chain = last.chain if last and is_open else _Chain(missing[-1].dest)
            for each in reversed(missing):
                link = self._links[each] = _Link(each, chain)
                chain.by_row.setdefault(link.row, []).append(link.number)
                chain.links.append(link)
        return self._links[newest]

    def modified(self, op: Operation) -> None:
        link = self._links.get(op)
        if link is None:
            return
        if op.operands[1] is not link.dest or op.attributes["static_position"] is not link.position:
            self.erasing(op)

    def erasing(self, op: Operation) -> None:
        link = self._links.get(op)
        while link is not None and len(link.chain.links) > link.number:
            newest = link.chain.links.pop()
            link.chain.by_row[newest.row].pop()
            del self._links[newest.op]


def has_row(op: vector.Insert) -> bool:
    return bool(op.static_position) and min(op.static_position) >= 0
