"""The ml_program dialect."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import Attribute, Speller, StringAttr, Symbols, Type
from transformd.ir.core.traits import READS, WRITES, GraphRegions, Pure
from transformd.ir.define import (
    Op,
    Symbol,
    attribute,
    flag,
    has_parent,
    operand,
    operands_of,
    optional_attribute,
    region,
    registry,
    result_of,
)
from transformd.ir.define.checks import VISIBILITIES
from transformd.ir.define.constraints import AnyType, exactly
from transformd.ir.define.kinds import AnyAttr, String, SymbolName, SymbolRef, TypeValue
from transformd.ir.dialects.function_like import Exit, FunctionLike
from transformd.ir.text import Draft, Parser, Printer


class TokenType(Type):
    def spell(self, speller: Speller) -> str:
        return "!ml_program.token"


class ExternAttr(Attribute):
    """A value that is supplied from outside the program."""

    type: Type | None

    @property
    def alias_prefix(self) -> str:
        return "extern"

    def spell(self, speller: Speller) -> str:
        return "#ml_program.extern" + (f" : {speller(self.type)}" if self.type else "")


TOKEN = TokenType()
_Token = exactly(TOKEN, "Token for establishing execution ordering in a graph")
registry.type_parser("ml_program.token")(lambda p: TOKEN)
registry.attribute_parser("ml_program.extern")(
    lambda p: ExternAttr(p.type() if p.accept(":") else None)
)


class Func(FunctionLike, name="ml_program.func"):
    """A function whose ops run in order."""


class Subgraph(FunctionLike, name="ml_program.subgraph", traits=(GraphRegions,)):
    """A function whose ops are ordered only by the values that they pass."""

    body = region("at most one")


class Return(Exit, name="ml_program.return", traits=(has_parent("ml_program.func"),)):
    """Leaves a function with its results."""


class Output(Exit, name="ml_program.output", traits=(has_parent("ml_program.subgraph"),)):
    """Names the results of a subgraph."""

    verb = "output"


class Token(Op, name="ml_program.token", traits=(Pure,)):
    """A token that waits for nothing."""

    token = result_of(_Token)
    syntax = "attributes"


class Global(Op, name="ml_program.global", traits=(Symbol,)):
    """A variable or a constant of the whole program."""

    sym_name = attribute(SymbolName)
    value_type = attribute(TypeValue, key="type")
    is_mutable = flag()
    value = optional_attribute(AnyAttr)
    sym_visibility = optional_attribute(String)
    syntax = """<visibility sym_visibility> ['mutable' ^is_mutable] sym_name
        ['(' ^value ')'] ':' value_type attributes"""

    @classmethod
    def parse_visibility(cls, p: Parser, draft: Draft) -> None:
        if p.token not in VISIBILITIES:
            raise p.error(f"custom op '{cls.name}' expected 'public', 'private', or 'nested'")
        draft.attributes["sym_visibility"] = StringAttr(p.take())

    def print_visibility(self, p: Printer) -> str:
        return f" {self.sym_visibility or 'public'}"

    def verify(self) -> None:
        if not self.is_mutable and self.value is None:
            raise self.error("immutable global must have an initial value")


class Access(Op):
    target = attribute(SymbolRef, key="global")

    def find_global(self, symbols: Symbols) -> Global:
        """Looks outwards through every enclosing symbol table."""
        for holder in self.ancestors():
            if isinstance(found := symbols.lookup(holder, self.target), Global):
                return found
        raise self.error(f"undefined global: {self.target}")


class Load(Access):
    result = result_of(AnyType)
    syntax = "target ':' type(result) attributes"

    def result_names(self) -> Sequence[str]:
        return (self.target.root, *self.target.nested)[-1:]

    def verify_symbol_uses(self, symbols: Symbols) -> None:
        stored = self.find_global(symbols).value_type
        if stored is not self.result.type:
            raise self.error(f"cannot load from global typed '{stored}' as '{self.result.type}'")


class Store(Access):
    value = operand(AnyType)

    def verify_symbol_uses(self, symbols: Symbols) -> None:
        found = self.find_global(symbols)
        if not found.is_mutable:
            raise self.error(f"cannot store to an immutable global {self.target}")
        if found.value_type is not self.value.type:
            raise self.error(
                f"cannot store to a global typed '{found.value_type}' from '{self.value.type}'"
            )


class Ordered(Op):
    """Runs after the ops that made `consume_tokens`."""

    consume_tokens = operands_of(_Token)
    produce_token = result_of(_Token)

    @classmethod
    def parse_ordering(cls, p: Parser, draft: Draft) -> None:
        p.expect("ordering")
        p.expect("(")
        draft.operands["consume_tokens"] = p.uses("()" if p.token == "(" else "")
        p.expect("->")
        draft.types["produce_token"] = [p.type()]
        p.expect(")")

    def print_ordering(self, p: Printer) -> str:
        return f" ordering({p.values(self.consume_tokens) or '()'} -> {p(TOKEN)})"


class GlobalLoad(Load, name="ml_program.global_load", effects=READS):
    """Reads a global."""


class GlobalLoadConst(Load, name="ml_program.global_load_const", traits=(Pure,)):
    """Reads an immutable global."""

    def verify_symbol_uses(self, symbols: Symbols) -> None:
        if self.find_global(symbols).is_mutable:
            raise self.error(f"cannot load as const from mutable global {self.target}")
        super().verify_symbol_uses(symbols)


class GlobalLoadGraph(Load, Ordered, name="ml_program.global_load_graph", effects=READS):
    """Reads a global, in the order that tokens give."""

    syntax = "target <ordering> ':' type(result) attributes"

    def result_names(self) -> Sequence[str]:
        return ("result", "produceToken")


class GlobalStore(Store, name="ml_program.global_store", effects=WRITES):
    """Writes a global."""

    syntax = "target '=' value ':' type(value) attributes"


class GlobalStoreGraph(Store, Ordered, name="ml_program.global_store_graph", effects=WRITES):
    """Writes a global, in the order that tokens give."""

    syntax = "target '=' value <ordering> ':' type(value) attributes"
