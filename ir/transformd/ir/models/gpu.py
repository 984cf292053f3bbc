"""The memory of a launch."""

from __future__ import annotations

from collections.abc import Iterator

from transformd.ir.core import AffineMap, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import gpu
from transformd.ir.interfaces.effects import Effect, MemoryEffects
from transformd.ir.interfaces.view_like import Indexing, ViewLike


@model_for(gpu.Launch)
class Launch(MemoryEffects):
    op: gpu.Launch

    def effects(self) -> Iterator[Effect]:
        return (Effect("allocate", self.op, buffer) for buffer in self.op.buffers)


@model_for(gpu.Barrier)
class Barrier(MemoryEffects):
    """To one thread, it is where the others read and write."""

    def effects(self) -> Iterator[Effect]:
        yield Effect("read", self.op, None)
        yield Effect("write", self.op, None)


@model_for(gpu.DynamicSharedMemory)
class DynamicSharedMemory(ViewLike):
    def source(self, view: Value) -> str:
        return "the dynamic shared memory"

    def indexing(self, view: Value) -> Indexing:
        return AffineMap.identity(1), ()
