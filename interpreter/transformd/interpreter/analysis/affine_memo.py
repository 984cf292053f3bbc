"""Remembers what a map and its operands compose to.

Tiling asks the same few questions for every loop and operand. The answer depends on the values
only through what `_Question` records of them, so it serves all operands that are alike.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from transformd.interpreter.analysis.affine_composition import Applied, bind, used_inputs
from transformd.interpreter.analysis.affine_sums import CACHE_SIZE
from transformd.ir.core import AffineMap, Value
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine
from transformd.ir.dialects.affine.scopes import is_valid_dim, is_valid_symbol

Step = Callable[[Applied], Applied]

_answers: Final[dict[tuple[object, ...], tuple[AffineMap, list[int]]]] = {}
_MOST_LEAVES: Final = 16


def forget() -> None:
    _answers.clear()


def remembered(step: Step, map: AffineMap, operands: Sequence[OpFoldResult]) -> Applied:
    """`step(bind(map, operands))`, for a step that composes and so drops unused operands."""
    used, question = used_inputs(map), _Question(step, map)
    for at, operand in enumerate(operands):
        if at in used and not question.add(operand):
            return step(bind(map, operands))
    key, leaves = tuple(question.facts), question.leaves
    answer = _answers.get(key)
    if answer is not None:
        return Applied(answer[0], [leaves[at] for at in answer[1]])
    found = step(bind(map, [each if at in used else 0 for at, each in enumerate(operands)]))
    if all(value in leaves for value in found.operands):
        if len(_answers) >= CACHE_SIZE:
            _answers.clear()
        _answers[key] = found.map, [leaves.index(value) for value in found.operands]
    return found


class _Question:
    """`leaves` are the values behind the operands, past one `affine.apply`."""

    def __init__(self, step: Step, map: AffineMap) -> None:
        self.facts: list[object] = [step, map]
        self.leaves: list[Value] = []

    def add(self, operand: OpFoldResult) -> bool:
        """False for an operand with more behind it than is recorded here."""
        if not isinstance(operand, Value):
            self.facts.append(operand)
            return True
        maker = operand.op
        if maker is None or type(maker) is not affine.Apply:
            return self._add_leaf(operand)
        self.facts.append(maker.get_attr("map"))
        return all(self._add_leaf(value) for value in maker.operands)

    def _add_leaf(self, value: Value) -> bool:
        if isinstance(value.op, _LOOKED_THROUGH) or len(self.leaves) > _MOST_LEAVES:
            return False
        known = constant_int(value)
        if known is not None:
            self.facts.append("constant")
            self.facts.append(known)
            return True
        if value not in self.leaves:
            self.leaves.append(value)
        role = "symbol" if is_valid_symbol(value) else "dim" if is_valid_dim(value) else "neither"
        self.facts.append(role)
        self.facts.append(self.leaves.index(value))
        return True


_LOOKED_THROUGH: Final = (affine.Apply, affine.DelinearizeIndex)
