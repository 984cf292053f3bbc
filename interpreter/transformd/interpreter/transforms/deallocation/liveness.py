"""Which buffers a block may still need when it starts: MLIR's Liveness, for buffers alone."""

from __future__ import annotations

from collections.abc import Iterable

from transformd.ir.core import Block, Operation, Value
from transformd.ir.interfaces.effects import is_buffer


class LiveBuffers:
    def __init__(self, ops: Iterable[Operation]) -> None:
        """`ops` are all that lie in one function, in the order of the text."""
        self._live: dict[Block, set[Value]] = {}
        self._places: dict[Operation | Block, int] = {}
        for op in ops:
            assert op.block
            self._places.setdefault(op.block, len(self._places))
            self._places[op] = len(self._places)
            for value in op.operands:
                if is_buffer(value):
                    self._trace(value, op.block)

    def on_entry(self, block: Block) -> list[Value]:
        """In mlir-opt's order: arguments by position, the later block first; then results."""
        return sorted(self._live.get(block, ()), key=self._rank)

    def _rank(self, value: Value) -> tuple[bool, int, int]:
        assert value.block
        if value.op:
            return True, self._places[value.op], value.index
        return False, value.index, -self._places[value.block]

    def _trace(self, value: Value, start: Block) -> None:
        """Marks each block on the way back from a use to the definition."""
        home, pending = value.block, [start]
        while pending:
            block = pending.pop()
            if block is home:
                continue
            live = self._live.setdefault(block, set())
            if value not in live:
                live.add(value)
                pending += [jump.block for jump in block.jumps if jump.block]
                holder = block.parent
                if holder and holder.block and home and home.region is not block.region:
                    pending.append(holder.block)
