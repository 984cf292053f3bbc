"""Strided boxes within a tensor or memref, and the unit dimensions that a slice may drop."""

from __future__ import annotations

from collections.abc import Collection, Sequence, Sized
from typing import Literal, TypeVar

from transformd.ir.core import DYNAMIC, Operation, ShapedType
from transformd.ir.define import Mixed, Op, mixed_indices

T = TypeVar("T")
Mismatch = Literal["rank", "sizes", "element"]


def without(items: Sequence[T], dropped: Collection[int]) -> tuple[T, ...]:
    return tuple([item for axis, item in enumerate(items) if axis not in dropped])


def rank_reduction(
    full: Sequence[int], reduced: Sequence[int], *, match_dynamic: bool = False
) -> list[int] | None:
    """The unit axes to drop from `full` to get `reduced`, keeping the earliest that fit.

    With `match_dynamic`, `?` on either side stands for any size but a 1 in `full`.
    """
    dropped: list[int] = []
    for axis, size in enumerate(full):
        at = axis - len(dropped)
        if at < len(reduced) and (
            size == reduced[at] or (match_dynamic and size != 1 and DYNAMIC in (size, reduced[at]))
        ):
            continue
        if size != 1:
            return None
        dropped.append(axis)
    return dropped if len(full) - len(dropped) == len(reduced) else None


def dropped_axes(full: Sequence[T], reduced: Sequence[T], sizes: Sequence[Mixed]) -> list[int]:
    """The axes of size 1 that `reduced` lacks: the earliest, where there is a choice."""
    remaining, dropped = list(reduced), []
    for axis in reversed(range(len(full))):
        if remaining and (sizes[axis] != 1 or remaining[-1] == full[axis]):
            remaining.pop()
        else:
            dropped.append(axis)
    return dropped[::-1]


def slice_mismatch(full: ShapedType, reduced: ShapedType) -> Mismatch | None:
    """What keeps `reduced` from being `full` less some unit dimensions."""
    if reduced.rank > full.rank:
        return "rank"
    if full.shape != reduced.shape and rank_reduction(full.shape, reduced.shape) is None:
        return "sizes"
    return None if full.element is reduced.element else "element"


def out_of_bounds(
    shape: Sequence[int], offsets: Sequence[Mixed], sizes: Sequence[Mixed], strides: Sequence[Mixed]
) -> str | None:
    """Why the box is known to leave `shape`, if it is."""
    rows = zip(shape, offsets, sizes, strides, strict=True)
    for axis, (extent, offset, size, stride) in enumerate(rows):
        if extent == DYNAMIC or not isinstance(offset, int):
            continue
        if offset >= extent:
            return f"offset {axis} is out-of-bounds: {offset} >= {extent}"
        if isinstance(size, int) and isinstance(stride, int):
            last = offset + (size - 1) * stride
            if last >= extent:
                return f"slice along dimension {axis} runs out-of-bounds: {last} >= {extent}"
    return None


class Boxed(Op):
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


def _verify_not_negative(op: Operation, noun: str, entries: Sequence[Mixed]) -> None:
    for entry in entries:
        if isinstance(entry, int) and entry < 0:
            raise op.bare_error(f"expected {noun} to be non-negative, but got {entry}")
