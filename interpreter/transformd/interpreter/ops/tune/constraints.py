"""Arithmetic and assertions over params. Every input is given, so no solver is needed."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from transformd.interpreter.engine import (
    Navigation,
    Param,
    Step,
    TransformOp,
    produces_many,
    reads_many,
)
from transformd.interpreter.engine.handles import ParamType
from transformd.ir.core import (
    I1,
    I64,
    IntegerAttr,
    IntegerType,
    LimitExceeded,
    Operation,
    Unsupported,
    Value,
)
from transformd.ir.core.traits import ANY_EFFECTS, Effects
from transformd.ir.define import region
from transformd.ir.dialects import smt

_Term = int | Operation
"""A number, or the division by zero on which it depends. SMT leaves that one's value open."""

_MOST_BITS = 4096
_ORDERS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
_MEANINGS: dict[type[Operation], Callable[..., int]] = {
    smt.IntAdd: lambda *terms: sum(terms),
    smt.IntMul: lambda *factors: math.prod(factors),
    smt.IntSub: operator.sub,
    smt.IntDiv: lambda a, b: (a - a % abs(b)) // b,
    smt.IntMod: lambda a, b: a % abs(b),
    smt.IntAbs: abs,
    smt.Eq: lambda *values: len(set(values)) == 1,
    smt.Distinct: lambda *values: len(set(values)) == len(values),
    smt.And: lambda *facts: all(facts),
    smt.Or: lambda *facts: any(facts),
    smt.XOr: lambda *facts: sum(facts) % 2,
    smt.Not: operator.not_,
    smt.Implies: lambda premise, conclusion: conclusion or not premise,
}


class ConstrainParams(TransformOp, name="transform.smt.constrain_params", traits=(Navigation,)):
    """Computes params from params, and fails if an assertion over them does not hold."""

    params = reads_many(Param)
    derived = produces_many(Param)
    body = region("one", implicit="smt.yield")
    syntax = "'(' params ')' attributes ':' functional(operands, results) body"

    def effects(self) -> Effects:
        return ANY_EFFECTS  # an assertion matters even where no result is used

    def verify_regions(self) -> None:
        block = self.body.entry
        if len(block.arguments) != len(self.params):
            raise self.error("must have the same number of block arguments as operands")
        if any(op.dialect != "smt" for op in block):
            raise self.error("ops contained in region should belong to SMT-dialect")
        if len(block.terminator.operands) != len(self.results):
            raise block.terminator.error(
                "expected terminator to have as many operands as the parent op has results"
            )
        for value in (*block.arguments, *block.terminator.operands):
            if not isinstance(value.type, smt.Sort):
                raise self.error(f"the region's values must have SMT types, but got '{value.type}'")

    def apply(self, step: Step) -> None:
        columns = [
            [step.integer(each, param) for each in step.params(param)] for param in self.params
        ]
        lengths = sorted({len(column) for column in columns})
        if len(lengths) > 1:
            raise step.fail(
                f"expected every param to have as many values, but got {lengths}",
                "`transform.replicate` repeats a value",
            )
        rows = zip(*columns, strict=True) if columns else [()]
        step.bind_columns(self.derived, [self._evaluate(step, row) for row in rows])

    def _evaluate(self, step: Step, row: tuple[int, ...]) -> list[IntegerAttr]:
        block = self.body.entry
        known: dict[Value, _Term] = {
            value: int(bool(given)) if value.type is smt.BOOL else given
            for value, given in zip(block.arguments, row, strict=True)
        }
        for op in block.without_terminator():
            step.rewriter.budget.charge_step(op.location)
            inputs = [known[value] for value in op.operands]
            if not isinstance(op, smt.Assert):
                known[op.results[0]] = _term_of(op, inputs)
            elif not _settled(inputs[0]):
                raise step.fail(f"the constraints do not hold for the params {list(row)}").note(
                    "this assertion is false", op.location
                )
        pairs = zip(block.terminator.operands, self.derived, strict=True)
        return [_as_param(step, _settled(known[value]), value, result) for value, result in pairs]


def _settled(term: _Term) -> int:
    if isinstance(term, int):
        return term
    raise Unsupported(
        "SMT leaves a division by zero open, so it needs a solver",
        term.location,
        "choose another value with smt.ite where the divisor is 0",
    )


def _term_of(op: Operation, inputs: list[_Term]) -> _Term:
    """An open input does not matter behind a guard."""
    match op:
        case smt.IntDiv() | smt.IntMod() if inputs[1] == 0:
            return op
        case smt.Ite() if isinstance(inputs[0], int):
            return inputs[1] if inputs[0] else inputs[2]
        case smt.And() if 0 in inputs:
            return 0
        case smt.Or() if 1 in inputs:
            return 1
        case smt.Implies() if inputs[0] == 0 or inputs[1] == 1:
            return 1
    numbers = [each for each in inputs if isinstance(each, int)]
    if len(numbers) < len(inputs):
        return next(each for each in inputs if isinstance(each, Operation))
    if isinstance(op, smt.IntMul):
        _require_bits(op, sum(each.bit_length() for each in numbers))
    value = _value_of(op, numbers)
    _require_bits(op, value.bit_length())
    return value


def _require_bits(op: Operation, bits: int) -> None:
    if bits > _MOST_BITS:
        raise LimitExceeded(f"exceeded the limit of {_MOST_BITS} bits in an integer", op.location)


def _value_of(op: Operation, inputs: list[int]) -> int:
    match op:
        case smt.IntConstant():
            return op.value.signed
        case smt.Constant():
            return op.value
        case smt.IntCmp():
            return bool(_ORDERS[op.pred](*inputs))
    if type(op) not in _MEANINGS:
        raise Unsupported(
            f"'{op.name}' needs a solver",
            op.location,
            "compute the value from the params with smt.int.* and smt.ite",
        )
    return int(_MEANINGS[type(op)](*inputs))


def _as_param(step: Step, number: int, value: Value, result: Value) -> IntegerAttr:
    assert isinstance(result.type, ParamType)
    wanted = result.type.holds
    default = I1 if value.type is smt.BOOL else I64
    param = IntegerAttr(number, wanted if isinstance(wanted, IntegerType) else default)
    if param.value != number:
        raise step.fail(f"result #{result.index} is {number}, which does not fit {param.type}")
    return param
