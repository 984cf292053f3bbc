"""Short ways to declare what the built-in dialects spell out at length."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import wraps
from sys import _getframe
from types import new_class
from typing import Any, TypeVar

from transformd.interpreter.build.rules import folder
from transformd.interpreter.canonical.numbers.elements import create_filled, filled
from transformd.interpreter.engine import Entity, Step
from transformd.interpreter.engine.handles import CheckedHandleType
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.ops.core.patterns import PatternSet
from transformd.ir.core import FloatAttr, FloatType, Operation, Region, Type, Value, element_of
from transformd.ir.define import registry
from transformd.ir.define.constraints import Constraint, exactly
from transformd.ir.rewrite import GreedyDriver, Rewriter, RuleTable

Function = TypeVar("Function", bound=Callable[..., Any])


def handle_type(name: str) -> Callable[[Callable[[Operation], str | None]], Constraint[Type]]:
    """Declares the op handle `!NAME`, from a function that says why an op does not fit it.

    The function's name then stands for the type, as in `consumes(CallHandle)`.
    """

    def declare(misfit: Callable[[Operation], str | None]) -> Constraint[Type]:
        type = CheckedHandleType(None, name, misfit)
        registry.type_parser(name)(wraps(misfit)(lambda p: type))
        return exactly(type, f"!{name}")

    return declare


def pattern_set(name: str, summary: str = "") -> RuleTable:
    """Declares `transform.apply_patterns.NAME`, and returns the table for its patterns."""
    table, module = RuleTable(), _getframe(1).f_globals["__name__"]
    new_class(
        name.title().replace(".", "").replace("_", ""),
        (PatternSet,),
        {"name": f"transform.apply_patterns.{name}"},
        lambda body: body.update(rules=lambda *_: table, __doc__=summary, __module__=module),
    )
    return table


def apply_patterns(rewriter: Rewriter, root: Operation, *tables: RuleTable) -> bool:
    """Folds and rewrites inside `root` until nothing applies. Returns whether that converged."""
    return GreedyDriver(rewriter, folder, RuleTable(*tables)).run(root)


def constant(rewriter: Rewriter, number: float, type: Type) -> Value:
    """An `arith.constant`: the number, or a vector or a static tensor that is filled with it."""
    element = element_of(type)
    bits = FloatAttr.of(number, element).bits if isinstance(element, FloatType) else int(number)
    is_exact = isinstance(element, FloatType) or bits == number
    if not is_exact or filled(type, bits) is None:
        raise ValueError(f"there is no constant {number} of the type {type}")
    return create_filled(rewriter, type, bits)


def run_region(step: Step, region: Region, *arguments: Iterable[Entity]) -> list[list[Any]]:
    """Runs the transform ops of a region, and returns what each yielded handle points at."""
    return step.interpreter.run_block(region.entry, arguments)


def meaning(*ops: str | type[Operation]) -> Callable[[Function], Function]:
    """Says what an op on scalars, vectors or tensors computes, so that the check can run it.

    The function gets the op and a read-only NumPy array for each operand. It returns an array, or
    a sequence of them if there are several results.
    """

    def declare(compute: Function) -> Function:
        @rule(*ops)
        def compile(op: Operation, machine: Any) -> Run:
            from transformd.interpreter.executor.black_box import as_rule

            return as_rule(compute, op, machine)

        return compute

    return declare
