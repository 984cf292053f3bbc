"""The table of what each op means.

A rule is called once for an op, and returns the function from its operands to its result (to a
sequence, if it has several). The rules of dialect `d` live in `semantics/d`, which loads on first
use. An op that has no class, being known only in generic form, is registered by its name:

    @rule("tf.Relu")
    def relu(op: Operation, machine: Machine) -> Run: ...
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from transformd.interpreter.executor import semantics
from transformd.interpreter.executor.meter import ARRAY_OP
from transformd.ir.core import Operation
from transformd.ir.core.traits import Terminator
from transformd.ir.define import registry

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

Run = Callable[..., Any]
Compile = Callable[[Any, "Machine"], Run]
CompileT = TypeVar("CompileT", bound=Compile)


class Rule(NamedTuple):
    compile: Compile
    cost: int
    is_pointwise: bool
    """Whether it can be given arrays in place of scalars, as in a linalg body."""


_RULES: dict[str | type, Rule] = {}


def rule(
    *ops: str | type[Operation], cost: int = ARRAY_OP, pointwise: bool = False
) -> Callable[[CompileT], CompileT]:
    """Registers the meaning of ops, given by name, by class or by a base class."""

    def register(compile: CompileT) -> CompileT:
        _RULES.update(dict.fromkeys(ops, Rule(compile, cost, pointwise)))
        return compile

    return register


def find_rule(op: Operation) -> Rule | None:
    return _find(op.name, type(op))


def can_execute(kind: type[Operation]) -> bool:
    """A terminator with no rule is run by the op around it."""
    return _find(kind.name, kind) is not None or (
        Terminator in kind.traits and kind.name.partition(".")[0] in _dialects()
    )


def generic_dialects() -> frozenset[str]:
    """Those that have rules, though they are known only in generic form."""
    return _dialects().difference(registry.dialects)


def generic_ops() -> list[str]:
    unbuilt = generic_dialects()
    for dialect in unbuilt:
        import_module(f"{semantics.__name__}.{dialect}")
    return sorted(
        key for key in _RULES if isinstance(key, str) and key.partition(".")[0] in unbuilt
    )


def _find(name: str, kind: type[Operation]) -> Rule | None:
    if (dialect := name.partition(".")[0]) in _dialects():
        import_module(f"{semantics.__name__}.{dialect}")
    keys: tuple[str | type, ...] = (name, *kind.__mro__)
    return next((_RULES[key] for key in keys if key in _RULES), None)


@cache
def _dialects() -> frozenset[str]:
    return frozenset(module.name for module in iter_modules(semantics.__path__))
