"""Accesses to a memref at affine subscripts."""

from __future__ import annotations

from transformd.ir.core import MemRefType, Type
from transformd.ir.core.traits import READS, WRITES
from transformd.ir.define import Op, attribute, operand, operands_of, result_of
from transformd.ir.define.constraints import AnyType, Index, MemRef, Vector
from transformd.ir.define.kinds import Boolean, Int32, Map
from transformd.ir.dialects.affine.operands import (
    parse_subscripts,
    spell_subscripts,
    syntax_error,
    verify_inputs,
)
from transformd.ir.dialects.affine.scopes import is_valid_dim, scope_of
from transformd.ir.text import Draft, Parser, Printer

_Vector = Vector.where(Vector.description, lambda type: type.rank > 0)
_Locality = Int32.where(
    f"{Int32.description} whose minimum value is 0 whose maximum value is 3",
    lambda hint: 0 <= hint <= 3,
)


class Stored(Op):
    """Puts the stored value in front of an access's operands."""

    value = operand(AnyType)


class Access(Op):
    """`indices` are the inputs of `map`, whose results are the subscripts."""

    memref = operand(MemRef)
    indices = operands_of(Index)
    map = attribute(Map)

    @classmethod
    def parse_place(cls, p: Parser, draft: Draft) -> None:
        draft.operands["memref"] = [p.use()]
        draft.attributes["map"], draft.operands["indices"] = parse_subscripts(p)

    def print_place(self, p: Printer) -> str:
        subscripts = spell_subscripts(p, self.map.results, self.map.num_dims, self.indices)
        return f" {p.value(self.memref)}[{subscripts}]"

    def verify_subscripts(self) -> None:
        if len(self.map.results) != self.memref.type.rank:
            raise self.error("affine map num results must equal memref rank")
        if self.map.num_inputs != len(self.indices):
            raise self.error("expects as many subscripts as affine map inputs")
        verify_inputs(self, self.map.num_dims, self.indices)


class ElementAccess(Access):
    """Moves one element, which the custom form gives no type for."""

    @classmethod
    def parse_memref_type(cls, p: Parser, draft: Draft) -> None:
        at, type = p.at, p.type()
        if not isinstance(type, MemRefType):
            message = f"invalid kind of type specified: expected builtin.memref, but found '{type}'"
            raise syntax_error(p, draft, message, at)
        draft.types["memref"] = [type]
        draft.types["result" if cls is Load else "value"] = [type.element]

    def print_memref_type(self, p: Printer) -> str:
        return f" {p(self.memref.type)}"


class Load(ElementAccess, name="affine.load", effects=READS):
    """Reads an element."""

    result = result_of(AnyType)
    syntax = "<place map> attributes ':' <memref_type>"

    def verify(self) -> None:
        if self.result.type is not self.memref.type.element:
            raise self.error("result type must match element type of memref")
        self.verify_subscripts()


class Store(Stored, ElementAccess, name="affine.store", effects=WRITES):
    """Writes an element."""

    syntax = "value ',' <place map> attributes ':' <memref_type>"

    def verify(self) -> None:
        if self.value.type is not self.memref.type.element:
            raise self.error("value to store must have the same type as memref element type")
        self.verify_subscripts()


class VectorLoad(Access, name="affine.vector_load", effects=READS):
    """Reads a vector of consecutive elements."""

    result = result_of(_Vector)
    syntax = "<place map> attributes ':' type(memref) ',' type(result)"

    def verify(self) -> None:
        _verify_vector_access(self, self.result.type.element)


class VectorStore(Stored, Access, name="affine.vector_store", effects=WRITES):
    """Writes a vector of consecutive elements."""

    value = operand(_Vector)
    syntax = "value ',' <place map> attributes ':' type(memref) ',' type(value)"

    def verify(self) -> None:
        _verify_vector_access(self, self.value.type.element)


def _verify_vector_access(op: Access, element: Type) -> None:
    op.verify_subscripts()
    if element is not op.memref.type.element:
        raise op.error("requires memref and vector types of the same elemental type")


class Prefetch(Access, name="affine.prefetch"):
    """Hints that an element will be needed."""

    is_write = attribute(Boolean, key="isWrite")
    locality_hint = attribute(_Locality, key="localityHint")
    is_data_cache = attribute(Boolean, key="isDataCache")
    syntax = "<place map> ',' <hints isWrite localityHint isDataCache> attributes ':' type(memref)"

    @classmethod
    def parse_hints(cls, p: Parser, draft: Draft) -> None:
        access = p.keyword()
        for token in (",", "locality", "<"):
            p.expect(token)
        draft.attributes["localityHint"] = Int32.parse(p)
        p.expect(">")
        p.expect(",")
        cache = p.keyword()
        if access not in ("read", "write"):
            raise syntax_error(p, draft, "rewriter specifier has to be 'read' or 'write'")
        if cache not in ("data", "instr"):
            raise syntax_error(p, draft, "cache type has to be 'data' or 'instr'")
        draft.attributes["isWrite"] = Boolean.encode(access == "write")
        draft.attributes["isDataCache"] = Boolean.encode(cache == "data")

    def print_hints(self, p: Printer) -> str:
        access, cache = (
            "write" if self.is_write else "read",
            "data" if self.is_data_cache else "instr",
        )
        return f" {access}, locality<{self.locality_hint}>, {cache}"

    def verify(self) -> None:
        if len(self.map.results) != self.memref.type.rank:
            raise self.error("affine.prefetch affine map num results must equal memref rank")
        if self.map.num_inputs != len(self.indices):
            raise self.error("too few operands")
        if not all(is_valid_dim(index, scope_of(self)) for index in self.indices):
            raise self.error("index must be a valid dimension or symbol identifier")
