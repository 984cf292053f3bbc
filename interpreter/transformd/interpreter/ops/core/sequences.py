"""Named sequences, and the attributes that the transform dialect puts on other ops."""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter

from transformd.interpreter.engine import ParamOrHandle, TransformOp, reads_many
from transformd.interpreter.engine.declare import Foreign
from transformd.interpreter.engine.libraries import (
    NAMED_SEQUENCE,
    WITH_NAMED_SEQUENCE,
    named_sequences,
)
from transformd.interpreter.engine.linking import CONSUMED, READONLY
from transformd.interpreter.ops.core.calls import (
    Caller,
    consumers,
    resolve_calls,
    verify_marks,
    verify_yield,
)
from transformd.ir.core import UNIT, Attribute, Diagnostic, Operation, StringAttr, Symbols
from transformd.ir.core.traits import SymbolTable, Terminator
from transformd.ir.define import Op
from transformd.ir.define.verifier import attribute_checks
from transformd.ir.dialects.function_like import FunctionLike


class Yield(Op, name="transform.yield", traits=(Terminator,)):
    """Ends a region, and hands handles back to the op around it."""

    values = reads_many(ParamOrHandle)
    syntax = "values attributes [':' type(values)]"


class NamedSequence(FunctionLike, name=NAMED_SEQUENCE):
    """A function of transform ops: an entry point, a matcher, or something to include."""

    def verify(self) -> None:
        super().verify()
        table = next((op for op in self.ancestors() if SymbolTable in op.traits), None)
        if table and WITH_NAMED_SEQUENCE not in table.attributes:
            raise self.bare_error(
                f"expects the parent symbol table to have the '{WITH_NAMED_SEQUENCE}' attribute",
                f"wrap the script in `module attributes {{{WITH_NAMED_SEQUENCE}}} {{ ... }}`",
            ).note("symbol table operation", table.location)
        if outer := self.enclosing(TransformOp) or self.enclosing(NamedSequence):
            raise self.bare_error("cannot be defined inside another transform op").note(
                "ancestor transform op", outer.location
            )
        if len(self.body.blocks) > 1:
            raise self.error(
                "region #0 ('body') failed to verify constraint: region with at most 1 blocks"
            )
        if not self.is_declaration:
            self._verify_end()

    def _verify_end(self) -> None:
        last, advice = self.body.entry.last, "end the sequence with `transform.yield`"
        if last is None:
            raise self.bare_error("expected a non-empty body block", advice)
        if not isinstance(last, Yield):
            raise self.bare_error("expected 'transform.yield' as terminator", advice).note(
                "terminator", last.location
            )
        verify_yield(last, self.function_type.results)

    def verify_symbol_uses(self, symbols: Symbols) -> None:
        if self.block and self._is_first():
            _verify_no_recursion(
                [op for op in self.block if isinstance(op, NamedSequence)], symbols
            )
        resolve_calls(self, symbols)
        verify_marks(self, is_called=False)

    def _is_first(self) -> bool:
        earlier = self.previous
        while earlier and not isinstance(earlier, NamedSequence):
            earlier = earlier.previous
        return earlier is None


def _verify_no_recursion(sequences: list[NamedSequence], symbols: Symbols) -> None:
    order = TopologicalSorter[Operation](dict.fromkeys(sequences, ()))
    for sequence in sequences:
        for op in sequence.walk():
            is_include = isinstance(op, Caller) and op.name == "transform.include"
            for reference in op.references() if isinstance(op, Caller) and is_include else ():
                if callee := symbols.lookup(op, reference):
                    order.add(callee, sequence)
    try:
        order.prepare()
    except CycleError as cycle:
        path: list[FunctionLike] = cycle.args[1]
        last, *others = reversed(path[:-1])
        error = last.bare_error(
            "recursion not allowed in named sequences",
            f"{' includes '.join(f'@{each.sym_name}' for each in path)}: "
            "`transform.foreach` repeats a step",
        )
        for each in others:
            error.note("operation on recursion stack", each.location)
        raise error from None


def script_warnings(root: Operation) -> list[Diagnostic]:
    """What mlir-opt's verifier warns of, in the named sequences of a valid module."""
    found: list[Diagnostic] = []
    for sequence in named_sequences(root):
        for handle in () if sequence.is_declaration else sequence.body.entry.arguments:
            is_marked = CONSUMED in sequence.argument_attributes(handle.index)
            may_be_consumed = any(Foreign in user.traits for user in handle.uses)
            if is_marked and not (consumers(handle) or may_be_consumed):
                message = (
                    f"op argument #{handle.index} is not consumed in the body but is marked as "
                    "consumed"
                )
                advice = f"mark it {{{READONLY}}}, and callers keep their handle"
                found.append(Diagnostic("warning", message, sequence.location, help=advice))
        for op in sequence.walk():
            if isinstance(op, Caller):
                found += [Diagnostic("warning", text, op.location) for text in op.warnings()]
    return found


def _verify_attribute(op: Operation, name: str, value: Attribute) -> None:
    if name == WITH_NAMED_SEQUENCE:
        if SymbolTable not in op.traits:
            raise op.bare_error(
                f'"{name}" attribute can only be attached to operations with symbol tables'
            )
    elif name == "transform.target_tag":
        if not isinstance(value, StringAttr):
            raise op.bare_error(f'"{name}" attribute must be a string')
    elif name not in (CONSUMED, READONLY, "transform.silence_tracking_failures"):
        raise op.bare_error(f'unknown attribute: "{name}"')
    elif value is not UNIT:
        raise op.bare_error(f'"{name}" must be a unit attribute')


attribute_checks["transform"] = _verify_attribute
