"""Asynchronous copies between memrefs."""

from __future__ import annotations

from typing import ClassVar, NamedTuple

from transformd.ir.core import INDEX, AffineMap, MemRefType, Type, Value
from transformd.ir.core.traits import READS, WRITES
from transformd.ir.define import Op, operands_of
from transformd.ir.define.constraints import AnyType
from transformd.ir.dialects.affine.operands import parse_subscripts, spell_subscripts, syntax_error
from transformd.ir.dialects.affine.scopes import is_valid_dim, scope_of
from transformd.ir.text import Draft, Parser, Printer

_ROLE_NAMES = {"src": "source", "dst": "destination", "tag": "tag"}


class Place(NamedTuple):
    memref: Value
    map: AffineMap
    indices: list[Value]


class Dma(Op):
    """The operands are a memref and its indices for each of `roles`, and then the counts.

    The maps are not fields, since MLIR keeps them among the discardable attributes.
    """

    arguments = operands_of(AnyType)
    roles: ClassVar[tuple[str, ...]]
    counts: ClassVar[tuple[int, ...]]
    """How many operands may follow the places."""

    def split_operands(self) -> tuple[list[Place], list[Value]]:
        places, rest = [], self.operands
        for role in self.roles:
            map = self.attributes.get(f"{role}_map")
            if not isinstance(map, AffineMap):
                raise self.error(f"requires attribute '{role}_map'")
            if not rest:
                raise self.error("incorrect number of operands")
            places.append(Place(rest[0], map, rest[1 : 1 + map.num_inputs]))
            rest = rest[1 + map.num_inputs :]
        return places, rest

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        places = []
        for role in cls.roles:
            memref = p.use()
            draft.attributes[f"{role}_map"], indices = parse_subscripts(p)
            places.append([memref, *indices])
            p.expect(",")
        counts = [p.use()]
        if p.accept(","):
            counts += p.uses()
        if len(counts) not in cls.counts:
            message = "expected two stride related operands" if cls is DmaStart else "expected ':'"
            raise syntax_error(p, draft, message)
        p.expect(":")
        memrefs = p.separated(p.type)
        if len(memrefs) != len(places):
            raise syntax_error(
                p, draft, f"expected {'three types' if cls is DmaStart else 'one type'}"
            )
        if cls is DmaWait and not isinstance(memrefs[0], MemRefType):
            raise syntax_error(p, draft, "expected tag to be of memref type")
        types: list[Type] = []
        for memref_type, uses in zip(memrefs, places, strict=True):
            types += [memref_type] + [INDEX] * (len(uses) - 1)
        draft.operands["arguments"] = [use for uses in places for use in uses] + counts
        draft.types["arguments"] = types + [INDEX] * len(counts)

    def print(self, p: Printer) -> str:
        places, counts = self.split_operands()
        spelled = "".join(
            f" {p.value(memref)}[{spell_subscripts(p, map.results, map.num_dims, indices)}],"
            for memref, map, indices in places
        )
        return f"{spelled} {p.values(counts)} : {p.types_of(each.memref for each in places)}"

    def verify(self) -> None:
        places, counts = self.split_operands()
        for role, place in zip(self.roles, places, strict=True):
            if not isinstance(place.memref.type, MemRefType):
                raise self.error(f"expected DMA {_ROLE_NAMES[role]} to be of memref type")
        if len(counts) not in self.counts:
            raise self.error("incorrect number of operands")
        for role, place in zip(self.roles, places, strict=True):
            what = f"{role} index" if len(places) > 1 else "index"
            for index in place.indices:
                if index.type is not INDEX:
                    short_name = self.name.removeprefix("affine.")
                    raise self.error(f"{what} to {short_name} must have 'index' type")
                if not is_valid_dim(index, scope_of(self)):
                    raise self.error(f"{what} must be a valid dimension or symbol identifier")


class DmaStart(Dma, name="affine.dma_start", effects=READS | WRITES):
    """Starts to copy a number of elements, perhaps with a stride and a run length."""

    roles = ("src", "dst", "tag")
    counts = (1, 3)


class DmaWait(Dma, name="affine.dma_wait"):
    """Waits for the copy that has a tag."""

    roles = ("tag",)
    counts = (1,)
