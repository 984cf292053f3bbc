"""How many results an op needs, where that depends on the payload and so no verifier says."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from transformd.interpreter.ops.core.handle_lists import SplitHandle
from transformd.interpreter.ops.loop.parallel import ForallToFor
from transformd.interpreter.ops.structured.reductions import (
    TileReductionUsingFor,
    TileReductionUsingForall,
)
from transformd.ir.define.interface import Interface, model_for
from transformd.ir.dialects import scf


class ResultCount(Interface):
    def count(self, targets: Sequence[Any]) -> int:
        """The length of its list of results, given what its first operand points at."""
        raise NotImplementedError


@model_for(SplitHandle)
class OneForEachEntry(ResultCount):
    def count(self, targets: Sequence[Any]) -> int:
        return len(targets)


@model_for(ForallToFor)
class OneForEachDimension(ResultCount):
    def count(self, targets: Sequence[Any]) -> int:
        loops = (len(op.induction_variables) for op in targets if isinstance(op, scf.Forall))
        return next(loops, 1)


@model_for(TileReductionUsingFor, TileReductionUsingForall)
class OneForEachResult(ResultCount):
    def count(self, targets: Sequence[Any]) -> int:
        return next((len(op.results) for op in targets), 1)
