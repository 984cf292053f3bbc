"""The base of the ops that have offsets, sizes and strides."""

from __future__ import annotations

from collections.abc import Sequence, Sized

from transformd.ir.core import Operation
from transformd.ir.define import Op, OpFoldResult, mixed_indices
from transformd.ir.dialects.slicing import out_of_bounds


class OffsetSizeAndStride(Op):
    """An op with offsets, sizes and strides. List it after the base that declares its operands."""

    offsets = mixed_indices("static_offsets")
    sizes = mixed_indices("static_sizes")
    strides = mixed_indices("static_strides")

    def verify_box(self, rank: int, offset_count: int | None = None) -> None:
        offsets, sizes, strides = self.offsets, self.sizes, self.strides
        if (offset_count or rank) != 1 or len(offsets) != 1:
            _verify_same_length(self, "offsets", offsets, "sizes", sizes)
        _verify_same_length(self, "sizes", sizes, "strides", strides)
        for noun, entries, wanted in (
            ("offset", offsets, rank if offset_count is None else offset_count),
            ("size", sizes, rank),
        ):
            if len(entries) != wanted:
                raise self.bare_error(f"expected {wanted} {noun} values, got {len(entries)}")
        _verify_not_negative(self, "offsets", offsets)
        _verify_not_negative(self, "sizes", sizes)

    def verify_within(self, shape: Sequence[int]) -> None:
        if problem := out_of_bounds(shape, self.offsets, self.sizes, self.strides):
            raise self.bare_error(problem)


def _verify_same_length(
    op: Operation, first: str, firsts: Sized, second: str, seconds: Sized
) -> None:
    if len(firsts) != len(seconds):
        raise op.bare_error(
            f"expected mixed {first} rank to match mixed {second} rank ({len(firsts)} vs "
            f"{len(seconds)}) "
            "so the rank of the result type is well-formed."
        )


def _verify_not_negative(op: Operation, noun: str, entries: Sequence[OpFoldResult]) -> None:
    for entry in entries:
        if isinstance(entry, int) and entry < 0:
            raise op.bare_error(f"expected {noun} to be non-negative, but got {entry}")
