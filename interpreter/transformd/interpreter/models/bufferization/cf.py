"""Branches. The op that holds their blocks rewrites them."""

from __future__ import annotations

from transformd.interpreter.transforms.bufferization.branches import passed_operands
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow
from transformd.interpreter.transforms.bufferization.interface import Access, Alias, Bufferizable
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import cf


@model_for(cf.Branch, cf.CondBranch, cf.Switch)
class Branch(Bufferizable):
    def access(self, position: int, flow: Dataflow) -> Access:
        passed = passed_operands(self.op)
        return Access(aliases=tuple(Alias(to, "choice") for at, to in passed if at == position))

    def bufferize(self, b: Bufferizer) -> None:
        pass
