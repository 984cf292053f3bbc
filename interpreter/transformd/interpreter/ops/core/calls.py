"""What the ops that hold or call other transform ops share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from transformd.interpreter.engine import Step, TransformOp
from transformd.interpreter.engine.libraries import NAMED_SEQUENCE
from transformd.interpreter.engine.linking import CONSUMED, READONLY
from transformd.ir.core import I32, Block, Operation, SymbolRefAttr, Symbols, Type, Value
from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.core.symbols import nearest_symbol_table
from transformd.ir.define.kinds import integer_enum
from transformd.ir.dialects.function_like import FunctionLike

FailureMode = integer_enum({"propagate": 1, "suppress": 2}, I32)


class Caller(TransformOp):
    """An op that runs named sequences."""

    def references(self) -> Sequence[SymbolRefAttr]:
        raise NotImplementedError

    def warnings(self) -> list[str]:
        """What is valid about this op, yet surely not meant."""
        return []

    @cached_property
    def _callees(self) -> dict[SymbolRefAttr, FunctionLike]:
        return {}

    def callee(
        self, reference: SymbolRefAttr, symbols: Symbols | None = None
    ) -> FunctionLike | None:
        known = self._callees.get(reference)
        if known and known.block and symbols is None:  # a library may replace a declaration
            return known
        found = (symbols or Symbols()).lookup(self, reference)
        if not (isinstance(found, FunctionLike) and found.name == NAMED_SEQUENCE):
            return None
        self._callees[reference] = found
        return found

    def body_of(self, step: Step, reference: SymbolRefAttr, unresolved: str) -> Block:
        callee = self.callee(reference)
        if callee is None or callee.is_declaration:
            raise step.abort(
                unresolved, f"{reference} is only declared: send a library that defines it"
            )
        return callee.body.entry

    def advice_on(self, reference: SymbolRefAttr, symbols: Symbols) -> str:
        """The help for a reference that names no sequence."""
        table = nearest_symbol_table(self)
        names = [f"@{name}" for name in symbols.table(table)] if table else []
        return did_you_mean(str(reference), set(names) - {str(reference)}) or (
            f"define {reference} in this module, or declare it here and define it in a library"
        )


def resolve_calls(root: Operation, symbols: Symbols) -> None:
    """Finds each callee through one table, which spares every caller a search of its own."""
    for op in root.walk():
        if isinstance(op, Caller):
            for reference in op.references():
                op.callee(reference, symbols)


def consumers(handle: Value) -> list[tuple[Operation, int]]:
    """Each op that consumes `handle`, and as which operand; the newest use first."""
    return [
        (user, position)
        for user in handle.users
        if isinstance(user, TransformOp)
        for position in user.consumed_positions()
        if user.operands[position] is handle
    ]


def any_changes_payload(ops: Iterable[Operation]) -> bool:
    return any(isinstance(op, TransformOp) and op.changes_payload() for op in ops)


def verify_yield(terminator: Operation, wanted: Sequence[Type], *, named: bool = False) -> None:
    """Checks what a block yields against its op's results. `named` errors name the terminator."""
    error = terminator.error if named else terminator.bare_error
    if len(terminator.operands) != len(wanted):
        raise error("expected terminator to have as many operands as the parent op has results")
    for index, (value, type) in enumerate(zip(terminator.operands, wanted, strict=True)):
        if value.type is not type:
            raise error(
                f"the type of the terminator operand #{index} must match the type of the "
                f"corresponding parent op result ('{value.type}' vs '{type}')"
            )


def _argument_consumers(sequence: FunctionLike, index: int) -> list[tuple[Operation, int]]:
    return [] if sequence.is_declaration else consumers(sequence.body.entry.arguments[index])


def advice_if_unmarked(sequence: FunctionLike, index: int) -> str | None:
    if sequence.argument_attributes(index).keys() & {CONSUMED, READONLY}:
        return None
    mark = CONSUMED if _argument_consumers(sequence, index) else READONLY
    return f"write {{{mark}}} after the type of argument #{index} of @{sequence.sym_name}"


def verify_marks(sequence: FunctionLike, *, is_called: bool) -> None:
    """Checks `transform.consumed` and `transform.readonly` against what the body does."""
    for index in range(len(sequence.function_type.inputs)):
        marks = sequence.argument_attributes(index)
        if CONSUMED in marks and READONLY in marks:
            raise sequence.bare_error(f"argument #{index} cannot be both readonly and consumed")
        advice = advice_if_unmarked(sequence, index)
        if advice and (is_called or sequence.is_declaration):
            raise sequence.bare_error(
                "must provide consumed/readonly status for arguments of external or called ops",
                advice,
            )
        users = _argument_consumers(sequence, index)
        if READONLY in marks and users:
            user = users[0][0]
            raise sequence.bare_error(
                f"argument #{index} is consumed in the body but is not marked as such",
                f"the '{user.name}' at {user.location.position} needs it marked {{{CONSUMED}}}",
            )
