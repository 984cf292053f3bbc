"""The table of what each op means.

A rule is called once for an op, and returns the function from its operands to its result (to a
sequence, if it has several). A dialect's rules live in its `semantics` module, which loads on first
use. An op that has no class, being known only in generic form, is registered by its name:

    @rule("tf.Relu")
    def relu(op: Operation, machine: Machine) -> Run: ...
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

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
    is_control: bool
    """Whether it only chooses, by integers, what runs next, and hands other values on untouched."""


_RULES: dict[str | type, Rule] = {}
_FOUND: dict[tuple[str, type], Rule] = {}
"""A search takes longer than most rules take to compile an op."""


def rule(
    *ops: str | type[Operation],
    cost: int = ARRAY_OP,
    pointwise: bool = False,
    control: bool = False,
) -> Callable[[CompileT], CompileT]:
    """Registers the meaning of ops, given by name, by class or by a base class."""

    def register(compile: CompileT) -> CompileT:
        _RULES.update(dict.fromkeys(ops, Rule(compile, cost, pointwise, control)))
        _FOUND.clear()
        return compile

    return register


def find_rule(op: Operation) -> Rule | None:
    key = op.name, type(op)
    found = _FOUND.get(key)
    if found is None and (found := _find(*key)):
        _FOUND[key] = found
    return found


def can_execute(kind: type[Operation]) -> bool:
    """A terminator with no rule is run by the op around it."""
    dialect = registry.all_dialects.get(kind.name.partition(".")[0])
    return _find(kind.name, kind) is not None or (
        Terminator in kind.traits and dialect is not None and dialect.semantics is not None
    )


def generic_ops() -> list[str]:
    """Those that have rules, though they are known only in generic form."""
    for dialect in registry.all_dialects.values():
        if dialect.is_open:
            registry.load_part(dialect.name, "semantics")
    return sorted(key for key in _RULES if isinstance(key, str) and not registry.find_op(key))


def _find(name: str, kind: type[Operation]) -> Rule | None:
    registry.load_part(name.partition(".")[0], "semantics")
    keys: tuple[str | type, ...] = (name, *kind.__mro__)
    return next((_RULES[key] for key in keys if key in _RULES), None)
