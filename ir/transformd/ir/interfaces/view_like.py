"""Ops whose result is another name for memory that they are given: MLIR's ViewLikeOpInterface."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import AffineMap, Value
from transformd.ir.define import OpFoldResult
from transformd.ir.define.interface import Interface

Indexing = tuple[AffineMap, Sequence[OpFoldResult]]
"""A map from one value's indices to another's, and the operands that are its symbols."""


class ViewLike(Interface):
    def source(self, view: Value) -> Value | str:
        """The buffer that a result looks into, or the name of a global."""
        return self.op.operands[0]

    def indexing(self, view: Value) -> Indexing | None:
        """Where each element of the view lies in its source, if that can be told."""
        return None
