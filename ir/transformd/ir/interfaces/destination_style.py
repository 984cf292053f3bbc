"""Ops that write into operands they are given: MLIR's DestinationStyleOpInterface."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import Value
from transformd.ir.define import Op


class DestinationStyle(Op):
    """On tensors, result `n` is the new value of init `n`; on memrefs there are no results."""

    def init_positions(self) -> Sequence[int]:
        """Where the inits lie among the operands."""
        raise NotImplementedError

    @property
    def inits(self) -> list[Value]:
        return [self.operands[position] for position in self.init_positions()]
