"""Ops that look at a buffer through another type."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import reduce

from transformd.ir.core import (
    DYNAMIC,
    I8,
    AffineMap,
    MemRefType,
    StridedLayoutAttr,
    Type,
    UnrankedMemRefType,
)
from transformd.ir.core.traits import Pure
from transformd.ir.core.types import compatible_shapes
from transformd.ir.define import (
    Op,
    OpFoldResult,
    attribute,
    by_signature,
    operand,
    operands_of,
    result_of,
)
from transformd.ir.define.constraints import AnyMemRef, Index, MemRef
from transformd.ir.define.kinds import Map
from transformd.ir.dialects.boxed import OffsetSizeAndStride
from transformd.ir.dialects.layouts import (
    is_plain,
    layout_of,
    plus,
    strided_layout,
    times,
    with_layout,
)
from transformd.ir.dialects.memref.constraints import Strided
from transformd.ir.dialects.shaped import (
    ContainerCast,
    Hinted,
    shapes_agree,
    verify_alike,
    verify_dynamic_sizes,
)
from transformd.ir.dialects.slicing import dropped_axes, slice_mismatch, static_shape, without
from transformd.ir.text import Draft, Parser, Printer
from transformd.ir.text.affine_parser import AffineReader

Buffer = MemRefType | UnrankedMemRefType
_Bytes = MemRef.where(
    "1D memref of 8-bit signless integer values", lambda type: type.rank == 1 and type.element is I8
)


class Cast(ContainerCast, Hinted, name="memref.cast"):
    """Adds to what the type says of a buffer's shape and layout, or takes from it."""

    source = operand(AnyMemRef)
    result = result_of(AnyMemRef)

    @staticmethod
    def converts(source: Type, result: Type) -> bool:
        assert isinstance(source, Buffer) and isinstance(result, Buffer)
        if source.element is not result.element or source.memory_space is not result.memory_space:
            return False
        if not isinstance(source, MemRefType) or not isinstance(result, MemRefType):
            return isinstance(source, MemRefType) or isinstance(result, MemRefType)
        if not shapes_agree(source, result):
            return False
        if source.layout is result.layout:
            return True
        old, new = strided_layout(source), strided_layout(result)
        if old is None or new is None:
            return False
        return compatible_shapes((old.offset, *old.strides), (new.offset, *new.strides))

    def verify(self) -> None:
        verify_alike(self, element=False)
        super().verify()


class MemorySpaceCast(ContainerCast, Hinted, name="memref.memory_space_cast"):
    """Names the same buffer in another memory space."""

    source = operand(AnyMemRef)
    result = result_of(AnyMemRef)
    hint = "memspacecast"

    @staticmethod
    def converts(source: Type, result: Type) -> bool:
        if isinstance(source, MemRefType) and isinstance(result, MemRefType):
            return source.shape == result.shape and source.layout is result.layout
        return type(source) is type(result)

    def verify(self) -> None:
        verify_alike(self)
        super().verify()


class _RankedSource(Op):
    source = operand(MemRef)


class _AnySource(Op):
    source = operand(AnyMemRef)


class SubView(_RankedSource, OffsetSizeAndStride, Hinted, name="memref.subview", traits=(Pure,)):
    """A view of a strided box of a buffer."""

    result = result_of(MemRef)
    syntax = "source '' offsets sizes strides attributes ':' type(source) 'to' type(result)"

    @staticmethod
    def view_type(
        source: MemRefType,
        offsets: Sequence[OpFoldResult],
        sizes: Sequence[OpFoldResult],
        strides: Sequence[OpFoldResult],
        dropped: Collection[int] = (),
    ) -> MemRefType:
        old = layout_of(source)
        offset = reduce(plus, map(times, static_shape(offsets), old.strides), old.offset)
        steps = without(list(map(times, static_shape(strides), old.strides)), dropped)
        return with_layout(
            source, without(static_shape(sizes), dropped), StridedLayoutAttr(steps, offset)
        )

    @property
    def full_type(self) -> MemRefType:
        """The result's type, had it dropped no dimension."""
        return self.view_type(self.source.type, self.offsets, self.sizes, self.strides)

    @property
    def dropped_dims(self) -> list[int]:
        """The unit axes that the result lacks. Their strides tell them apart from those it has."""
        if self.source.type.rank == self.result.type.rank:
            return []
        full, kept = (
            list(zip(type.shape, layout_of(type).strides, strict=True))
            for type in (self.full_type, self.result.type)
        )
        return dropped_axes(full, kept, self.sizes)

    @property
    def part_sizes(self) -> tuple[OpFoldResult, ...]:
        return without(self.sizes, self.dropped_dims)

    @by_signature
    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        self.verify_box(source.rank)
        _verify_same_space(self, source, result, "subview memref type")
        if strided_layout(source) is None:
            raise self.bare_error(f"base type '{source}' is not strided")
        full = self.full_type
        expected = f"expected result type to be '{full}' or a rank-reduced version. (mismatch of"
        problems = {
            "rank": "expected result rank to be smaller or equal to the source rank",
            "sizes": f"{expected} result sizes)",
            "element": f"expected result element type to be '{full.element}'",
        }
        if mismatch := slice_mismatch(full, result):
            raise self.bare_error(f"{problems[mismatch]}, but got '{result}'")
        whole, found = layout_of(full), strided_layout(result)
        if found is None or found is not StridedLayoutAttr(
            without(whole.strides, self.dropped_dims), whole.offset
        ):
            raise self.bare_error(f"{expected} result layout), but got '{result}'")
        self.verify_within(source.shape)


class ReinterpretCast(
    _AnySource, OffsetSizeAndStride, Hinted, name="memref.reinterpret_cast", traits=(Pure,)
):
    """A view of a buffer's memory, with an offset, sizes and strides given anew."""

    result = result_of(Strided)
    syntax = (
        "source 'to' 'offset' '' ':' offsets '' ',' 'sizes' '' ':' sizes '' ',' "
        "'strides' '' ':' strides attributes ':' type(source) 'to' type(result)"
    )

    @by_signature
    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        self.verify_box(result.rank, offset_count=1)
        for noun, old, new in (
            ("memory spaces", source.memory_space, result.memory_space),
            ("element types", source.element, result.element),
        ):
            if old is not new:
                raise self.bare_error(
                    f"different {noun} specified for source type '{source}' and result memref "
                    f"type '{result}'"
                )
        layout = layout_of(result)
        for noun, given, typed in (
            ("size", self.sizes, result.shape),
            ("offset", self.offsets, (layout.offset,)),
            ("stride", self.strides, layout.strides),
        ):
            for axis, (entry, found) in enumerate(zip(given, typed, strict=True)):
                if found not in (DYNAMIC, entry):
                    wanted = entry if isinstance(entry, int) else "dynamic"
                    where = "" if noun == "offset" else f" in dim = {axis}"
                    raise self.bare_error(
                        f"expected result type with {noun} = {wanted} instead of {found}{where}"
                    )


class View(Hinted, name="memref.view", traits=(Pure,)):
    """A view of a run of bytes as a contiguous buffer of another type."""

    source = operand(_Bytes)
    byte_shift = operand(Index)
    sizes = operands_of(Index)
    result = result_of(MemRef)
    syntax = (
        "source '[' byte_shift ']' '' '[' sizes ']' attributes ':' type(source) 'to' type(result)"
    )

    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        for noun, type in (("base", source), ("result", result)):
            if not is_plain(type):
                raise self.bare_error(f"unsupported map for {noun} memref type '{type}'")
        _verify_same_space(self, source, result, "view memref type")
        verify_dynamic_sizes(self, result, self.sizes)


class Transpose(Hinted, name="memref.transpose", traits=(Pure,)):
    """A view of a buffer with its dimensions in another order."""

    source = operand(Strided)
    permutation = attribute(Map)
    result = result_of(Strided)
    syntax = "source <order permutation> attributes ':' type(source) 'to' type(result)"

    @classmethod
    def parse_order(cls, p: Parser, draft: Draft) -> None:
        draft.attributes["permutation"] = AffineReader(p).map_or_set()

    def print_order(self, p: Printer) -> str:
        return f" {self.permutation.body}"

    @staticmethod
    def transposed_type(source: MemRefType, permutation: AffineMap) -> MemRefType:
        old, order = layout_of(source), [axis or 0 for axis in permutation.positions]
        layout = StridedLayoutAttr(tuple(old.strides[axis] for axis in order), old.offset)
        return with_layout(source, (source.shape[axis] for axis in order), layout)

    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        if not self.permutation.is_permutation:
            raise self.error("expected a permutation map")
        if self.permutation.num_dims != source.rank:
            raise self.error("expected a permutation map of same rank as the input")
        expected = self.transposed_type(source, self.permutation)
        if expected is not with_layout(result, result.shape, layout_of(result)):
            raise self.error(
                f"result type '{result}' is not equivalent to the canonical transposed input type "
                f"'{expected}'"
            )


def _verify_same_space(op: Op, source: MemRefType, result: MemRefType, noun: str) -> None:
    if source.memory_space is not result.memory_space:
        raise op.bare_error(
            f"different memory spaces specified for base memref type '{source}' and {noun} "
            f"'{result}'"
        )
