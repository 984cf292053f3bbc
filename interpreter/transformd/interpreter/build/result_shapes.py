"""The sizes of an op's results: MLIR's ReifyRankedShapedTypeOpInterface."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.define import OpFoldResult
from transformd.ir.define.interface import Interface
from transformd.ir.rewrite import Rewriter

Shapes = Sequence[Sequence[OpFoldResult]]


class ResultShapes(Interface):
    home = "transformd.interpreter.models.shapes.{dialect}"

    def reify(self, rewriter: Rewriter) -> Shapes | None:
        """Builds the sizes of each result from the op's operands. None if that cannot be done."""
        raise NotImplementedError
