"""Conditions of the steps that add calls, or change what a call means."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.formulas import Formula, all_equal
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.conditions import ASSUMED, Condition, Verdict, refuted
from transformd.interpreter.legality.extents import Believed
from transformd.interpreter.legality.facts import Facts
from transformd.ir.core import DYNAMIC, Operation, RankedTensorType, Value
from transformd.ir.dialects import func


class FollowsSignature(Condition):
    """For an op that names a function whose signature was reordered, and that was left as it is."""

    way_out = "set `adjust_func_calls`, which reorders each direct call too"

    def __init__(self, user: Operation) -> None:
        super().__init__(user, "every use of the function follows its new signature")

    def decide(self, facts: Facts) -> Verdict:
        return refuted(f"'{self.op.name}' still has the arguments and results in the old order")


class ComputesOutputs(Condition):
    """That a new call gives the values that it replaces. It is believed, unless a run refutes it.

    `made` are the call and its casts. `replaced` pairs each old value with its new one.
    """

    def __init__(
        self,
        callee: func.Func,
        made: Sequence[Operation],
        inputs: Sequence[Value],
        replaced: Sequence[tuple[Value, Value]],
    ) -> None:
        super().__init__(made[0], f"@{callee.sym_name} computes the values that it replaces")
        self.callee, self.made, self.inputs, self.replaced = callee, made, inputs, replaced

    def decide(self, facts: Facts) -> Verdict:
        if self.callee.is_declaration or not self.replaced:
            return ASSUMED
        from transformd.interpreter.executor.cutouts import backward_slice
        from transformd.interpreter.executor.replacements import compare_ops

        def is_free(value: Value) -> bool:
            return value in self.inputs or bool(value.op and value.op.effects())

        old, free = backward_slice([value for value, _ in self.replaced], is_free)
        if not old or not set(free) <= set(self.inputs):
            return ASSUMED  # They need more than the call is given, which may follow from that.
        check = compare_ops(old, self.made, self.replaced)
        if check.verdict == "different":
            return refuted(check.reason or "")
        return Verdict("tested") if check.verdict == "same" else ASSUMED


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
