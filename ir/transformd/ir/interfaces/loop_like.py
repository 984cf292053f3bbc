"""Ops that run their regions over and over: MLIR's LoopLikeOpInterface."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from transformd.ir.core import AffineMap, Region, Value
from transformd.ir.core.affine_expr import Symbol
from transformd.ir.define import Op, OpFoldResult
from transformd.ir.define.interface import Interface

_FIRST_SYMBOL = AffineMap(0, 1, (Symbol(0),))


class LoopBound(NamedTuple):
    """The greatest of the map's results for a lower bound, and the least for an upper one."""

    map: AffineMap
    operands: Sequence[OpFoldResult]

    @staticmethod
    def at(index: OpFoldResult) -> LoopBound:
        return LoopBound(_FIRST_SYMBOL, [index])


class LoopRange(NamedTuple):
    """`variable` counts from `lower` to just below `upper`."""

    variable: Value
    lower: LoopBound
    upper: LoopBound
    step: OpFoldResult
    is_unsigned: bool = False


class LoopLike(Interface):
    is_parallel: ClassVar[bool] = False
    """Whether its iterations may run at once."""

    def ranges(self) -> Sequence[LoopRange] | None:
        """One for each induction variable. None if the loop does not count."""
        return None

    def always_runs(self, region: Region) -> bool:
        """Whether the region runs at least once, whatever the operands."""
        return False


class ForLoop(Op):
    """The base of the loops that count with one variable, in order, and carry values along.

    The inits are the last operands, and the body's terminator yields the next value of each.
    """

    @property
    def body(self) -> Region:
        raise NotImplementedError

    @property
    def inits(self) -> list[Value]:
        return self.operands[len(self.operands) - len(self.results) :]

    @property
    def induction_variable(self) -> Value:
        return self.body.entry.arguments[0]

    @property
    def iter_args(self) -> list[Value]:
        return self.body.entry.arguments[1:]

    @property
    def yielded(self) -> list[Value]:
        return list(self.body.entry.terminator.operands)
