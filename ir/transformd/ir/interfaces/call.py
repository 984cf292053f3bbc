"""Ops that call a function or take its address: MLIR's CallOpInterface."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import Value
from transformd.ir.define.interface import Interface


class CallLike(Interface):
    def callee(self) -> str | Value:
        """The function's name, or the value that holds it."""
        raise NotImplementedError

    def arguments(self) -> Sequence[Value]:
        return self.op.operands
