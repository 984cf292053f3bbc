"""What is known of a payload beyond the op at hand."""

from __future__ import annotations

from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

from transformd.ir.core import DYNAMIC, Block, ShapedType, Value
from transformd.ir.dialects import linalg
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.rewrite import Rewriter

if TYPE_CHECKING:
    from transformd.interpreter.analysis.aliases import Aliases
    from transformd.interpreter.analysis.landmarks import Landmarks
    from transformd.interpreter.executor.verdicts import Shapes
    from transformd.interpreter.legality.solver import Solver

Axis = tuple[Value, int]


class Facts:
    """The analyses load on first use: most steps only leave `equal_sizes` here."""

    def __init__(self, rewriter: Rewriter, shapes: Shapes) -> None:
        self.shapes = shapes
        self._rewriter = rewriter
        self.equal_sizes: dict[Block, list[tuple[Axis, Axis]]] = {}
        """The sizes that must agree whenever a block runs."""

    @cached_property
    def landmarks(self) -> Landmarks:
        from transformd.interpreter.analysis.landmarks import Landmarks

        return Landmarks(self._rewriter)

    @cached_property
    def solver(self) -> Solver:
        from transformd.interpreter.legality.solver import Solver

        return Solver()

    def aliases(self) -> Aliases:
        from transformd.interpreter.analysis.aliases import Aliases

        return Aliases(self.landmarks)

    def without_shapes(self) -> Facts:
        """`shapes` may clear a step, but must not change the IR."""
        other = copy(self)
        other.shapes, other.landmarks, other.solver = {}, self.landmarks, self.solver
        return other

    def remember_sizes(self, op: linalg.Structured) -> None:
        """Keeps which of the op's sizes agree, which its tiles will no longer show."""
        if op.block is None:
            return
        loops: dict[int | None, list[Axis]] = {}
        for operand, map in zip(op.operands, op.maps, strict=True):
            for axis, loop in enumerate(map.positions):
                loops.setdefault(loop, []).append((_first_version(operand), axis))
        loops.pop(None, None)
        for first, *others in loops.values():
            for other in others:
                if _is_dynamic(*first) or _is_dynamic(*other):
                    self.equal_sizes.setdefault(op.block, []).append((first, other))


def _is_dynamic(value: Value, axis: int) -> bool:
    return isinstance(value.type, ShapedType) and value.type.shape[axis] == DYNAMIC


def _first_version(value: Value) -> Value:
    """It has the same sizes, and outlives a producer that is fused."""
    while isinstance(op := value.op, DestinationStyle) and len(op.inits) == len(op.results):
        value = op.inits[value.index]
    return value
