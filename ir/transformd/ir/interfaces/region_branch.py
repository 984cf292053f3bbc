"""How values flow into, between and out of an op's regions: MLIR's RegionBranchOpInterface."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from transformd.ir.core import Operation, Region, Value
from transformd.ir.define.interface import Interface
from transformd.ir.interfaces.loop_like import ForLoop


class Edge(NamedTuple):
    """Control may pass from `origin` to `target`, where its last operands become `inputs`."""

    origin: Operation
    """The op itself, on the way in, or a terminator of one of its regions."""
    target: Region | None
    """None for the way out, where the inputs are the op's results."""
    inputs: Sequence[Value]

    @property
    def positions(self) -> range:
        """Where the values that are sent lie among the operands of `origin`."""
        count = len(self.origin.operands)
        return range(count - len(self.inputs), count)


class RegionBranch(Interface):
    def edges(self) -> Iterator[Edge]:
        """By default it runs at most one of its regions, once, and returns what that yields."""
        op = self.op
        for region in op.regions:
            if region.blocks:
                yield Edge(op, region, ())
            yield from (Edge(end, None, op.results) for end in exits(region))

    def sources(self, value: Value) -> list[Value]:
        """What may flow into a result, or into an argument of a region. An index has none."""
        return [
            edge.origin.operands[edge.positions[edge.inputs.index(value)]]
            for edge in self.edges()
            if value in edge.inputs
        ]


class ForFlow(RegionBranch):
    op: ForLoop

    def edges(self) -> Iterator[Edge]:
        loop = self.op
        for origin in (loop, loop.body.entry.terminator):
            yield Edge(origin, loop.body, loop.iter_args)
            yield Edge(origin, None, loop.results)


def exits(region: Region) -> list[Operation]:
    """The terminators that leave the region."""
    return [block.last for block in region.blocks if block.last and not block.last.successors]


def incoming(value: Value) -> list[Value] | None:
    """The values that control flow chooses `value` from, if that is how it is defined."""
    block = value.block
    if value.op or block is None or block.region is None or block is block.region.entry:
        model = RegionBranch.of(value.op or (block.parent if block else None))
        return (model.sources(value) or None) if model else None
    found = []
    for jump in block.jumps:
        spans = jump.successor_operands()
        if spans is None:
            return None
        pairs = zip(jump.successors, spans, strict=True)
        found += [jump.operands[span[value.index]] for to, span in pairs if to is block]
    return found or None
