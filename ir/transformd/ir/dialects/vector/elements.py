"""Ops that make a vector, or reach its elements and parts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from operator import lt
from typing import Any

from transformd.ir.core import DYNAMIC, Type, Value, VectorType, element_of
from transformd.ir.core.traits import WRITES, Pure
from transformd.ir.define import (
    Op,
    attribute,
    by_signature,
    mixed_indices,
    operand,
    operands_of,
    optional_attribute,
    optional_operand,
    result_of,
    results_of,
)
from transformd.ir.define.constraints import AnyType, Float, Index, Integer, Vector
from transformd.ir.define.kinds import Int64, Int64List, String, dialect_enum
from transformd.ir.dialects.shaped import Hinted
from transformd.ir.dialects.vector.common import (
    POISON_INDEX,
    FixedVector,
    Inferring,
    Lanes,
    extents_of,
    part_of,
    verify_element,
)
from transformd.ir.text import Draft, Parser, Printer


class VScale(Hinted, name="vector.vscale", traits=(Pure,)):
    """The factor by which the machine multiplies each scalable dimension."""

    result = result_of(Index)
    syntax = "attributes"


class Step(Op, name="vector.step", traits=(Pure,)):
    """The indices 0, 1, 2, ..."""

    result = result_of(
        Vector.of(Index).where("vector of index values of ranks 1", lambda t: t.rank == 1)
    )
    syntax = "attributes ':' type(result)"


class FromElements(Op, name="vector.from_elements", traits=(Pure,)):
    """A vector of the given scalars, in row-major order."""

    elements = operands_of(AnyType, like=("result", element_of))
    result = result_of(FixedVector)
    syntax = "elements attributes ':' type(result)"

    def verify_types(self) -> None:
        _verify_elements(self, "dest", self.result.type, self.elements)


class ToElements(Inferring, name="vector.to_elements", traits=(Pure,)):
    """The scalars of a vector, in row-major order."""

    source = operand(Vector)
    elements = results_of()

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        type = given["source"].type
        return {"elements": [type.element] * type.count}

    @classmethod
    def parse(cls, p: Parser, draft: Draft) -> None:
        draft.operands["source"] = [p.use()]
        draft.attributes |= p.optional_dictionary()
        type = p.colon_type()
        if not isinstance(type, VectorType):
            raise p.error("custom op 'vector.to_elements' invalid kind of type specified")
        p.budget.reserve_ops(type.count, draft.location)
        draft.types |= {"source": [type], "elements": [type.element] * type.count}

    def print(self, p: Printer) -> str:
        return f" {p.value(self.source)}{p.attributes(self)} : {p(self.source.type)}"

    def verify_types(self) -> None:
        _verify_elements(self, "source", self.source.type, self.elements)


def _verify_elements(op: Op, name: str, type: VectorType, elements: Sequence[Value]) -> None:
    if len(elements) != type.count or any(each.type is not type.element for each in elements):
        raise op.error(
            f"failed to verify that 'elements' has as many values as '{name}' has elements, "
            "and of its element type"
        )


class _Source(Op):
    source = operand(Vector)


class _Stored(Op):
    value = operand(AnyType)
    dest = operand(Vector)


class Positioned(Op, traits=(Pure,)):
    """Names a part of a vector by its leading indices."""

    position = mixed_indices("static_position")
    static_position: tuple[int, ...]

    @property
    def is_static(self) -> bool:
        return DYNAMIC not in self.static_position

    def verify_within(self, whole: VectorType, which: str) -> None:
        for number, (index, size) in enumerate(zip(self.position, whole.shape, strict=False), 1):
            if isinstance(index, int) and not POISON_INDEX <= index < size:
                raise self.error(
                    f"expected position attribute #{number} to be a non-negative integer smaller "
                    f"than the corresponding {which}"
                )


class Extract(_Source, Positioned, Inferring, name="vector.extract"):
    """The scalar or smaller vector at a position."""

    result = result_of(AnyType)
    syntax = "source '' position attributes ':' type(result) 'from' type(source)"

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"result": cls.part(given["source"].type, len(given["position"]))}

    @staticmethod
    @lru_cache(maxsize=1024)
    def part(whole: VectorType, indices: int) -> Type:
        return part_of(extents_of(whole)[indices:], whole.element)

    @property
    def is_exact(self) -> bool:
        """MLIR also lets a scalar and a vector of one element stand for each other."""
        kept = len(extents_of(self.results[0].type))
        return kept + len(self.static_position) == self.source.type.rank

    @by_signature
    def verify(self) -> None:
        whole, result, static = self.source.type, self.result.type, self.static_position
        # Unrolled code has a signature for each element, and nearly all are plainly right.
        if (
            0 < len(static) <= whole.rank
            and self.part(whole, len(static)) is result
            and min(static) >= 0
            and all(map(lt, static, whole.shape))
        ):
            return
        verify_element(self, "operand", whole)
        if isinstance(result, VectorType) and not result.rank:
            raise self.error("expected a scalar instead of a 0-d vector as the result type")
        if len(self.position) > whole.rank:
            raise self.error("expected position attribute of rank no greater than vector rank")
        self.verify_within(whole, "vector dimension or poison (-1)")
        if (part := self.part(whole, len(self.position))) is not result:
            is_single = isinstance(result, VectorType) and result.shape == (1,)
            is_scalar = not isinstance(result, VectorType)
            if not (part is whole.element and is_single) and not (
                is_scalar and isinstance(part, VectorType) and part.shape == (1,)
            ):
                raise self.error(
                    f"inferred type(s) '{part}' are incompatible with return type(s) of "
                    f"operation '{result}'"
                )


class Insert(_Stored, Positioned, name="vector.insert"):
    """A vector with the scalar or smaller vector at a position replaced."""

    result = result_of(Vector, like="dest")
    syntax = "value ',' dest position attributes ':' type(value) 'into' type(dest)"

    @property
    def is_exact(self) -> bool:
        """Whether the value has the shape of its place. MLIR checks only the rank."""
        return self.value.type is Extract.part(self.dest.type, len(self.static_position))

    @by_signature
    def verify(self) -> None:
        whole, part, indices = self.dest.type, self.value.type, len(self.position)
        verify_element(self, "source operand", part)
        if isinstance(part, VectorType) and not part.rank:
            raise self.bare_error("expected a scalar instead of a 0-d vector as the source operand")
        if indices > whole.rank:
            raise self.error("expected position attribute of rank no greater than dest vector rank")
        if len(extents_of(part)) + indices != whole.rank:
            counted = " + source rank to match" if extents_of(part) else " to match the"
            raise self.error(f"expected position attribute rank{counted} dest vector rank")
        self.verify_within(whole, "dest vector dimension")


_Row = Vector.where("vector of any type values of ranks 1", lambda type: type.rank == 1)
_ScalableRow = _Row.where("scalable vector of ranks 1", lambda type: type.is_scalable)


class _AtOffset(Op, traits=(Pure,)):
    pos = attribute(Int64)

    def verify_part(self, part: VectorType, whole: VectorType, names: str, which: str) -> None:
        if part.element is not whole.element:
            raise self.error(f"failed to verify that all of {{{names}}} have same element type")
        if self.pos % part.count:
            raise self.error(f"failed to verify that position is a multiple of the {which} length.")


class ScalableExtract(_AtOffset, name="vector.scalable.extract"):
    """A run of a scalable vector's elements."""

    source = operand(_ScalableRow)
    result = result_of(_Row)
    syntax = "source '[' pos ']' attributes ':' type(result) 'from' type(source)"

    def verify(self) -> None:
        self.verify_part(self.result.type, self.source.type, "source, result", "result")


class ScalableInsert(_AtOffset, name="vector.scalable.insert"):
    """A scalable vector with a run of its elements replaced."""

    value = operand(_Row)
    dest = operand(_ScalableRow)
    result = result_of(_ScalableRow, like="dest")
    syntax = "value ',' dest '[' pos ']' attributes ':' type(value) 'into' type(dest)"

    def verify(self) -> None:
        self.verify_part(self.value.type, self.dest.type, "valueToStore, dest", "source")


class _Strided(Inferring, traits=(Pure,)):
    offsets = attribute(Int64List)
    strides = attribute(Int64List)

    def verify_confined(
        self, name: str, entries: Iterable[int], low: int, limits: Iterable[int]
    ) -> None:
        for axis, (entry, limit) in enumerate(zip(entries, limits, strict=False)):
            if not low <= entry < limit + low:
                raise self.error(
                    f"expected {name} dimension {axis} to be confined to [{low}, {limit + low})"
                )

    def verify_unit_strides(self) -> None:
        if any(stride != 1 for stride in self.strides):
            raise self.error("expected strides to be confined to [1, 2)")


class ExtractStridedSlice(_Strided, name="vector.extract_strided_slice"):
    """A box of a vector. The dimensions past `offsets` are taken whole."""

    source = operand(Lanes)
    sizes = attribute(Int64List)
    result = result_of(Lanes)
    syntax = "source attributes ':' type(source) 'to' type(result)"

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        sizes = given["sizes"]
        return {"strides": [1] * len(sizes), "result": _boxed(given["source"].type, sizes)}

    def verify(self) -> None:
        whole, offsets, sizes = self.source.type, self.offsets, self.sizes
        verify_element(self, "operand", whole)
        if not len(offsets) == len(sizes) == len(self.strides):
            raise self.error("expected offsets, sizes and strides attributes of same size")
        if len(offsets) > whole.rank:
            raise self.error("expected offsets attribute of rank no greater than vector rank")
        self.verify_confined("offsets", offsets, 0, whole.shape)
        self.verify_confined("sizes", sizes, 1, whole.shape)
        self.verify_unit_strides()
        ends = map(sum, zip(offsets, sizes, strict=True))
        self.verify_confined("sum(offsets, sizes)", ends, 1, whole.shape)
        if self.result.type is not (boxed := _boxed(whole, sizes)):
            raise self.error(f"expected result type to be '{boxed}'")
        for axis, (size, extent) in enumerate(zip(sizes, extents_of(whole), strict=False)):
            if extent.scalable and size != extent.size:
                raise self.error(
                    f"expected size at idx={axis} to match the corresponding base size from the "
                    f"input vector ({size} vs {extent.size})"
                )


def _boxed(whole: VectorType, sizes: Sequence[int]) -> VectorType:
    return whole.with_shape((*sizes, *whole.shape[len(sizes) :]))


class InsertStridedSlice(_Strided, name="vector.insert_strided_slice"):
    """A vector with a box replaced. The value lines up with the last dimensions."""

    value = operand(Lanes)
    dest = operand(Lanes)
    result = result_of(Lanes, like="dest")
    syntax = "value ',' dest attributes ':' type(value) 'into' type(dest)"

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"strides": [1] * given["value"].type.rank}

    def verify(self) -> None:
        part, whole = self.value.type, self.dest.type
        verify_element(self, "operand #0", part)
        if len(self.offsets) != whole.rank:
            raise self.error("expected offsets of same size as destination vector rank")
        if len(self.strides) != part.rank:
            raise self.error("expected strides of same size as source vector rank")
        if (lacking := whole.rank - part.rank) < 0:
            raise self.error("expected source rank to be no greater than destination rank")
        self.verify_confined("offsets", self.offsets, 0, whole.shape)
        self.verify_unit_strides()
        ends = map(sum, zip(self.offsets, (1,) * lacking + part.shape, strict=True))
        self.verify_confined("sum(offsets, source vector shape)", ends, 1, whole.shape)
        pairs = zip(extents_of(part), extents_of(whole)[lacking:], strict=True)
        for axis, (own, outer) in enumerate(pairs):
            if own.scalable != outer.scalable:
                raise self.error(f"mismatching scalable flags (at source vector idx={axis})")
            if own.scalable and own != outer:
                raise self.error(
                    f"expected size at idx={axis} to match the corresponding base size from the "
                    f"input vector ({own.size} vs {outer.size})"
                )


_Punctuation = dialect_enum(
    "vector.punctuation",
    "Punctuation for separating vectors or vector elements",
    ("no_punctuation", "newline", "comma", "open", "close"),
)


class Print(Op, name="vector.print", effects=WRITES):
    """Writes a value, a string or punctuation to standard output."""

    source = optional_operand((Vector | Integer | Index | Float).described(""))
    punctuation = attribute(_Punctuation, default="newline")
    text = optional_attribute(String, key="stringLiteral")
    syntax = "[source ':' type(source)] {'str' text | 'punctuation' punctuation} attributes"

    def verify(self) -> None:
        if self.text is not None and (self.source or self.punctuation != "newline"):
            raise self.error(
                "failed to verify that `source` or `punctuation` are not set when printing strings"
            )
