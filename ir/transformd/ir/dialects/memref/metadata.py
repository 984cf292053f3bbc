"""Ops that read or assert facts about a buffer, and leave its contents alone."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import INDEX, MemRefType, Type
from transformd.ir.core.traits import Pure
from transformd.ir.define import Op, attribute, operand, operands_of, result_of, results_of
from transformd.ir.define.constraints import AnyMemRef, Index, MemRef
from transformd.ir.define.kinds import Int32
from transformd.ir.dialects.layouts import with_layout
from transformd.ir.dialects.memref.constraints import Strided
from transformd.ir.dialects.shaped import DimLike, Hinted, has_dimensions
from transformd.ir.text import Draft, Parser, Printer

_Positive = Int32.where(
    "32-bit signless integer attribute whose value is positive", lambda n: n > 0
)


class Dim(DimLike, name="memref.dim"):
    """The size of one dimension of a buffer."""

    source = operand(
        AnyMemRef.where(
            "unranked.memref of any type values or non-0-ranked.memref of any type values",
            has_dimensions,
        )
    )


class Rank(Op, name="memref.rank", traits=(Pure,)):
    """The number of dimensions of a buffer."""

    memref = operand(AnyMemRef)
    result = result_of(Index)
    syntax = "memref attributes ':' type(memref)"


class AssumeAlignment(Hinted, name="memref.assume_alignment", traits=(Pure,)):
    """The same buffer, promised to start at a multiple of `alignment` bytes."""

    memref = operand(MemRef)
    alignment = attribute(_Positive)
    result = result_of(MemRef, like="memref")
    hint = "assume_align"
    syntax = "memref ',' alignment attributes ':' type(memref)"

    def verify(self) -> None:
        if self.alignment.bit_count() != 1:
            raise self.error("alignment must be power of 2")


class DistinctObjects(Op, name="memref.distinct_objects", traits=(Pure,)):
    """The same buffers, promised not to overlap."""

    inputs = operands_of(MemRef)
    outputs = results_of(MemRef, like="inputs")
    syntax = "inputs attributes ':' type(inputs)"

    def verify(self) -> None:
        if not self.operands:
            raise self.error("expected at least one operand")


class ExtractAlignedPointerAsIndex(
    Hinted, name="memref.extract_aligned_pointer_as_index", traits=(Pure,)
):
    """The address of a buffer's allocation."""

    source = operand(AnyMemRef)
    aligned_pointer = result_of(Index)
    hint = "intptr"
    syntax = "source ':' type(source) '->' type(results) attributes"


class ExtractStridedMetadata(Op, name="memref.extract_strided_metadata", traits=(Pure,)):
    """A buffer's allocation, offset, sizes and strides."""

    source = operand(Strided)
    base_buffer = result_of(
        Strided.where("strided memref of any type values of rank 0", lambda type: type.rank == 0)
    )
    offset = result_of(Index)
    sizes = results_of(Index)
    strides = results_of(Index)
    syntax = "source ':' type(source) '->' <parts> attributes"

    @classmethod
    def parse_parts(cls, p: Parser, draft: Draft) -> None:
        types = p.separated(p.type)
        if len(types) % 2:
            raise p.error(f"custom op '{cls.name}' expected as many sizes as strides")
        middle = len(types) // 2 + 1
        draft.types.update(
            base_buffer=types[:1], offset=types[1:2], sizes=types[2:middle], strides=types[middle:]
        )

    def print_parts(self, p: Printer) -> str:
        return f" {p.types_of(self.results)}"

    @staticmethod
    def part_types(source: MemRefType) -> list[Type]:
        return [with_layout(source, (), None), *[INDEX] * (1 + 2 * source.rank)]

    def result_group_sizes(self) -> Sequence[int]:
        rank = max(len(self.results) - 2, 0) // 2
        return (1, 1, rank, rank)

    def result_names(self) -> Sequence[str | None]:
        rest = [None] * (len(self.sizes) - 1)
        lists = ("sizes", *rest, "strides", *rest) if self.sizes else ()
        return ("base_buffer", "offset", *lists)

    def verify(self) -> None:
        expected = self.part_types(self.source.type)
        if expected != self.result_types:
            wanted, found = (
                ", ".join(f"'{t}'" for t in each) for each in (expected, self.result_types)
            )
            raise self.error(
                f"inferred type(s) {wanted} are incompatible with return type(s) of operation "
                f"{found}"
            )
