"""Ops that make buffers and end them."""

from __future__ import annotations

from transformd.ir.core import (
    DYNAMIC,
    UNIT,
    AffineMap,
    ElementsAttr,
    MemRefType,
    RankedTensorType,
    StridedLayoutAttr,
    Symbols,
)
from transformd.ir.core.traits import (
    ALLOCATES,
    FREES,
    AllocationScope,
    Pure,
    RecursiveEffects,
    Terminator,
)
from transformd.ir.define import (
    Op,
    OpFoldResult,
    Symbol,
    attribute,
    by_signature,
    flag,
    has_parent,
    merge_mixed,
    operand,
    operands_of,
    optional_attribute,
    optional_operand,
    region,
    result_of,
    results_of,
)
from transformd.ir.define.constraints import AnyMemRef, AnyType, Index, MemRef
from transformd.ir.define.kinds import AnyAttr, FlatSymbolRef, String, SymbolName, TypeValue
from transformd.ir.dialects.layouts import is_plain
from transformd.ir.dialects.memref.constraints import Alignment
from transformd.ir.dialects.region_flow import check_edge
from transformd.ir.dialects.shaped import Hinted, verify_dynamic_sizes
from transformd.ir.text import Draft, Parser, Printer

_Line = MemRef.where("1D memref of any type values", lambda type: type.rank == 1)
_Static = MemRef.where("statically shaped memref of any type values", lambda type: type.is_static)


class AllocLike(Hinted, effects=ALLOCATES):
    """Makes a buffer from an operand for each `?` of its shape, and for each of its layout."""

    dynamic_sizes = operands_of(Index)
    symbol_operands = operands_of(Index)
    alignment = optional_attribute(Alignment)
    memref = result_of(MemRef)
    syntax = "'(' dynamic_sizes ')' ['' '[' ^symbol_operands ']'] attributes ':' type(memref)"

    @property
    def sizes(self) -> tuple[OpFoldResult, ...]:
        return merge_mixed(self.memref.type.shape, self.dynamic_sizes)

    @staticmethod
    def symbol_count(type: MemRefType) -> int:
        layout = type.layout
        if isinstance(layout, StridedLayoutAttr):
            return (layout.offset, *layout.strides).count(DYNAMIC)
        return layout.num_symbols if isinstance(layout, AffineMap) else 0

    @by_signature
    def verify(self) -> None:
        verify_dynamic_sizes(self, self.memref.type, self.dynamic_sizes)
        wanted = self.symbol_count(self.memref.type)
        if len(self.symbol_operands) != wanted:
            raise self.error(
                "symbol operand count does not equal memref symbol count: "
                f"expected {wanted}, got {len(self.symbol_operands)}"
            )


class Alloc(AllocLike, name="memref.alloc"):
    """A buffer on the heap."""


class Alloca(AllocLike, name="memref.alloca"):
    """A buffer on the stack, which ends with the enclosing allocation scope."""

    def verify(self) -> None:
        if not any(AllocationScope in op.traits for op in self.ancestors()):
            raise self.error("requires an ancestor op with AutomaticAllocationScope trait")
        super().verify()


class Realloc(Op, name="memref.realloc", effects=ALLOCATES | FREES):
    """Moves a buffer's contents to one of another length."""

    source = operand(_Line)
    dynamic_result_size = optional_operand(Index)
    alignment = optional_attribute(Alignment)
    result = result_of(_Line)
    syntax = "source ['(' ^dynamic_result_size ')'] attributes ':' type(source) 'to' type(result)"

    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        for noun, type in (("source", source), ("result", result)):
            if not is_plain(type):
                raise self.bare_error(f"unsupported layout for {noun} memref type '{type}'")
        both = f"specified for source memref type '{source}' and result memref type '{result}'"
        if source.memory_space is not result.memory_space:
            raise self.bare_error(f"different memory spaces {both}")
        if source.element is not result.element:
            raise self.bare_error(f"different element types {both}")
        if result.is_static == bool(self.dynamic_result_size):
            problem = "unnecessary" if result.is_static else "missing"
            raise self.bare_error(f"{problem} dimension operand for result type '{result}'")


class Dealloc(Op, name="memref.dealloc", effects=FREES):
    """Ends a buffer on the heap."""

    memref = operand(AnyMemRef)
    syntax = "memref attributes ':' type(memref)"


class AllocaScope(Op, name="memref.alloca_scope", traits=(AllocationScope, RecursiveEffects)):
    """Runs its body, then ends the stack buffers made in it."""

    outputs = results_of(AnyType)
    body_region = region("one", implicit="memref.alloca_scope.return")
    syntax = "<arrow> body_region attributes"

    @classmethod
    def parse_arrow(cls, p: Parser, draft: Draft) -> None:
        draft.types["outputs"] = list(p.result_types()) if p.accept("->") else []

    def print_arrow(self, p: Printer) -> str:
        return f"  -> ({p.types_of(self.results)})" if self.results else " "

    def verify_regions(self) -> None:
        block = self.body_region.entry
        if block.arguments:
            raise self.error("region should have no arguments")
        check_edge(self, block.terminator, block.terminator.operands, None, self.results)


class AllocaScopeReturn(
    Op,
    name="memref.alloca_scope.return",
    traits=(Pure, Terminator, has_parent("memref.alloca_scope")),
):
    """Gives the results of an allocation scope."""

    values = operands_of(AnyType)
    syntax = "attributes [values ':' type(values)]"


class Global(Op, name="memref.global", traits=(Symbol,)):
    """Declares or defines a buffer that lives as long as the program."""

    sym_name = attribute(SymbolName)
    sym_visibility = optional_attribute(String)
    type = attribute(
        TypeValue.where("memref type attribute", lambda type: isinstance(type, MemRefType))
    )
    initial_value = optional_attribute(AnyAttr)
    constant = flag()
    alignment = optional_attribute(Alignment)
    syntax = (
        "[sym_visibility] ['constant' ^constant] sym_name ':' "
        "<contents type initial_value> attributes"
    )

    @classmethod
    def parse_contents(cls, p: Parser, draft: Draft) -> None:
        start, type = p.at, p.type()
        if not isinstance(type, MemRefType) or not type.is_static:
            raise p.error(
                f"custom op '{cls.name}' type should be static shaped memref, but got '{type}'",
                draft.location.index,
            )
        draft.attributes["type"] = TypeValue.encode(type)
        if not p.accept("="):
            return
        if p.accept("uninitialized"):
            draft.attributes["initial_value"] = UNIT
            return
        value = draft.attributes["initial_value"] = p.attribute(
            RankedTensorType(type.shape, type.element)
        )
        if not isinstance(value, ElementsAttr):
            raise p.error(
                f"custom op '{cls.name}' initial value should be a unit or elements attribute",
                start,
            )

    def print_contents(self, p: Printer) -> str:
        value, type = self.initial_value, p(self.type)
        if not isinstance(value, ElementsAttr):
            return f" {type} = uninitialized" if value else f" {type}"
        return f" {type} = {p(value).removesuffix(f' : {p(value.type)}')}"

    def verify(self) -> None:
        type, value = self.type, self.initial_value
        if not isinstance(type, MemRefType) or not type.is_static:
            raise self.error(f"type should be static shaped memref, but got '{type}'")
        if value is None or value is UNIT:
            return
        if not isinstance(value, ElementsAttr):
            raise self.error(
                f"initial value should be a unit or elements attribute, but got {value}"
            )
        if value.type.element is not type.element:
            raise self.error(
                f"initial value element expected to be of type '{type.element}', but was of type "
                f"'{value.type.element}'"
            )
        if value.type.shape != type.shape:
            wanted, found = (", ".join(map(str, each.shape)) for each in (type, value.type))
            raise self.error(f"initial value shape expected to be {wanted} but was {found}")


class GetGlobal(Op, name="memref.get_global", traits=(Pure,)):
    """The buffer of a global."""

    symbol = attribute(FlatSymbolRef, key="name")
    result = result_of(_Static)
    syntax = "symbol ':' type(result) attributes"

    def verify_symbol_uses(self, symbols: Symbols) -> None:
        found = symbols.lookup(self, self.symbol)
        if not isinstance(found, Global):
            raise self.error(f"'{self.symbol}' does not reference a valid global memref")
        if found.type is not self.result.type:
            raise self.error(
                f"result type '{self.result.type}' does not match type '{found.type}' of the "
                f"global memref @{self.symbol}"
            )
