"""When ops run, relative to one another."""

from __future__ import annotations

from bisect import bisect_left

from transformd.interpreter.transforms.bufferization.interface import Bufferizable, owner_of
from transformd.ir.core import Block, Operation, Region, UnknownOp, Value
from transformd.ir.core.dominance import Dominance
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.interfaces.region_branch import RegionBranch

Span = tuple[int, int]
"""A stretch of the text, with both of its ends."""


class Order:
    """Numbers the ops in `root` as they are written. An op's span holds those of the ops inside."""

    def __init__(self, root: Operation) -> None:
        self.root = root
        self.spans: dict[Operation, Span] = {}
        self.has_branches = False
        self._dominance = Dominance()
        self._repeats: dict[Region, bool] = {}
        self._reached: dict[tuple[Block, Block | None], set[Block]] = {}
        self._by_start: list[Operation] = []
        self._number(root, 0)

    def _number(self, op: Operation, start: int) -> int:
        end, spans = start + 1, self.spans
        for region in op.regions:
            self.has_branches |= len(region.blocks) > 1
            for block in region.blocks:
                inner = block.first
                while inner:
                    if inner.regions:
                        end = self._number(inner, end)
                    else:
                        spans[inner] = end, end + 1
                        end += 2
                    inner = inner.next
        spans[op] = start, end
        return end + 1

    def position(self, value: Value) -> int:
        """A result lies at the end of its op, and a block argument at the start of its holder."""
        span = self.spans.get(owner_of(value))
        return -1 if span is None else span[1] if value.op else span[0]

    def within(self, start: int, end: int) -> list[Operation]:
        """The ops that start in a span."""
        if not self._by_start:
            self._by_start = sorted(self.spans, key=self.spans.__getitem__)
        ops, span_of = self._by_start, self.spans.__getitem__
        return ops[
            bisect_left(ops, (start, 0), key=span_of) : bisect_left(ops, (end + 1, 0), key=span_of)
        ]

    def encloses(self, outer: Operation, inner: Operation) -> bool:
        """Whether `inner` lies inside `outer`, and is not `outer` itself."""
        span = self.spans.get(outer)
        return span is not None and span[0] < self.spans[inner][0] < span[1]

    def _siblings(self, first: Operation, second: Operation) -> tuple[Operation, Operation] | None:
        """The two ops with one parent that hold these. None if one holds the other."""
        if first.block is not second.block:
            if self.encloses(first, second) or self.encloses(second, first):
                return None
            while (outer := first.parent) and not self.encloses(outer, second):
                first = outer
            while (around := second.parent) and around is not outer:
                second = around
        return None if first is second else (first, second)

    def precedes(self, first: Operation, second: Operation) -> bool:
        """Whether `first` is over before `second` starts, within one run of the loops around."""
        if second not in self.spans or (pair := self._siblings(first, second)) is None:
            return False
        one, other = pair[0].block, pair[1].block
        assert one and other
        if one is other:
            return self.spans[pair[0]] < self.spans[pair[1]]
        return one.region is other.region and self._dominance.block_dominates(one, other)

    def are_exclusive(self, first: Operation, second: Operation) -> bool:
        """Whether they lie in two arms of one branching op."""
        pair = self._siblings(first, second)
        if pair is None or (region := _region_of(pair[0])) is _region_of(pair[1]):
            return False
        return RegionBranch.of(region.op) is not None and not self.repeats(region)

    def repeats(self, region: Region) -> bool:
        if region not in self._repeats:
            op = region.op
            model = Bufferizable.of(op)
            is_loop = isinstance(op, UnknownOp) or LoopLike.of(op) is not None
            self._repeats[region] = model.repeats(region) if model else is_loop
        return self._repeats[region]

    def loop_between(self, value: Value, op: Operation) -> Operation | None:
        """The outermost op that may run `op` again without defining `value` anew."""
        home, found = value.block, None
        assert home
        while op is not self.root and (region := _region_of(op)) is not home.region:
            assert region.op
            op = region.op
            if self.repeats(region):
                found = op
        return found

    def parallel_loop(self, block: Block | None) -> Operation | None:
        """The nearest op that may run `block` several times at once."""
        while block and block.region and (op := block.parent):
            loop = LoopLike.of(op)
            if loop and loop.is_parallel and self.repeats(block.region):
                return op
            block = op.block
        return None

    def branches_lead(self, first: Operation, second: Operation, value: Value) -> bool:
        """Whether branches lead from `first` to `second`, and not past the block of `value`."""
        if not self.has_branches:
            return False
        home = value.block
        assert home
        for outer in (first, *first.ancestors()):
            block = outer.block
            if block is None or block.region is None:
                break
            if len(block.region.blocks) > 1:
                avoided = home if home.region is block.region else None
                if _block_in(block.region, second) in self._reach(block, avoided):
                    return True
            if block.region is home.region:
                break
        return False

    def _reach(self, start: Block, avoided: Block | None) -> set[Block]:
        if (start, avoided) not in self._reached:
            found: set[Block] = set()
            pending = list(start.successors)
            while pending:
                block = pending.pop()
                if block is not avoided and block not in found:
                    found.add(block)
                    pending += block.successors
            self._reached[start, avoided] = found
        return self._reached[start, avoided]

    def lifetime(self, value: Value, reader: Operation) -> list[Span]:
        """Covers every op that may run between the definition of `value` and `reader`."""
        loop = self.loop_between(value, reader)
        start, end = self.spans.get(owner_of(value), (-1, -1))[0], self.spans[loop or reader][1]
        spans = [(min(start, end), end)]
        if self.has_branches:
            # Another block may run in between, wherever it is written.
            for op in (reader, *reader.ancestors()):
                block = op.block
                if op is self.root or not (block and block.first and block.region and block.parent):
                    break
                if len(block.region.blocks) > 1:
                    whole = self.spans[block.parent]
                    if block.ancestor_of(owner_of(value)) is None and value.block is not block:
                        return [whole]
                    spans.append((whole[0], self.spans[block.first][0] - 1))
                    spans.append((self.spans[block.terminator][1] + 1, whole[1]))
        return spans


def _region_of(op: Operation) -> Region:
    assert op.block and op.block.region
    return op.block.region


def _block_in(region: Region, op: Operation) -> Block | None:
    blocks = (each.block for each in (op, *op.ancestors()))
    return next((block for block in blocks if block and block.region is region), None)
