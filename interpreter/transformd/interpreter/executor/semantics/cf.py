"""Branches. The rule of one returns the block to go to, and its arguments."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from transformd.interpreter.executor.elementwise import width_of
from transformd.interpreter.executor.faults import Fault
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.values import Datum
from transformd.ir.core import Block, Operation
from transformd.ir.dialects import cf

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


def _jump(op: Operation, pick: Callable[..., int]) -> Run:
    passed = op.successor_operands() or ()

    def run(*operands: Datum) -> tuple[Block, list[Datum]]:
        number = pick(*operands)
        return op.successors[number], [operands[position] for position in passed[number]]

    return run


@rule(cf.Branch, control=True)
def branch(op: cf.Branch, machine: Machine) -> Run:
    return _jump(op, lambda *operands: 0)


@rule(cf.CondBranch, control=True)
def conditional_branch(op: cf.CondBranch, machine: Machine) -> Run:
    return _jump(op, lambda condition, *operands: 0 if condition else 1)


@rule(cf.Switch, control=True)
def switch(op: cf.Switch, machine: Machine) -> Run:
    modulus = 1 << width_of(op.flag.type)
    numbers = {case % modulus: number for number, case in reversed([*enumerate(op.cases, 1)])}
    return _jump(op, lambda flag, *operands: numbers.get(int(flag) % modulus, 0))


@rule(cf.Assert, control=True)
def assertion(op: cf.Assert, machine: Machine) -> Run:
    def run(condition: Datum) -> None:
        if not condition:
            raise Fault(f"fails: {op.msg}")

    return run
