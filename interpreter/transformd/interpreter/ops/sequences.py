"""Named sequences, and the attributes that the transform dialect puts on other ops."""

from __future__ import annotations

from transformd.interpreter.engine import ParamOrHandle, reads_many
from transformd.interpreter.engine.libraries import NAMED_SEQUENCE, WITH_NAMED_SEQUENCE
from transformd.interpreter.ops.calls import CONSUMED, READONLY, resolve_calls, verify_marks
from transformd.ir.core import UNIT, Attribute, Operation, StringAttr, Symbols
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
        parent = self.parent
        if parent and WITH_NAMED_SEQUENCE not in parent.attributes:
            raise self.bare_error(
                f"expects the parent symbol table to have the '{WITH_NAMED_SEQUENCE}' attribute",
                f"wrap the script in `module attributes {{{WITH_NAMED_SEQUENCE}}} {{ ... }}`",
            ).note("symbol table operation", parent.location)

    def verify_regions(self) -> None:
        if not self.is_declaration:
            self._verify_yield()

    def verify_symbol_uses(self, symbols: Symbols) -> None:
        resolve_calls(self, symbols)
        verify_marks(self, is_called=False)

    def _verify_yield(self) -> None:
        last, wanted = self.body.entry.terminator, self.function_type.results
        if not isinstance(last, Yield):
            raise self.bare_error("expected 'transform.yield' as terminator").note(
                "terminator", last.location
            )
        if len(last.operands) != len(wanted):
            raise last.bare_error(
                "expected terminator to have as many operands as the parent op has results"
            )
        for index, (value, type) in enumerate(zip(last.operands, wanted, strict=True)):
            if value.type is not type:
                raise last.bare_error(
                    f"the type of the terminator operand #{index} must match the type of the "
                    f"corresponding parent op result ('{value.type}' vs '{type}')"
                )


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
