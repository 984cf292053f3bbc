"""Ops that read and write what a buffer holds."""

from __future__ import annotations

from transformd.ir.core import INDEX, FloatType, IntegerType, MemRefType, Value
from transformd.ir.core.traits import READS, WRITES, Pure, Terminator
from transformd.ir.core.types import element_of
from transformd.ir.define import (
    Op,
    attribute,
    by_signature,
    has_parent,
    operand,
    operands_of,
    optional_attribute,
    region,
    result_of,
)
from transformd.ir.define.constraints import (
    AnyMemRef,
    AnyType,
    Float,
    Index,
    MemRef,
    SignlessInteger,
)
from transformd.ir.define.kinds import Boolean, Int32
from transformd.ir.dialects.arith.kinds import AtomicKind
from transformd.ir.dialects.memref.constraints import Alignment
from transformd.ir.dialects.shaped import verify_alike
from transformd.ir.text import Draft, Parser, Printer

_Number = SignlessInteger | Float
_Locality = Int32.where(
    "32-bit signless integer attribute whose minimum value is 0 whose maximum value is 3",
    lambda level: 0 <= level <= 3,
)


class Load(Op, name="memref.load", effects=READS):
    """Reads one element."""

    memref = operand(MemRef)
    indices = operands_of(Index)
    nontemporal = attribute(Boolean, default=False, stored=False)
    alignment = optional_attribute(Alignment)
    result = result_of(AnyType, like=("memref", element_of))
    syntax = "memref '[' indices ']' attributes ':' type(memref)"

    @by_signature
    def verify(self) -> None:
        rank, count = self.memref.type.rank, len(self.indices)
        if count != rank:
            raise self.error(
                f"incorrect number of indices for load, expected {rank} but got {count}"
            )


class Store(Op, name="memref.store", effects=WRITES):
    """Writes one element."""

    value = operand(AnyType, like=("memref", element_of))
    memref = operand(MemRef)
    indices = operands_of(Index)
    nontemporal = attribute(Boolean, default=False, stored=False)
    alignment = optional_attribute(Alignment)
    syntax = "value ',' memref '[' indices ']' attributes ':' type(memref)"

    @by_signature
    def verify(self) -> None:
        if len(self.indices) != self.memref.type.rank:
            raise self.error("store index operand count not equal to memref rank")


class Copy(Op, name="memref.copy", effects=READS | WRITES):
    """Copies one buffer's elements to another of the same shape."""

    source = operand(AnyMemRef)
    target = operand(AnyMemRef)
    syntax = "source ',' target attributes ':' type(source) 'to' type(target)"

    @by_signature
    def verify(self) -> None:
        verify_alike(self)


class Prefetch(Op, name="memref.prefetch", effects=WRITES):
    """Asks for an element to be brought into a cache."""

    memref = operand(MemRef)
    indices = operands_of(Index)
    is_write = attribute(Boolean, key="isWrite")
    locality_hint = attribute(_Locality, key="localityHint")
    is_data_cache = attribute(Boolean, key="isDataCache")
    syntax = (
        "memref '[' indices ']' ',' <access isWrite> ',' 'locality' '<' locality_hint '>' ',' "
        "<cache isDataCache> attributes ':' type(memref)"
    )

    @classmethod
    def parse_access(cls, p: Parser, draft: Draft) -> None:
        draft.attributes["isWrite"] = Boolean.encode(
            cls._either(p, "rewriter specifier", "read", "write") == "write"
        )

    def print_access(self, p: Printer) -> str:
        return " write" if self.is_write else " read"

    @classmethod
    def parse_cache(cls, p: Parser, draft: Draft) -> None:
        draft.attributes["isDataCache"] = Boolean.encode(
            cls._either(p, "cache type", "data", "instr") == "data"
        )

    def print_cache(self, p: Printer) -> str:
        return " data" if self.is_data_cache else " instr"

    @classmethod
    def _either(cls, p: Parser, noun: str, first: str, second: str) -> str:
        if p.token not in (first, second):
            raise p.error(f"custom op '{cls.name}' {noun} has to be '{first}' or '{second}'")
        return p.take()

    def verify(self) -> None:
        if len(self.indices) != self.memref.type.rank:
            raise self.error("too few indices")


class AtomicRMW(Op, name="memref.atomic_rmw", effects=READS | WRITES):
    """Combines a value into one element, atomically."""

    kind = attribute(AtomicKind)
    value = operand(_Number, like=("memref", element_of))
    memref = operand(MemRef.of(_Number))
    indices = operands_of(Index)
    result = result_of(_Number, like="value")
    syntax = (
        "kind value ',' memref '[' indices ']' attributes "
        "':' '(' type(value) ',' type(memref) ')' '->' type(result)"
    )

    def verify(self) -> None:
        if len(self.indices) != self.memref.type.rank:
            raise self.error("expects the number of subscripts to be equal to memref rank")
        is_float = self.kind.endswith("f")
        if self.kind != "assign" and not isinstance(
            self.value.type, FloatType if is_float else IntegerType
        ):
            wanted = "a floating-point" if is_float else "an integer"
            raise self.error(f"with kind '{self.kind}' expects {wanted} type")


class GenericAtomicRMW(Op, name="memref.generic_atomic_rmw", effects=READS | WRITES):
    """Replaces one element by what its body makes of it, atomically."""

    memref = operand(MemRef.of(_Number))
    indices = operands_of(Index)
    result = result_of(_Number, like=("memref", element_of))
    atomic_body = region("one", implicit="memref.atomic_yield")
    syntax = "memref '[' indices ']' ':' type(memref) atomic_body attributes"

    def verify(self) -> None:
        block = self.atomic_body.entry
        if len(block.arguments) != 1:
            raise self.error("expected single number of entry block arguments")
        if block.argument_types != self.result_types:
            raise self.error("expected block argument of the same type result type")

    def verify_regions(self) -> None:
        for op in self.walk()[:-1]:
            if op.effects():
                raise op.bare_error(
                    "body of 'memref.generic_atomic_rmw' should contain only operations with no "
                    "side effects"
                )


class AtomicYield(
    Op,
    name="memref.atomic_yield",
    traits=(Pure, Terminator, has_parent("memref.generic_atomic_rmw")),
):
    """Gives the element's new value."""

    value = operand(AnyType)
    syntax = "value attributes ':' type(value)"

    def verify(self) -> None:
        assert self.parent
        (wanted,) = self.parent.result_types
        if self.value.type is not wanted:
            raise self.error(
                f"types mismatch between yield op: '{self.value.type}' and its parent: '{wanted}'"
            )


class DmaStart(Op, name="memref.dma_start"):
    """Starts a transfer between buffers, whose end a tag element signals."""

    values = operands_of(AnyType)

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        def place() -> list[int]:
            return [p.use(), *p.uses("[]")]

        source = place()
        p.expect(",")
        dest = place()
        p.expect(",")
        dest.append(p.use())
        p.expect(",")
        tag, stride = place(), []
        while p.accept(","):
            stride.append(p.use())
        if len(stride) not in (0, 2):
            raise p.error(
                f"custom op '{cls.name}' expected two stride related operands", draft.location.index
            )
        if p.token == "{":
            draft.attributes.update(p.dictionary())
        p.expect(":")
        types = p.separated(p.type)
        if len(types) != 3:
            raise p.error(f"custom op '{cls.name}' fewer/more types expected", draft.location.index)
        runs = (source, dest, tag + stride)
        draft.operands["values"] = [use for run in runs for use in run]
        draft.types["values"] = [
            each
            for run, type in zip(runs, types, strict=True)
            for each in (type, *[INDEX] * (len(run) - 1))
        ]

    def print(self, p: Printer) -> str:
        rest, places, buffers = self.operands, [], []
        for extra in (0, 1, None):
            buffer, end = rest[0], 1 + _rank(rest[0])
            trailing = rest[end:][:extra]
            places += [f"{p.value(buffer)}[{p.values(rest[1:end])}]", *map(p.value, trailing)]
            buffers.append(buffer)
            rest = rest[end + len(trailing) :]
        return f" {', '.join(places)}{p.attributes(self)} : {p.types_of(buffers)}"

    def verify(self) -> None:
        types, start, needed = self.operand_types, 0, 4
        if len(types) < needed:
            raise self.error("expected at least 4 operands")
        for noun in ("source", "destination", "tag"):
            if noun == "tag":
                if types[start] is not INDEX:
                    raise self.error("expected num elements to be of index type")
                start += 1
            buffer = types[start]
            if not isinstance(buffer, MemRefType):
                raise self.error(f"expected {noun} to be of memref type")
            needed += buffer.rank
            if len(types) < needed:
                raise self.error(f"expected at least {needed} operands")
            if any(type is not INDEX for type in types[start + 1 :][: buffer.rank]):
                raise self.error(f"expected {noun} indices to be of index type")
            start += 1 + buffer.rank
        if len(types) - needed not in (0, 2):
            raise self.error("incorrect number of operands")
        if any(type is not INDEX for type in types[needed:]):
            raise self.error("expected stride and num elements per stride to be of type index")


class DmaWait(Op, name="memref.dma_wait"):
    """Waits for the transfer that a tag element belongs to."""

    tag_mem_ref = operand(MemRef)
    tag_indices = operands_of(Index)
    num_elements = operand(Index)
    syntax = "tag_mem_ref '[' tag_indices ']' ',' num_elements attributes ':' type(tag_mem_ref)"

    def verify(self) -> None:
        rank, count = self.tag_mem_ref.type.rank, len(self.tag_indices)
        if count != rank:
            raise self.error(
                "expected tagIndices to have the same number of elements as the tagMemRef rank, "
                f"expected {rank}, but got {count}"
            )


def _rank(buffer: Value) -> int:
    assert isinstance(buffer.type, MemRefType)
    return buffer.type.rank
