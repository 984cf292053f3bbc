"""Ops that move between payload ops, their operands and their results."""

from __future__ import annotations

from transformd.interpreter.engine import (
    Matcher,
    Navigation,
    OpHandle,
    Param,
    Step,
    TransformOp,
    ValueHandle,
    produces,
    reads,
)
from transformd.interpreter.ops.structured.positions import Picking
from transformd.ir.core import Operation, ShapedType, TypeAttr, Value
from transformd.ir.define import attribute, flag
from transformd.ir.define.kinds import Int64


class GetProducerOfOperand(
    TransformOp, name="transform.get_producer_of_operand", traits=(Matcher,)
):
    """Gives the op that defines the numbered operand of each target."""

    target = reads(OpHandle)
    operand_number = attribute(Int64)
    producer = produces(OpHandle)
    syntax = "target '[' operand_number ']' attributes ':' functional(operands, results)"

    def apply(self, step: Step) -> None:
        step.bind(self.producer, [self._producer(step, op) for op in step.ops(self.target)])

    def _producer(self, step: Step, target: Operation) -> Operation:
        number, count = self.operand_number, len(target.operands)
        if not 0 <= number < count:
            advice = f"'{target.name}' has {count} operands, numbered from 0"
        elif producer := target.operands[number].op:
            return producer
        else:
            advice = "that operand is a block argument, which no op produces"
        raise step.fail(
            f"could not find a producer for operand number: {number} of {step.show(target)}", advice
        ).note("target op", target.location)


class GetConsumersOfResult(
    TransformOp, name="transform.get_consumers_of_result", traits=(Navigation,)
):
    """Gives the user of each use of the target's numbered result, the newest use first."""

    target = reads(OpHandle)
    result_number = attribute(Int64)
    consumers = produces(OpHandle)
    syntax = "target '[' result_number ']' attributes ':' functional(operands, results)"

    def apply(self, step: Step) -> None:
        targets = step.ops(self.target)
        if len(targets) > 1:
            raise step.abort(
                "handle must be mapped to exactly one payload op", step.advice_on_one(targets)
            )
        for op in targets:
            if not 0 <= self.result_number < len(op.results):
                raise step.abort(
                    "result number overflow",
                    f"'{op.name}' has {len(op.results)} results, numbered from 0",
                )
            value = op.results[self.result_number]
            step.bind(self.consumers, [u for u in value.users for _ in range(value.uses[u])])


class GetDefiningOp(TransformOp, name="transform.get_defining_op", traits=(Matcher,)):
    """Gives the op that defines each value."""

    target = reads(ValueHandle)
    definer = produces(OpHandle)
    syntax = "target attributes ':' functional(operands, results)"

    def apply(self, step: Step) -> None:
        values = step.values(self.target)
        for value in values:
            if value.op is None:
                raise step.fail(
                    "cannot get defining op of block argument",
                    "no op defines it: under `failures(suppress)` the result is empty",
                ).note("target value", value.location)
        step.bind(self.definer, [value.op for value in values if value.op])


class _GetValues(Picking):
    target = reads(OpHandle)
    found = produces(ValueHandle)
    syntax = """
        target '[' <picks raw_position_list is_inverted is_all> ']' attributes
        ':' functional(operands, results)
    """

    def candidates(self, op: Operation) -> list[Value]:
        raise NotImplementedError

    def apply(self, step: Step) -> None:
        found: list[Value] = []
        note = "while considering positions of this payload operation"
        for op in step.ops(self.target):
            values = self.candidates(op)
            found += [values[at] for at in self.picked(step, len(values), op, note)]
        step.bind(self.found, found)


class GetOperand(_GetValues, name="transform.get_operand", traits=(Matcher,)):
    """Gives the operands of each target at the listed positions."""

    def candidates(self, op: Operation) -> list[Value]:
        return op.operands


class GetResult(_GetValues, name="transform.get_result", traits=(Navigation,)):
    """Gives the results of each target at the listed positions."""

    def candidates(self, op: Operation) -> list[Value]:
        return op.results


class GetType(TransformOp, name="transform.get_type", traits=(Matcher,)):
    """Gives the type of each value, or with `elemental`, the type of its elements."""

    value = reads(ValueHandle)
    elemental = flag()
    type_param = produces(Param)
    syntax = "['elemental' ^elemental] value attributes ':' functional(operands, results)"

    def apply(self, step: Step) -> None:
        types = [value.type for value in step.values(self.value)]
        if self.elemental:
            types = [type.element if isinstance(type, ShapedType) else type for type in types]
        step.bind(self.type_param, map(TypeAttr, types))
