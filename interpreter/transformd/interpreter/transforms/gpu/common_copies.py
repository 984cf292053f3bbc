"""The condition under which threads that are mapped already may promote into one buffer."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.legality.conditions import PROVED, Condition, Verdict, unverified
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.transforms.gpu.team import Team
from transformd.ir.core import Operation, Value
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import gpu
from transformd.ir.dialects.function_like import FunctionLike


class CopiedInCommon(Condition):
    """`is_synced` if barriers surround all that is newly written to workgroup memory."""

    kind = "race"
    way_out = "promote outside the loops over threads and before mapping them, or to private memory"

    def __init__(self, op: Operation, views: Sequence[Value], *, is_synced: bool) -> None:
        super().__init__(op, "the threads of a block copy the same subviews, and do so together")
        self.views, self.is_synced = views, is_synced

    def decide(self, facts: Facts) -> Verdict:
        launch = self.op.enclosing(gpu.Launch)
        if launch is None:
            function = self.op.enclosing(FunctionLike)
            if function and any(isinstance(op, gpu.THREAD_IDS) for op in function.walk()):
                return unverified("its function reads thread ids")
            return PROVED
        if all(constant_int(size) == 1 for size in launch.block_size):
            return PROVED
        team = Team(launch, (), [], is_grid=False)
        if not team.is_aware:
            return PROVED  # the body stands for one run, and mapping it will add the barriers
        if team.varies([*self.views]):
            return unverified("each thread may have another subview, and they share one buffer")
        if not team.is_steady(self.op):
            return unverified("only some threads may reach the op")
        return PROVED if self.is_synced else unverified("no barrier would guard the buffer")
