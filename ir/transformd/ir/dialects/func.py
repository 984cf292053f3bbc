"""The func dialect."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import FunctionType, Symbols
from transformd.ir.core.traits import AffineScope, AllocationScope, ConstantLike, Pure
from transformd.ir.define import (
    Op,
    attribute,
    flag,
    has_parent,
    operand,
    operands_of,
    optional_attribute,
    result_of,
    results_of,
)
from transformd.ir.define.constraints import AnyType, instance_of
from transformd.ir.define.kinds import DictionaryList, FlatSymbolRef
from transformd.ir.dialects.function_like import Exit, FunctionLike
from transformd.ir.text import Draft, Parser, Printer


class Func(FunctionLike, name="func.func", traits=(AffineScope, AllocationScope)):
    """Defines a function, or declares one if it has no body."""

    no_inline = flag()
    default_dialect = "func"

    def verify(self) -> None:
        if self.is_declaration and self.sym_visibility in (None, "public"):
            raise self.error("symbol declaration cannot have public visibility")
        super().verify()


class Return(Exit, name="func.return", traits=(has_parent("func.func"),)):
    """Leaves a function with its results."""


class Call(Op, name="func.call"):
    """Calls a function by name."""

    callee = attribute(FlatSymbolRef)
    arguments = operands_of(AnyType)
    arg_attrs = optional_attribute(DictionaryList)
    res_attrs = optional_attribute(DictionaryList)
    no_inline = flag()
    outputs = results_of(AnyType)
    syntax = "callee '(' arguments ')' attributes ':' functional(arguments, outputs)"

    def verify_symbol_uses(self, symbols: Symbols) -> None:
        function = symbols.lookup(self, self.callee)
        if not isinstance(function, Func):
            raise self.error(f"'{self.callee}' does not reference a valid function")
        signature = function.function_type
        if len(signature.inputs) != len(self.operands):
            raise self.error("incorrect number of operands for callee")
        for index, (value, type) in enumerate(zip(self.operands, signature.inputs, strict=True)):
            if value.type is not type:
                raise self.error(
                    f"operand type mismatch: expected operand type '{type}', but provided "
                    f"'{value.type}' for operand number {index}"
                )
        if len(signature.results) != len(self.results):
            raise self.error("incorrect number of results for callee")
        for value, type in zip(self.results, signature.results, strict=True):
            if value.type is not type:
                found, wanted = (
                    ", ".join(f"'{each}'" for each in types)
                    for types in (self.result_types, signature.results)
                )
                raise (
                    self.error(f"result type mismatch at index {value.index}")
                    .note(f"      op result types: {found}", self.location)
                    .note(f"function result types: {wanted}", self.location)
                )


class CallIndirect(Op, name="func.call_indirect"):
    """Calls a function value."""

    callee = operand(instance_of(FunctionType, "function"))
    arguments = operands_of(AnyType)
    arg_attrs = optional_attribute(DictionaryList)
    res_attrs = optional_attribute(DictionaryList)
    outputs = results_of(AnyType)
    syntax = "callee '(' arguments ')' attributes ':' <signature>"

    @classmethod
    def parse_signature(cls, p: Parser, draft: Draft) -> None:
        signature = p.function_type()
        draft.types["callee"] = [signature]
        draft.types["arguments"] = list(signature.inputs)
        draft.types["outputs"] = list(signature.results)

    def print_signature(self, p: Printer) -> str:
        return f" {p(self.callee.type)}"

    def verify(self) -> None:
        if self.callee.type.inputs != tuple(self.operand_types[1:]):
            raise self.error("failed to verify that callee input types match argument types")
        if self.callee.type.results != tuple(self.result_types):
            raise self.error("failed to verify that callee result types match result types")


class Constant(Op, name="func.constant", traits=(ConstantLike, Pure)):
    """Makes a value of a function."""

    value = attribute(FlatSymbolRef)
    result = result_of(AnyType)
    syntax = "attributes value ':' type(result)"

    def result_names(self) -> Sequence[str]:
        return ("f",)

    def verify_symbol_uses(self, symbols: Symbols) -> None:
        function = symbols.lookup(self, self.value)
        if not isinstance(function, Func):
            raise self.error(f"reference to undefined function '{self.value}'")
        if function.function_type is not self.result.type:
            raise self.error("reference to function with mismatched type")
