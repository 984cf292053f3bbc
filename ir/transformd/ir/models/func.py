"""The calls of the func dialect."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import func
from transformd.ir.interfaces.call import CallLike


@model_for(func.Call, func.CallIndirect)
class Call(CallLike):
    op: func.Call | func.CallIndirect

    def callee(self) -> str | Value:
        return self.op.callee

    def arguments(self) -> Sequence[Value]:
        return self.op.arguments
