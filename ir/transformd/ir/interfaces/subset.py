"""Ops that read, write or view a strided box of a tensor or memref: MLIR's SubsetOpInterface."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import ClassVar, NamedTuple

from transformd.ir.core import AffineMap, ShapedType, Value, VectorType
from transformd.ir.define import OpFoldResult
from transformd.ir.define.interface import Interface


class Subset(NamedTuple):
    """Along each axis, `size` elements that lie `stride` apart, starting at `offset`."""

    offsets: Sequence[OpFoldResult]
    sizes: Sequence[OpFoldResult]
    strides: Sequence[OpFoldResult]
    map: AffineMap | None = None
    """If there is one, the offsets are its results, and `offsets` are its operands."""
    is_exact: bool = True
    """False if some elements may be left alone, as under a mask."""

    @staticmethod
    def dense(
        offsets: Sequence[OpFoldResult],
        sizes: Sequence[OpFoldResult] = (),
        map: AffineMap | None = None,
        *,
        is_exact: bool = True,
    ) -> Subset:
        """With unit strides. `sizes` are those of the last axes, and the others have size 1."""
        rank = len(map.results if map else offsets)
        padded = [*[1] * rank, *sizes][len(sizes) :]
        return Subset(offsets, padded, [1] * rank, map, is_exact)

    @staticmethod
    def of_vector(
        container: Value,
        offsets: Sequence[OpFoldResult],
        type: VectorType,
        map: AffineMap | None = None,
        *,
        is_exact: bool = True,
    ) -> Subset | None:
        """What a vector load or store touches. One that is longer than a row is unknown."""
        whole = container.type
        assert isinstance(whole, ShapedType)
        if whole.element is type:
            return Subset.dense(offsets, (), map, is_exact=is_exact)
        if type.is_scalable or type.rank > whole.rank:
            return None
        if any(0 <= n < size for n, size in zip(whole.shape[::-1], type.shape[::-1], strict=False)):
            return None
        return Subset.dense(offsets, type.shape, map, is_exact=is_exact)


class SubsetOp(Interface):
    is_insertion: ClassVar[bool] = False
    """Whether it writes the box. On tensors, its result is then the updated container."""
    is_elementwise: ClassVar[bool] = False
    """Whether the box is always one element."""

    @property
    def container(self) -> Value:
        return self.op.operands[self.is_insertion]

    @property
    def part(self) -> Value:
        """What is read or written."""
        return self.op.operands[0] if self.is_insertion else self.op.results[0]

    def subset(self) -> Subset | None:
        """None if it cannot be told, as for a scalable vector."""
        raise NotImplementedError

    def arrangement(self) -> Hashable:
        """Equal for two ops whose parts hold the elements of one box in the same places."""
        return self.part.type
