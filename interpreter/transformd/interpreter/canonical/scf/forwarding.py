"""Simplifies the values that structured ops pass between their regions and results."""

from __future__ import annotations

from typing import NamedTuple

from transformd.interpreter.build.regions import replace_some
from transformd.interpreter.build.rules import patterns
from transformd.ir.core import Block, Operation, Value
from transformd.ir.define import Op
from transformd.ir.dialects import scf
from transformd.ir.rewrite import Rewriter


class Bus(NamedTuple):
    """Lane `n` of each receiver is operand `n` of one of the senders.

    Both lanes and operands are the last `width` of their kind. A receiver is a block, for its
    arguments, or the op, for its results.
    """

    width: int
    senders: list[Operation]
    receivers: list[Block | Operation]

    def sent(self, lane: int) -> tuple[Value, ...]:
        return tuple([sender.operands[lane - self.width] for sender in self.senders])

    def received(self, lane: int) -> list[Value]:
        return [
            (each.arguments if isinstance(each, Block) else each.results)[lane - self.width]
            for each in self.receivers
        ]


def _buses(op: Op) -> list[Bus]:
    if isinstance(op, scf.While):
        before, after = op.before.entry, op.after.entry
        return [
            Bus(len(op.operands), [op, after.terminator], [before]),
            Bus(len(op.results), [before.terminator], [after, op]),
        ]
    if not op.results:
        return []
    if isinstance(op, scf.For):
        body = op.body.entry
        return [Bus(len(op.results), [op, body.terminator], [body, op])]
    ends = [block.terminator for region in op.regions for block in region.blocks]
    exits: list[Operation] = [end for end in ends if isinstance(end, scf.Yield)]
    return [Bus(len(op.results), exits, [op])] if exits else []


def _sole_origins(buses: list[Bus]) -> dict[Value, Value]:
    """For each received value that is always one value from elsewhere, that value."""
    feeds: dict[Value, list[Value]] = {}
    received: set[Value] = set()
    for bus in buses:
        for lane in range(bus.width):
            targets = bus.received(lane)
            received.update(targets)
            for value in bus.sent(lane):
                feeds.setdefault(value, []).extend(targets)
    origins: dict[Value, Value | None] = {value: value for value in feeds if value not in received}
    pending = list(origins)
    while pending:  # a value enters at most twice: with one origin, then with None for several
        value = pending.pop()
        for target in feeds.get(value, ()):
            if target not in origins:
                origins[target] = origins[value]
                pending.append(target)
            elif origins[target] and origins[target] is not origins[value]:
                origins[target] = None
                pending.append(target)
    return {value: origin for value, origin in origins.items() if origin and value in received}


@patterns.on(scf.ExecuteRegion, scf.For, scf.If, scf.IndexSwitch, scf.While)
def simplify_lanes(op: Op, rewriter: Rewriter) -> bool:
    """Lanes that are invariant or repeated lose their uses, and lanes with no uses go."""
    if isinstance(op, scf.For) and _carries_one_result(op):
        return False
    buses = _buses(op)
    return bool(buses) and (
        _bypass_invariant(op, buses, rewriter)
        or _merge_equal(buses, rewriter)
        or _drop_dead(op, buses, rewriter)
    )


def _carries_one_result(loop: Operation) -> bool:
    """A quick answer for the loops that tiling makes, whose one lane is computed and used."""
    if len(loop.results) != 1 or not loop.is_used:
        return False
    body = loop.regions[0].entry
    yielded = body.terminator.operands[0]
    return yielded.op is not None and yielded.block is body


def _bypass_invariant(op: Op, buses: list[Bus], rewriter: Rewriter) -> bool:
    """A lane that only ever carries one value from outside the op is that value."""
    changed = False
    for value, origin in _sole_origins(buses).items():
        if value.uses and origin.block and origin.block.parent is not op:
            rewriter.replace_uses(value, origin)
            changed = True
    return changed


def _merge_equal(buses: list[Bus], rewriter: Rewriter) -> bool:
    """Lanes that each sender gives the same value are the first of them."""
    changed = False
    for bus in buses:
        first: dict[tuple[Value, ...], int] = {}
        for lane in range(bus.width):
            twin = first.setdefault(bus.sent(lane), lane)
            if twin == lane:
                continue
            for old, new in zip(bus.received(lane), bus.received(twin), strict=True):
                changed |= bool(old.uses)
                rewriter.replace_uses(old, new)
    return changed


def _drop_dead(op: Op, buses: list[Bus], rewriter: Rewriter) -> bool:
    found = [
        (bus, [n for n in range(bus.width) if not any(value.uses for value in bus.received(n))])
        for bus in buses
    ]
    for bus, dead in found:
        if not dead:
            continue
        from_end = {lane - bus.width for lane in dead}
        for sender in bus.senders:
            rewriter.set_operands(sender, _without(sender.operands, from_end))
        for receiver in bus.receivers:
            if isinstance(receiver, Block):
                rewriter.set_arguments(receiver, _without(receiver.arguments, from_end))
                rewriter.modified(op)
            else:
                replace_some(rewriter, op, dict.fromkeys(dead))
    return any(dead for _, dead in found)


def _without(values: list[Value], from_end: set[int]) -> list[Value]:
    return [value for at, value in enumerate(values, -len(values)) if at not in from_end]
