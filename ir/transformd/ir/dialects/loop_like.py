"""What the loops with known bounds have in common, for transforms that serve them all."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import Region, Value
from transformd.ir.core.traits import AllocationScope, RecursiveEffects
from transformd.ir.define import Op, OpFoldResult


class CountedLoop(Op, traits=(AllocationScope, RecursiveEffects)):
    """Runs its one block for each point of a strided box, and gives a result for each init."""

    @property
    def lower_bounds(self) -> Sequence[OpFoldResult]:
        raise NotImplementedError

    @property
    def upper_bounds(self) -> Sequence[OpFoldResult]:
        raise NotImplementedError

    @property
    def steps(self) -> Sequence[OpFoldResult]:
        raise NotImplementedError

    @property
    def body(self) -> Region:
        raise NotImplementedError

    @property
    def rank(self) -> int:
        return len(self.steps)

    @property
    def inits(self) -> list[Value]:
        return self.operands[len(self.operands) - len(self.results) :]

    @property
    def induction_variables(self) -> list[Value]:
        return self.body.entry.arguments[: self.rank]

    @property
    def iter_args(self) -> list[Value]:
        """The block arguments that stand for the inits, where the loop has them."""
        return self.body.entry.arguments[self.rank :]
