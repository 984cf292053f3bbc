"""What is known of a payload beyond the op at hand."""

from __future__ import annotations

from copy import copy
from typing import TYPE_CHECKING

from transformd.interpreter.analysis.aliases import Aliases
from transformd.interpreter.analysis.landmarks import Landmarks
from transformd.interpreter.analysis.value_bounds import Size
from transformd.interpreter.legality.solver import Solver
from transformd.ir.core import DYNAMIC, Block, ShapedType, Value
from transformd.ir.dialects import linalg
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.rewrite import Rewriter

if TYPE_CHECKING:
    from transformd.interpreter.executor.verdicts import Shapes


class Facts:
    def __init__(self, rewriter: Rewriter, shapes: Shapes) -> None:
        self.shapes = shapes
        self.landmarks = Landmarks(rewriter)
        self.solver = Solver()
        self.equal_sizes: dict[Block, list[tuple[Size, Size]]] = {}
        """The sizes that must agree whenever a block runs."""

    def aliases(self) -> Aliases:
        return Aliases(self.landmarks)

    def without_shapes(self) -> Facts:
        """`shapes` may clear a step, but must not change the IR."""
        other = copy(self)
        other.shapes = {}
        return other

    def remember_sizes(self, op: linalg.Structured) -> None:
        """Keeps which of the op's sizes agree, which its tiles will no longer show."""
        if op.block is None:
            return
        loops: dict[int | None, list[Size]] = {}
        for operand, map in zip(op.operands, op.maps, strict=True):
            for axis, loop in enumerate(map.positions):
                loops.setdefault(loop, []).append(Size(_first_version(operand), axis))
        loops.pop(None, None)
        for first, *others in loops.values():
            for other in others:
                if _is_dynamic(first) or _is_dynamic(other):
                    self.equal_sizes.setdefault(op.block, []).append((first, other))


def _is_dynamic(size: Size) -> bool:
    return isinstance(size.value.type, ShapedType) and size.value.type.shape[size.axis] == DYNAMIC


def _first_version(value: Value) -> Value:
    """It has the same sizes, and outlives a producer that is fused."""
    while isinstance(op := value.op, DestinationStyle) and len(op.inits) == len(op.results):
        value = op.inits[value.index]
    return value
