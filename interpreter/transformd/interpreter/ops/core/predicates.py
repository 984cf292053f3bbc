"""The tests that matchers are made of. Each fails silenceably where it does not hold."""

from __future__ import annotations

import operator

from transformd.interpreter.engine import (
    CountsPayload,
    Matcher,
    OpHandle,
    Param,
    Step,
    TransformOp,
    reads,
)
from transformd.ir.core import I32, IntegerAttr, Operation
from transformd.ir.define import attribute
from transformd.ir.define.kinds import StringList, integer_enum

_COMPARISONS = {
    "eq": "equal to",
    "ne": "not equal to",
    "lt": "less than",
    "le": "less than or equal to",
    "gt": "greater than",
    "ge": "greater than or equal to",
}


class Predicate(TransformOp, traits=(Matcher,)):
    """Tests the one op of its first operand."""

    operand_handle = reads(OpHandle)

    def subject(self, step: Step) -> Operation:
        ops = step.ops(self.operand_handle)
        if len(ops) != 1:
            raise step.abort(
                "SingleOpMatchOpTrait requires the operand handle to point to a single payload op",
                step.advice_on_one(ops),
            )
        return ops[0]


class MatchOperationName(Predicate, name="transform.match.operation_name"):
    """Fails unless the op has one of the names."""

    op_names = attribute(StringList)
    syntax = "operand_handle op_names attributes ':' type(operand_handle)"

    def apply(self, step: Step) -> None:
        name = self.subject(step).name
        if name not in self.op_names:
            raise step.fail("wrong operation name", f"the op is a '{name}'")


class MatchOperationEmpty(
    Predicate, name="transform.match.operation_empty", traits=(CountsPayload,)
):
    """Fails unless the handle is empty."""

    syntax = "operand_handle attributes ':' type(operand_handle)"

    def apply(self, step: Step) -> None:
        ops = step.ops(self.operand_handle)
        if len(ops) > 1:
            raise step.abort(
                "AtMostOneOpMatcherOpTrait requires the operand handle to point to at most one "
                "payload op",
                "compare `transform.num_associations` with 0 instead",
            )
        if ops:
            raise step.fail("operation is not empty", f"the handle points at a '{ops[0].name}'")


class MatchParamCmpI(TransformOp, name="transform.match.param.cmpi", traits=(Matcher,)):
    """Fails unless each integer of a param compares as stated with its reference."""

    param = reads(Param)
    reference = reads(Param, like="param")
    predicate = attribute(integer_enum(list(_COMPARISONS), I32))
    syntax = "predicate param ',' reference attributes ':' type(param)"

    def apply(self, step: Step) -> None:
        values, references = step.params(self.param), step.params(self.reference)
        if len(values) != len(references):
            raise step.fail(
                f"parameters have different payload lengths ({len(values)} vs {len(references)})",
                "`transform.replicate` repeats a value once for each op of a handle",
            )
        holds = getattr(operator, self.predicate)
        for index, (value, reference) in enumerate(zip(values, references, strict=True)):
            if not (isinstance(value, IntegerAttr) and isinstance(reference, IntegerAttr)):
                raise step.abort(
                    "non-integer parameter value not expected",
                    f"it compares {value} with {reference}",
                )
            if value.type is not reference.type:
                raise step.abort(
                    f"mismatching integer attribute types in parameter #{index}",
                    f"it compares {value} with {reference}",
                )
            if not holds(value.value, reference.value):
                raise step.fail(
                    f"expected parameter to be {_COMPARISONS[self.predicate]} {reference.value}, "
                    f"got {value.value}"
                ).note(
                    f"value # {index} associated with the parameter defined here",
                    self.param.location,
                )
