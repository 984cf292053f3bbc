"""An assertion touches no memory: where one fails, the program has no result to keep."""

from __future__ import annotations

from collections.abc import Iterator

from transformd.ir.define.interface import model_for
from transformd.ir.dialects import cf
from transformd.ir.interfaces.effects import Effect, MemoryEffects


@model_for(cf.Assert)
class Assert(MemoryEffects):
    op: cf.Assert

    def effects(self) -> Iterator[Effect]:
        return iter(())
