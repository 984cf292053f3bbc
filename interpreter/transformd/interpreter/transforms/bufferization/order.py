"""When ops run, relative to one another."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable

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
        self._before: dict[tuple[Block, Block | None], set[Block]] = {}
        self._parallel: dict[Block, Operation | None] = {}
        self._passing: dict[Callable[[Operation], bool], list[Operation]] = {}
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

    def within(self, start: int, end: int, test: Callable[[Operation], bool]) -> list[Operation]:
        """The ops that pass `test` and start in a span. Each op is put to each test only once."""
        span_of = self.spans.__getitem__
        if test not in self._passing:
            self._passing[test] = sorted(filter(test, self.spans), key=span_of)
        ops = self._passing[test]
        first = bisect_left(ops, (start, 0), key=span_of)
        return ops[first : bisect_left(ops, (end + 1, 0), key=span_of)]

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
        if block is None or block.region is None or (op := block.parent) is None:
            return None
        if block not in self._parallel:
            loop = LoopLike.of(op)
            is_parallel = loop and loop.is_parallel and self.repeats(block.region)
            self._parallel[block] = op if is_parallel else self.parallel_loop(op.block)
        return self._parallel[block]

    def leads_to(self, first: Operation, reader: Operation, value: Value) -> bool:
        """Whether branches lead from `first` to `reader`, and not past the block of `value`."""
        return self.has_branches and any(
            _block_in(block.region, first) in self._blocks_before(block, value)
            for block in self._branching_blocks(reader, value)
        )

    def _branching_blocks(self, op: Operation, value: Value) -> list[Block]:
        """The blocks around `op` that have others beside them, out to the region of `value`."""
        found, home, block = [], value.block, op.block
        while home and block and block.region:
            if len(block.region.blocks) > 1:
                found.append(block)
            outer = block.parent
            block = outer.block if outer and block.region is not home.region else None
        return found

    def _blocks_before(self, block: Block, value: Value) -> set[Block]:
        """Those that may run between the block of `value` and this one, which a cycle includes."""
        home = value.block
        if (block, home) not in self._before:
            found: set[Block] = set()
            pending = [] if block is home else [block]
            while pending:
                for jump in pending.pop().jumps:
                    if jump.block and jump.block is not home and jump.block not in found:
                        found.add(jump.block)
                        pending.append(jump.block)
            self._before[block, home] = found
        return self._before[block, home]

    def lifetime(self, value: Value, reader: Operation) -> list[Span]:
        """Covers every op that may run between the definition of `value` and `reader`."""
        home, loop = value.block, self.loop_between(value, reader)
        start, end = self.spans.get(owner_of(value), (-1, -1))[0], self.spans[loop or reader][1]
        if not self.has_branches or home is None or home.parent not in self.spans:
            return [(min(start, end), end)]
        start = start if value.op else self._span_of(home)[0]
        blocks = self._branching_blocks(reader, value)
        spans = [self._span_of(each) for at in blocks for each in self._blocks_before(at, value)]
        if blocks and blocks[-1] is not home and blocks[-1].region is home.region:
            spans += [(start, self._span_of(home)[1]), (self._span_of(blocks[-1])[0], end)]
        else:
            spans.append((min(start, end), end))
        if value.op:
            # mlir-opt also fears a write in another arm of a branch, or where the arms meet. Its
            # copies are kept.
            arms = {arm for jump in home.jumps for arm in jump.successors if arm is not home}
            joins = {each for at in blocks for each in at.successors if len(each.jumps) > 1}
            spans += map(self._span_of, arms | joins)
        return _merged(spans)

    def _span_of(self, block: Block) -> Span:
        assert block.first
        return self.spans[block.first][0], self.spans[block.terminator][1]


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged


def _region_of(op: Operation) -> Region:
    assert op.block and op.block.region
    return op.block.region


def _block_in(region: Region | None, op: Operation) -> Block | None:
    blocks = (each.block for each in (op, *op.ancestors()))
    return next((block for block in blocks if block and block.region is region), None)
