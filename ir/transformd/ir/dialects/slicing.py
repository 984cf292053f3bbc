"""Strided boxes within a tensor or memref, and the unit dimensions that a slice may drop."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, Final, Literal, TypeVar

from transformd.ir.core import DYNAMIC, I32, I64, Attribute, Operation, ShapedType, Type, Value
from transformd.ir.core.attributes import dense_array_of
from transformd.ir.core.operation import OpT
from transformd.ir.core.uniquer import Recent
from transformd.ir.define import OpFoldResult, split_mixed

T = TypeVar("T")
Mismatch = Literal["rank", "sizes", "element"]

_BOX_KEYS: Final[tuple[str, ...]] = ("static_offsets", "static_sizes", "static_strides")
_attributes_of_boxes: Final[Recent[dict[str, Attribute]]] = Recent(4096)


def static_shape(sizes: Sequence[OpFoldResult]) -> tuple[int, ...]:
    """The numbers among `sizes`, with `DYNAMIC` for each value."""
    return tuple([size if isinstance(size, int) else DYNAMIC for size in sizes])


def new_slice(
    kind: type[OpT],
    sources: list[Value],
    box: Sequence[Sequence[OpFoldResult]],
    types: Sequence[Type],
) -> OpT:
    """An op of `sources`, offsets, sizes and strides, several times faster than by `build`."""
    operands = sources.copy()
    literals: list[object] = [len(sources)]
    for entries in box:
        literals.append(len(entries))
        for entry in entries:
            if isinstance(entry, Value):
                operands.append(entry)
                literals.append(None)
            else:
                literals.append(entry)
    key = tuple(literals)
    attributes = _attributes_of_boxes.get(key)
    if attributes is None:
        attributes = _attributes_of_boxes.add(key, _box_attributes(len(sources), box))
    op = kind(operands, types)
    op.share_attributes(attributes)
    return op


def _box_attributes(sources: int, box: Sequence[Sequence[OpFoldResult]]) -> dict[str, Attribute]:
    attributes: dict[str, Attribute] = {}
    segments = [1] * sources
    for number, key in enumerate(_BOX_KEYS):
        static, dynamic = split_mixed(box[number])
        attributes[key] = dense_array_of(I64, static)
        segments.append(len(dynamic))
    attributes["operandSegmentSizes"] = dense_array_of(I32, tuple(segments))
    return attributes


def box_of(op: Operation) -> list[tuple[OpFoldResult, ...]]:
    """The offsets, sizes and strides of an op that ends with them, faster than one at a time."""
    operands = op.operands
    lists: list[tuple[OpFoldResult, ...]] = [(), (), ()]
    unread = len(operands)
    for number in range(2, -1, -1):
        stored: Any = op.get_attr(_BOX_KEYS[number])
        lists[number] = stored.values
        places: tuple[int, ...] = stored.dynamic_places
        if places:
            unread -= len(places)
            merged: list[OpFoldResult] = list(lists[number])
            for at in range(len(places)):
                merged[places[at]] = operands[unread + at]
            lists[number] = tuple(merged)
    return lists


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


def dropped_axes(
    full: Sequence[T], reduced: Sequence[T], sizes: Sequence[OpFoldResult]
) -> list[int]:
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
    shape: Sequence[int],
    offsets: Sequence[OpFoldResult],
    sizes: Sequence[OpFoldResult],
    strides: Sequence[OpFoldResult],
) -> str | None:
    """Why the box is known to leave `shape`, if it is."""
    for axis, extent in enumerate(shape):
        offset, size, stride = offsets[axis], sizes[axis], strides[axis]
        if extent == DYNAMIC or not isinstance(offset, int):
            continue
        if offset >= extent:
            return f"offset {axis} is out-of-bounds: {offset} >= {extent}"
        if isinstance(size, int) and isinstance(stride, int):
            last = offset + (size - 1) * stride
            if last >= extent:
                return f"slice along dimension {axis} runs out-of-bounds: {last} >= {extent}"
    return None
