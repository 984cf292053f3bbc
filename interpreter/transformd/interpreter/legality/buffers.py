"""When one buffer may stand for several, and when a copy may stand for a buffer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from transformd.interpreter.analysis.aliases import Aliases, Overlap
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
from transformd.ir.interfaces.effects import is_buffer, own_effects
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
                is_fresh = aliases.is_new(end.operands[at])
                if is_fresh and all(n == at or own.isdisjoint(rest) for n, rest in origins.items()):
                    continue
                for call in self.calls:
                    for effect in (e for op in _later(call) for e in effects_of(aliases, op)):
                        overlap = aliases.overlap(effect.target, call.results[at])
                        if effect.kind == "write" and overlap != Overlap.NONE:
                            why = f"result {at} may share its memory with another buffer"
                            return unverified(why, [("this op writes it", effect.op.location)])
        return PROVED


class BorrowedResultsMayBeCopied(Condition):
    """That no caller counts on a result being the argument or the global that was returned.

    Code that came from tensors never does, though it writes both names. So this is believed,
    unless a caller plainly writes one of the two and then reads the other.
    """

    way_out = "run drop-equivalent-buffer-results or inline first, or return a copy"

    def __init__(self, function: FunctionLike) -> None:
        super().__init__(function, "no caller needs a result to share the memory that it came from")

    def decide(self, facts: Facts) -> Verdict:
        aliases, verdict = facts.aliases(), PROVED
        for call in facts.landmarks.calls(self.op):
            for result in filter(is_buffer, call.op.results):
                origins = aliases.origins(result)
                if origins <= set(call.op.results):
                    continue
                effects = (e for op in _later(call.op) for e in effects_of(aliases, op))
                writes = (each for each in effects if each.kind == "write")
                write = next((e for e in writes if aliases.overlap(e.target, result)), None)
                if write is None:
                    continue
                if all(isinstance(each, str) for each in origins):
                    return unverified("it returns a global", [("written here", write.op.location)])
                if reader := _reader_by_other_name(aliases, call.op, result):
                    note = "this op reads what was written through the other name"
                    return unverified("it may return an argument", [(note, reader.location)])
                verdict = ASSUMED
        return verdict


def _reader_by_other_name(aliases: Aliases, call: Operation, result: Value) -> Operation | None:
    """An op that reads the result after a write to the argument behind it, or the reverse."""
    buffers = filter(is_buffer, call.operands)
    given = [each for each in buffers if aliases.overlap(each, result) == Overlap.POSSIBLE]
    written: set[bool] = set()
    for op in following(call):
        effects = [e for e in effects_of(aliases, op) if e.target is result or e.target in given]
        if len({each.target is result for each in effects}) > 1:
            break  # a copy from one to the other makes them alike again
        if any(e.kind == "read" and (e.target is not result) in written for e in effects):
            return op
        written.update(each.target is result for each in effects if each.kind == "write")
    return None


def _later(op: Operation) -> Iterator[Operation]:
    """Ops that hold all that may run after `op` in its function."""
    while Isolated not in op.traits and (outer := op.parent):
        blocks = [block for region in outer.regions for block in region.blocks]
        if LoopLike.of(outer) or any(block.successors for block in blocks):
            yield from (each for block in blocks for each in block)
        else:
            yield from following(op)
        op = outer
