"""The named sequences that a run can reach: those in the payload, and those in libraries."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import Operation
from transformd.ir.dialects.function_like import FunctionLike

NAMED_SEQUENCE = "transform.named_sequence"
WITH_NAMED_SEQUENCE = "transform.with_named_sequence"


def named_sequences(root: Operation) -> list[FunctionLike]:
    """Those in `root` and in the modules inside it, in textual order."""
    found: list[FunctionLike] = []
    for op in root.regions[0].entry:
        if op.name == "builtin.module":
            found += named_sequences(op)
        elif op.name == NAMED_SEQUENCE and isinstance(op, FunctionLike):
            found.append(op)
    return found


class Libraries:
    def __init__(self, modules: Sequence[Operation] = ()) -> None:
        self.modules = modules

    def candidates(self, root: Operation) -> list[FunctionLike]:
        """Every defined sequence, in the order in which an entry point is sought."""
        every = [each for module in (root, *self.modules) for each in named_sequences(module)]
        return [each for each in every if not each.is_declaration]
