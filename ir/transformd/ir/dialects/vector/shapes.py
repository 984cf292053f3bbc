"""Ops that repeat, reorder or reinterpret the elements of vectors."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from transformd.ir.core import FloatType, IndexType, IntegerType, Type, VectorType
from transformd.ir.core.traits import Pure
from transformd.ir.define import Op, attribute, by_signature, operand, result_of
from transformd.ir.define.constraints import AnyType, Vector
from transformd.ir.define.kinds import I64Array
from transformd.ir.dialects.vector.common import (
    POISON_INDEX,
    Extent,
    FixedVector,
    Inferring,
    Lanes,
    extents_of,
    vector_of,
    verify_element,
    verify_same,
)
from transformd.ir.text import Draft, Parser, Printer


class _Conversion(Op, traits=(Pure,)):
    source = operand(Vector)
    result = result_of(Vector)
    syntax = "source attributes ':' type(source) 'to' type(result)"


class Broadcast(Op, name="vector.broadcast", traits=(Pure,)):
    """Repeats a scalar or vector along new leading dimensions, and along those of size 1."""

    source = operand(AnyType)
    result = result_of(Vector)
    syntax = _Conversion.syntax

    @staticmethod
    def obstacle(source: Type, result: VectorType) -> str | None:
        """Why `source` cannot be broadcast to `result`, if it cannot."""
        own = extents_of(source)
        if not isinstance(source, VectorType) and source is not result.element:
            return "source type is not a vector"
        if len(own) > result.rank:
            return "source rank higher than destination rank"
        for narrow, wide in zip(own, extents_of(result)[result.rank - len(own) :], strict=True):
            if narrow not in (wide, Extent(1)):
                return f"dimension mismatch ({narrow} vs. {wide})"
        return None

    @property
    def added(self) -> int:
        """The number of new leading dimensions."""
        return self.result.type.rank - len(extents_of(self.source.type))

    @property
    def stretched(self) -> list[int]:
        """The result's axes that have size 1 in the source, and another here."""
        shape = self.result.type.shape
        own = enumerate(extents_of(self.source.type), self.added)
        return [axis for axis, extent in own if extent.size != shape[axis]]

    @by_signature
    def verify(self) -> None:
        verify_element(self, "source operand", self.source.type)
        if problem := self.obstacle(self.source.type, self.result.type):
            raise self.error(problem)


class ShapeCast(_Conversion, name="vector.shape_cast"):
    """The same elements in row-major order, under another shape."""

    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        if source.element is not result.element:
            raise self.error("has different source and result element types")
        for what, before, after in (
            ("elements", source.count, result.count),
            ("scalable dims", sum(source.scalable), sum(result.scalable)),
        ):
            if before != after:
                raise self.error(
                    f"has different number of {what} at source ({before}) and result ({after})"
                )


def bits_of(type: Type) -> int:
    """The width of a scalar, or of a vector's last dimension."""
    if isinstance(type, VectorType):
        return math.prod(type.shape[-1:]) * bits_of(type.element)
    return type.width if isinstance(type, IntegerType | IndexType | FloatType) else 64


class BitCast(_Conversion, name="vector.bitcast"):
    """The bits of the last dimension, as elements of another type."""

    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        if source.rank != result.rank:
            raise self.error("failed to verify that all of {source, result} have same rank")
        for axis in range(source.rank - 1):
            if source.shape[axis] != result.shape[axis]:
                raise self.error(f"dimension size mismatch at: {axis}")
        if bits_of(source) != bits_of(result):
            which = "minor 1-D vectors" if source.rank else "0-D vector element types"
            raise self.error(f"source/result bitwidth of the {which} must be equal")


class Transpose(_Conversion, Inferring, name="vector.transpose"):
    """Reorders dimensions: the result's axis `n` is the source's `permutation[n]`."""

    permutation = attribute(I64Array)
    syntax = "source ',' permutation attributes ':' type(source) 'to' type(result)"

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        type = given["source"].type
        extents = extents_of(type)
        return {"result": vector_of([extents[n] for n in given["permutation"]], type.element)}

    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        verify_element(self, "operand", source)
        if source.rank != result.rank:
            raise self.error(f"vector result rank mismatch: {result.rank}")
        if len(self.permutation) != result.rank:
            raise self.error(f"transposition length mismatch: {len(self.permutation)}")
        seen = set()
        for size, axis in zip(result.shape, self.permutation, strict=True):
            if not 0 <= axis < source.rank:
                raise self.error(f"transposition index out of range: {axis}")
            if axis in seen:
                raise self.error(f"duplicate position index: {axis}")
            if size != source.shape[axis]:
                raise self.error(f"dimension size mismatch at: {axis}")
            seen.add(axis)


class Shuffle(Inferring, name="vector.shuffle", traits=(Pure,)):
    """Picks rows of two vectors, which are numbered one after the other."""

    v1 = operand(FixedVector)
    v2 = operand(FixedVector)
    mask = attribute(I64Array)
    result = result_of(Lanes)
    syntax = "v1 ',' v2 mask attributes ':' <types>"

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"result": _with_rows(given["v1"].type, len(given["mask"]))}

    @classmethod
    def parse_types(cls, p: Parser, draft: Draft) -> None:
        first, rows = p.type(), len(I64Array.decode(draft.attributes["mask"]))
        p.expect(",")
        if not isinstance(first, VectorType):
            raise p.error("custom op 'vector.shuffle' invalid kind of type specified")
        if not rows:
            raise p.error("'vector.shuffle' op invalid mask length", draft.location.index)
        draft.types |= {"v1": [first], "v2": [p.type()], "result": [_with_rows(first, rows)]}

    def print_types(self, p: Printer) -> str:
        return f" {p.types_of(self.operands)}"

    def verify(self) -> None:
        first, second, result = self.v1.type, self.v2.type, self.result.type
        verify_element(self, "first operand v1", first)
        verify_element(self, "second operand v2", second)
        if first.rank != second.rank or max(first.rank, 1) != result.rank:
            raise self.error("rank mismatch")
        if not first.shape[1:] == second.shape[1:] == result.shape[1:]:
            raise self.error("dimension mismatch")
        if len(self.mask) != result.shape[0]:
            raise self.error("mask length mismatch" if self.mask else "invalid mask length")
        rows = math.prod(first.shape[:1]) + math.prod(second.shape[:1])
        for number, row in enumerate(self.mask, 1):
            if not POISON_INDEX <= row < rows:
                raise self.error(f"mask index #{number} out of range")


def _with_rows(type: VectorType, rows: int) -> VectorType:
    return VectorType((rows, *type.shape[1:]), type.element)


def _doubled(type: VectorType) -> VectorType:
    return type.with_shape((*type.shape[:-1], 2 * math.prod(type.shape[-1:])))


def _halved(type: VectorType) -> VectorType:
    return type.with_shape((*type.shape[:-1], max(type.shape[-1] // 2, 1)))


class Interleave(Op, name="vector.interleave", traits=(Pure,)):
    """Takes elements from two vectors in turn, along the last dimension."""

    lhs = operand(Vector)
    rhs = operand(Vector, like="lhs")
    result = result_of(Lanes, like=("lhs", _doubled))
    syntax = "lhs ',' rhs attributes ':' type(lhs) '->' type(result)"

    def verify_types(self) -> None:
        verify_same(self, "lhs, rhs", self.lhs, self.rhs)
        if self.result.type is not _doubled(self.lhs.type):
            raise self.error(
                "failed to verify that type of 'result' is double the width of the inputs"
            )


class Deinterleave(Op, name="vector.deinterleave", traits=(Pure,)):
    """Splits the last dimension into its even and its odd elements."""

    source = operand(Lanes)
    even = result_of(Lanes, like=("source", _halved))
    odd = result_of(Lanes, like="even")
    syntax = "source attributes ':' type(source) '->' type(even)"

    def result_names(self) -> Sequence[str]:
        return ("res1", "res2")

    def verify_types(self) -> None:
        if self.source.type.shape[-1] % 2:
            raise self.error(
                "failed to verify that the trailing dimension of the source vector has an even "
                "number of elements"
            )
        if self.even.type is not _halved(self.source.type):
            raise self.error(
                "failed to verify that the trailing dimension of the results is half the width "
                "of source trailing dimension"
            )
        verify_same(self, "res1, res2", self.even, self.odd)
