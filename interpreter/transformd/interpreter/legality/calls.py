"""Conditions of the steps that add calls, or change what a call means."""

from __future__ import annotations

from transformd.interpreter.analysis.formulas import Formula, all_equal
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.conditions import Condition, Verdict, refuted
from transformd.interpreter.legality.extents import Believed
from transformd.interpreter.legality.facts import Facts
from transformd.ir.core import DYNAMIC, Operation, RankedTensorType, Value


class FollowsSignature(Condition):
    """For an op that names a function whose signature was reordered, and that was left as it is."""

    way_out = "set `adjust_func_calls`, which reorders each direct call too"

    def __init__(self, user: Operation) -> None:
        super().__init__(user, "every use of the function follows its new signature")

    def decide(self, facts: Facts) -> Verdict:
        return refuted(f"'{self.op.name}' still has the arguments and results in the old order")


class HasShape(Believed):
    """For a cast that the author asked for."""

    def __init__(self, at: Operation, value: Value, type: RankedTensorType) -> None:
        axes = [axis for axis, size in enumerate(type.shape) if size != DYNAMIC]

        def statement(reader: BoundsReader) -> tuple[Formula, list[Form]]:
            sizes = reader.sizes(value)
            wanted = [Form(type.shape[axis]) for axis in axes]
            return all_equal([sizes[axis] for axis in axes], wanted), sizes

        failure = f"a tensor of shape {'x'.join(['{}'] * type.rank)} is cast to '{type}'"
        super().__init__(at, f"the tensor that is cast is a '{type}'", statement, failure)
