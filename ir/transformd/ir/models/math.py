"""A fused multiply-add is a step of a sum."""

from __future__ import annotations

from transformd.ir.define.interface import model_for
from transformd.ir.dialects import math
from transformd.ir.interfaces.reduction import Accumulating


@model_for(math.Fma)
class Fma(Accumulating):
    def kind_at(self, position: int) -> str | None:
        return "add" if position == 2 else None
