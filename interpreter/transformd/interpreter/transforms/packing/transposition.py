"""Changes the order of axes in one packed operand of a structured op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from transformd.interpreter.build.casts import cast_if_needed
from transformd.interpreter.build.layouts import permuted
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.packing.layouts import Layout
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Point, Rewriter


class Transposed(NamedTuple):
    op: linalg.Generic
    pack: linalg.Pack
    unpacks: dict[linalg.UnPack, linalg.UnPack]
    """What became of each unpack that had to follow."""


def transpose_packing(
    rewriter: Rewriter,
    pack: linalg.Pack,
    op: linalg.Structured,
    outer: Sequence[int],
    inner: Sequence[int],
) -> Transposed:
    """Permutes the outer axes and the tiles of `pack`, whose one use is in `op`."""
    old, number = Layout.of(pack), op.operands.index(pack.result)
    order = [*(outer or range(old.rank)), *(old.rank + n for n in inner or range(len(old.axes)))]
    unpacks = _unpacks_of(op, number, old.rank)
    with rewriter.at(Point.before(pack), pack.location):
        layout = _reordered(pack, order)
        shape = permuted(pack.dest.type.shape, order)
        dest = layout.destination(rewriter, pack.source)
        if number >= op.num_inputs:
            dest = cast_if_needed(rewriter, dest, pack.dest.type.with_shape(shape))
        new_pack = layout.pack(rewriter, pack.source, dest, pack.padding_value)
    operands, maps, count = list(op.operands), list(op.maps), op.num_inputs
    operands[number] = new_pack.result
    maps[number] = maps[number].with_results(permuted(maps[number].results, order))
    with rewriter.at(Point.before(op), op.location):
        body = rewriter.take_region(op.regions[0])
        new = linalg.Generic.of(operands[:count], operands[count:], maps, op.iterators, body)
        rewriter.insert(new)
    followed = {}
    for unpack in unpacks:
        with rewriter.at(Point.before(unpack), unpack.location):
            source = new.results[number - count]
            followed[unpack] = _reordered(unpack, order).unpack(rewriter, source, unpack.dest)
        rewriter.replace(unpack, followed[unpack].results)
    rewriter.replace(op, new.results)
    rewriter.replace(pack, new_pack.results)
    return Transposed(new, new_pack, followed)


def _reordered(op: linalg.Relayout, order: Sequence[int]) -> Layout:
    layout = Layout.of(op).with_packed_axes(order)
    assert layout
    return layout


def _unpacks_of(op: linalg.Structured, number: int, rank: int) -> list[linalg.UnPack]:
    """A result takes the layout of its init, so everything that reads it must change too."""
    if number < op.num_inputs:
        return []
    result, unpacks = op.results[number - op.num_inputs], []
    for user in result.users:
        if (
            not isinstance(user, linalg.UnPack)
            or user.dest is result
            or user.dest.type.rank != rank
        ):
            raise CannotApply(
                f"the result would change its layout under '{user.name}': only unpacks of the "
                "same tiles may use it"
            )
        unpacks.append(user)
    return unpacks
