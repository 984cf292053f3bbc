"""Loads and stores of whole rows, and of chosen lanes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from transformd.ir.core import MemRefType, ShapedType, Type, Value, VectorType, element_of
from transformd.ir.core.traits import READS, WRITES, Pure
from transformd.ir.define import (
    Op,
    attribute,
    operand,
    operands_of,
    optional_attribute,
    optional_result,
    result_of,
)
from transformd.ir.define.constraints import Index, Integer, MemRef, RankedTensor, Tensor, Vector
from transformd.ir.define.kinds import Boolean
from transformd.ir.dialects.layouts import is_plain, row_major, strided_layout
from transformd.ir.dialects.memref.constraints import Alignment
from transformd.ir.dialects.vector.common import Lanes, Mask1, Maskable, extents_of, mask_like


class Access(Op):
    """Moves a vector from or to `base`, starting at `indices`."""

    alignment = optional_attribute(Alignment)

    def verify_base(
        self, base: Value[Any], indices: Sequence[Value], moved: Type, name: str
    ) -> None:
        if base.type.element is not element_of(moved):
            raise self.error(f"base and {name} element type should match")
        if not isinstance(base.type, ShapedType) or len(indices) != base.type.rank:
            raise self.error(f"requires {len(getattr(base.type, 'shape', ()))} indices")


class _Plain(Access):
    nontemporal = attribute(Boolean, default=False, stored=False)

    def verify_rows(
        self, base: MemRefType, indices: Sequence[Value], moved: VectorType, name: str
    ) -> None:
        layout = strided_layout(base)
        is_single = not moved.is_scalable and moved.count == 1
        if not is_single and (layout is None or layout.strides[-1:] not in ((), (1,))):
            raise self.error("most minor memref dim must have unit stride")
        is_nested = isinstance(base.element, VectorType)
        if base.rank < moved.rank and not is_nested:
            which = "destination" if self.results else "source"
            raise self.error(f"{which} memref has lower rank than the {name} vector")
        if is_nested and base.element is not moved:
            raise self.error(f"base memref and {name} vector types should match")
        if element_of(base.element) is not moved.element:
            types = "types" if self.results else "type"
            raise self.error(f"base and {name} element {types} should match")
        if len(indices) != base.rank:
            raise self.error(f"requires {base.rank} indices")


class Load(_Plain, name="vector.load", effects=READS):
    """Reads a box of a memref whose rows are contiguous."""

    base = operand(MemRef)
    indices = operands_of(Index)
    result = result_of(Vector)
    syntax = "base '[' indices ']' attributes ':' type(base) ',' type(result)"

    def verify(self) -> None:
        self.verify_rows(self.base.type, self.indices, self.result.type, "result")


class Store(_Plain, name="vector.store", effects=WRITES):
    """Writes a box of a memref whose rows are contiguous."""

    value = operand(Vector)
    base = operand(MemRef)
    indices = operands_of(Index)
    syntax = "value ',' base '[' indices ']' attributes ':' type(base) ',' type(value)"

    def verify(self) -> None:
        self.verify_rows(self.base.type, self.indices, self.value.type, "valueToStore")


class _Masked(Access):
    base = operand(MemRef)
    indices = operands_of(Index)
    mask = operand(Mask1)
    is_packed: ClassVar[bool] = False
    """Whether the chosen lanes lie side by side in memory."""

    def verify_lanes(self, moved: VectorType, name: str) -> None:
        mask = self.mask.type
        if self.is_packed and mask.is_scalable:
            raise self.error(
                f"operand #{len(self.indices) + 1} must be fixed-length vector of 1-bit signless "
                f"integer values, but got '{mask}'"
            )
        self.verify_base(self.base, self.indices, moved, name)
        compared, what = (1, "dim") if self.is_packed else (None, "shape")
        if moved.shape[:compared] != mask.shape[:compared]:
            raise self.error(f"expected {name} {what} to match mask {what}")


class LoadOfLanes(_Masked, effects=READS):
    pass_thru = operand(Lanes)
    result = result_of(Lanes)
    syntax = """
        base '[' indices ']' ',' mask ',' pass_thru attributes
        ':' type(base) ',' type(mask) ',' type(pass_thru) 'into' type(result)
    """

    def verify(self) -> None:
        self.verify_lanes(self.result.type, "result")
        if self.pass_thru.type is not self.result.type:
            raise self.error("expected pass_thru of same type as result type")


class StoreOfLanes(_Masked, effects=WRITES):
    value = operand(Lanes)
    syntax = """
        base '[' indices ']' ',' mask ',' value attributes
        ':' type(base) ',' type(mask) ',' type(value)
    """

    def verify(self) -> None:
        self.verify_lanes(self.value.type, "valueToStore")


class MaskedLoad(LoadOfLanes, name="vector.maskedload"):
    """Reads the lanes where `mask` is true. The others take `pass_thru`."""


class ExpandLoad(LoadOfLanes, name="vector.expandload"):
    """Reads consecutive elements into the lanes where `mask` is true."""

    is_packed = True


class MaskedStore(StoreOfLanes, name="vector.maskedstore"):
    """Writes the lanes where `mask` is true."""


class CompressStore(StoreOfLanes, name="vector.compressstore"):
    """Writes the lanes where `mask` is true to consecutive elements."""

    is_packed = True


class Indirect(Access):
    """Lane `n` lies `indices[n]` elements past the one at `offsets`."""

    base = operand((Tensor | MemRef).described("Tensor or MemRef of any type values"))
    offsets = operands_of(Index)
    indices = operand(Lanes.of(Integer | Index))
    mask = operand(Mask1)

    def verify_lanes(self, moved: VectorType, name: str) -> None:
        self.verify_base(self.base, self.offsets, moved, name)
        for other, which in ((self.indices, "indices"), (self.mask, "mask")):
            if other.type.shape != moved.shape:
                raise self.error(f"expected {name} dim to match {which} dim")


class Gather(Indirect, Maskable, name="vector.gather", effects=READS):
    """Reads an element for each lane where `mask` is true. The others take `pass_thru`."""

    pass_thru = operand(Lanes)
    result = result_of(Lanes, like="pass_thru")
    takes_passthru = True
    syntax = """
        base '[' offsets ']' '[' indices ']' ',' mask ',' pass_thru attributes
        ':' type(base) ',' type(indices) ',' type(mask) ',' type(pass_thru) 'into' type(result)
    """

    @property
    def mask_type(self) -> VectorType:
        return mask_like(self.indices.type)

    def verify_types(self) -> None:
        self.verify_lanes(self.result.type, "result")
        if self.pass_thru.type is not self.result.type:
            raise self.error("expected pass_thru of same type as result type")


class Scatter(Indirect, name="vector.scatter", effects=WRITES):
    """Writes an element for each lane where `mask` is true."""

    value = operand(Lanes)
    result = optional_result(RankedTensor)
    syntax = """
        base '[' offsets ']' '[' indices ']' ',' mask ',' value attributes
        ':' type(base) ',' type(indices) ',' type(mask) ',' type(value) ['->' type(result)]
    """

    def verify(self) -> None:
        self.verify_lanes(self.value.type, "valueToStore")


class TypeCast(Op, name="vector.type_cast", traits=(Pure,)):
    """Views the last dimensions of a memref as a vector element, or the reverse."""

    source = operand(
        MemRef.where("statically shaped memref of any type values", lambda type: type.is_static)
    )
    result = result_of(MemRef)
    syntax = "source attributes ':' type(source) 'to' type(result)"

    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        for which, type in (("operand", source), ("result", result)):
            if not is_plain(type) and strided_layout(type) is not row_major(type.shape):
                raise self.error(f"expects {which} to be a memref with identity layout")
        if source.memory_space is not result.memory_space:
            raise self.error("expects result in same memory space")
        if element_of(source.element) is not element_of(result.element):
            raise self.error(
                f"expects result and operand with same underlying scalar type: '{result}'"
            )
        if _scalar_shape(source) != _scalar_shape(result):
            raise self.error(
                f"expects concatenated result and operand shapes to be equal: '{result}'"
            )


def _scalar_shape(type: MemRefType) -> tuple[int, ...]:
    return (*type.shape, *(extent.size for extent in extents_of(type.element)))
