"""The buffers that linalg ops read and write."""

from __future__ import annotations

from collections.abc import Iterator

from transformd.ir.define.interface import model_for
from transformd.ir.dialects import linalg
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.interfaces.effects import Effect, MemoryEffects, is_buffer


@model_for(linalg.Structured, linalg.Softmax)
class OnBuffers(MemoryEffects):
    op: DestinationStyle

    def effects(self) -> Iterator[Effect]:
        op = self.op
        inits = op.init_positions()
        for at, operand in enumerate(op.operands):
            if is_buffer(operand):
                if not isinstance(op, linalg.Structured) or op.payload_uses(at):
                    yield Effect("read", op, operand)
                if at in inits:
                    yield Effect("write", op, operand)
