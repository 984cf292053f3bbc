"""When one buffer may stand for several, and when a copy may stand for a buffer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from transformd.interpreter.analysis.aliases import Overlap
from transformd.interpreter.analysis.buffer_flow import names_of
from transformd.interpreter.legality.accesses import effects_of
from transformd.interpreter.legality.conditions import (
    ASSUMED,
    PROVED,
    Condition,
    Verdict,
    unverified,
)
from transformd.interpreter.legality.dependences import following
from transformd.interpreter.legality.facts import Facts
from transformd.ir.core import Operation, Value
from transformd.ir.core.traits import Isolated
from transformd.ir.dialects import memref
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.interfaces.effects import own_effects
from transformd.ir.interfaces.loop_like import LoopLike


class RunsAlone(Condition):
    """That no two buffers from one allocation are in use at once."""

    def __init__(self, op: memref.AllocLike) -> None:
        super().__init__(op, "the buffers of two of its runs are never in use at once")
        self.buffer = op.memref

    def decide(self, facts: Facts) -> Verdict:
        names = names_of(self.buffer)
        effects = [(each, name) for name in names for u in name.uses for each in own_effects(u)]
        if not any(each.kind == "read" and each.target is name for each, name in effects):
            return PROVED
        for name in names:
            holder = name.block.parent if name.block and name.op is None else None
            if holder and holder.contains(self.op):
                return unverified("a loop may carry it", [("as this argument", name.location)])
        own = self.op.enclosing(FunctionLike)
        sites: list[Operation] = [self.op]
        seen = {own}
        for site in sites:
            for outer in site.ancestors():
                if (loop := LoopLike.of(outer)) and loop.is_parallel:
                    if (
                        self.buffer.type.memory_space
                    ):  # such as a GPU's, of which each block has one
                        return ASSUMED
                    return unverified("threads would share it", [("in this loop", outer.location)])
            function = site.enclosing(FunctionLike)
            if site is not self.op and function is own:
                return unverified("its function is recursive", [("by this call", site.location)])
            if function and (site is self.op or function not in seen):
                seen.add(function)
                sites += [call.op for call in facts.landmarks.calls(function)]
        return PROVED


class ResultsMayBeCopied(Condition):
    """That the callers of a function cannot tell some of its results from copies of them."""

    way_out = "run drop-equivalent-buffer-results first, or return a copy"

    def __init__(
        self,
        function: Operation,
        ends: Sequence[Operation],
        calls: Sequence[Operation],
        positions: Sequence[int],
    ) -> None:
        super().__init__(function, "no caller changes a result through another name for its memory")
        self.ends, self.calls, self.positions = ends, calls, positions

    def decide(self, facts: Facts) -> Verdict:
        aliases = facts.aliases()
        for end in self.ends:
            origins = {at: aliases.origins(end.operands[at]) for at in self.positions}
            for at, own in origins.items():
                is_fresh = all(isinstance(each, Value) and each.op for each in own)
                if is_fresh and all(n == at or own.isdisjoint(rest) for n, rest in origins.items()):
                    continue
                for call in self.calls:
                    for effect in (e for op in _later(call) for e in effects_of(aliases, op)):
                        overlap = aliases.overlap(effect.target, call.results[at])
                        if effect.kind == "write" and overlap != Overlap.NONE:
                            why = f"result {at} may share its memory with another buffer"
                            return unverified(why, [("this op writes it", effect.op.location)])
        return PROVED


def _later(op: Operation) -> Iterator[Operation]:
    """Ops that hold all that may run after `op` in its function."""
    while Isolated not in op.traits and (outer := op.parent):
        blocks = [block for region in outer.regions for block in region.blocks]
        if LoopLike.of(outer) or any(block.successors for block in blocks):
            yield from (each for block in blocks for each in block)
        else:
            yield from following(op)
        op = outer
