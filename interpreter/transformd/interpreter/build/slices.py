"""What the rules for tensor slices and for subviews share."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from transformd.ir.core import DYNAMIC, Operation, Value
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects.boxed import OffsetSizeAndStride
from transformd.ir.dialects.slicing import box_of, out_of_bounds


class StridedBox(NamedTuple):
    """MLIR's HyperrectangularSlice."""

    offsets: tuple[OpFoldResult, ...]
    sizes: tuple[OpFoldResult, ...]
    strides: tuple[OpFoldResult, ...]

    @staticmethod
    def of(op: OffsetSizeAndStride) -> StridedBox:
        return StridedBox(*box_of(op))

    def fits(self, shape: Sequence[int]) -> bool:
        return out_of_bounds(shape, self.offsets, self.sizes, self.strides) is None

    def is_all_of(self, shape: Sequence[int]) -> bool:
        return (
            all_equal(self.offsets, 0)
            and all_equal(self.strides, 1)
            and tuple(map(constant_int, self.sizes)) == tuple(shape)
        )


def all_equal(entries: Sequence[OpFoldResult], number: int) -> bool:
    return all(constant_int(entry) == number for entry in entries)


def has_constant_operand(op: Operation) -> bool:
    for value in op.operands:
        maker = value.op
        if maker is not None and maker.is_constant_like:
            return True
    return False


def inline_constants(entries: Sequence[OpFoldResult], least: int = 0) -> tuple[OpFoldResult, ...]:
    """Puts its number in place of each constant, but leaves those that a type cannot hold."""
    inlined = list(entries)
    for at in range(len(inlined)):
        entry = inlined[at]
        if (
            isinstance(entry, Value)
            and (known := constant_int(entry)) is not None
            and known >= least
        ):
            inlined[at] = known
    return tuple(inlined)


def more_static_box(op: OffsetSizeAndStride, shape: Sequence[int]) -> StridedBox | None:
    """The op's box with the constants of one of its lists inlined, if it still fits `shape`."""
    if not has_constant_operand(op):
        return None
    lists = box_of(op)
    for number, least in enumerate((0, 0, DYNAMIC + 1)):
        if (inlined := inline_constants(lists[number], least)) != lists[number]:
            lists[number] = inlined
            better = StridedBox(*lists)
            return better if better.fits(shape) else None
    return None


def sizes_known_from(
    sizes: Sequence[OpFoldResult], dropped: Collection[int], shape: Sequence[int]
) -> tuple[OpFoldResult, ...]:
    """`sizes` with the numbers of `shape`, which lacks the `dropped` axes."""
    extents = iter(shape)
    known = [DYNAMIC if axis in dropped else next(extents) for axis in range(len(sizes))]
    return tuple([size if n == DYNAMIC else n for size, n in zip(sizes, known, strict=True)])
