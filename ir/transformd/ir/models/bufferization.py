"""The buffers that bufferization ops read, write and free."""

from __future__ import annotations

from collections.abc import Iterator

from transformd.ir.define.interface import model_for
from transformd.ir.dialects import bufferization
from transformd.ir.interfaces.effects import Effect, MemoryEffects


@model_for(bufferization.Clone)
class Clone(MemoryEffects):
    op: bufferization.Clone

    def effects(self) -> Iterator[Effect]:
        yield Effect("read", self.op, self.op.input)
        yield Effect("allocate", self.op, self.op.output)
        yield Effect("write", self.op, self.op.output)


@model_for(bufferization.Dealloc)
class Dealloc(MemoryEffects):
    op: bufferization.Dealloc

    def effects(self) -> Iterator[Effect]:
        return (Effect("free", self.op, each) for each in self.op.memrefs)


@model_for(bufferization.AllocTensor, bufferization.DeallocTensor)
class OnTensors(MemoryEffects):
    def effects(self) -> Iterator[Effect]:
        return iter(())
