"""Lowers `vector.shape_cast` to moves of the largest pieces that both shapes keep whole."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from transformd.interpreter.build.vectors import poison
from transformd.interpreter.transforms.vector_patterns.emit import (
    extract,
    insert,
    insert_strided,
    positions,
    strided_slice,
)
from transformd.ir.core import Value
from transformd.ir.dialects import vector
from transformd.ir.dialects.vector import Extent, vector_of
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()


def _differing_ranks(source: Sequence[int], result: Sequence[int]) -> tuple[int, int]:
    """How many axes of each shape lie in front of the trailing ones that they share."""
    before, after = len(source), len(result)
    while before and after and source[before - 1] == result[after - 1]:
        before, after = before - 1, after - 1
    return before, after


def _move_whole_parts(rewriter: Rewriter, op: vector.ShapeCast, before: int, after: int) -> Value:
    source, result = op.source.type.shape[:before], op.result.type.shape[:after]
    moved = poison(rewriter, op.result.type)
    for old, new in zip(positions(rewriter, source), positions(rewriter, result), strict=True):
        part = extract(rewriter, op.source, *old) if old else op.source
        moved = insert(rewriter, part, moved, *new) if new else part
    return moved


def _move_pieces(
    rewriter: Rewriter, op: vector.ShapeCast, axis: int, new_axis: int, piece: int
) -> Value:
    """Cuts `axis` of the source into runs of `piece`, and joins them along `new_axis`."""
    source, result = op.source.type, op.result.type
    rest = source.shape[axis + 1 :]
    origin = [0] * len(rest)
    rewriter.budget.reserve_ops(math.prod(source.shape[: axis + 1]) // piece, op.location)

    def pieces() -> Iterator[Value]:
        for at in positions(rewriter, source.shape[:axis]):
            row = extract(rewriter, op.source, *at) if at else op.source
            for start in range(0, source.shape[axis], piece):
                if piece == source.shape[axis]:
                    yield row
                elif source.is_scalable:
                    type = vector_of([Extent(piece, True)], source.element)
                    yield rewriter.create(
                        vector.ScalableExtract, source=row, pos=start, result=type
                    ).result
                else:
                    yield strided_slice(rewriter, row, [start, *origin], [piece, *rest])

    moved, supply = poison(rewriter, result), pieces()
    blank = None if result.is_scalable else poison(rewriter, vector.Extract.part(result, new_axis))
    for at in positions(rewriter, result.shape[:new_axis]):
        row = blank
        for start in range(0, result.shape[new_axis], piece):
            part = next(supply)
            if piece == result.shape[new_axis]:
                row = part
            elif row and not result.is_scalable:
                row = insert_strided(rewriter, part, row, [start, *origin])
            else:
                row = row or (extract(rewriter, moved, *at) if at else moved)
                row = rewriter.create(vector.ScalableInsert, value=part, dest=row, pos=start).result
        assert row
        moved = insert(rewriter, row, moved, *at) if at else row
    return moved


@RULES.on(vector.ShapeCast)
def cast_of_fixed_shape(op: vector.ShapeCast, rewriter: Rewriter) -> bool:
    """shape_cast(x) -> an extract and an insert for each piece"""
    if op.source.type.is_scalable:
        return False
    source, result = op.source.type.shape, op.result.type.shape
    before, after = _differing_ranks(source, result)
    piece = math.gcd(source[before - 1], result[after - 1]) if before and after else 1
    if not source:
        moved = insert(
            rewriter, extract(rewriter, op.source), poison(rewriter, op.result.type), *[0] * after
        )
    elif not result:
        moved = insert(
            rewriter, extract(rewriter, op.source, *[0] * before), poison(rewriter, op.result.type)
        )
    elif piece == 1:
        moved = _move_whole_parts(rewriter, op, before, after)
    else:
        moved = _move_pieces(rewriter, op, before - 1, after - 1, piece)
    rewriter.replace(op, [moved])
    return True


@RULES.on(vector.ShapeCast)
def cast_of_scalable_rows(op: vector.ShapeCast, rewriter: Rewriter) -> bool:
    """shape_cast(x) -> scalable extracts and inserts, where only the last axes are scalable"""
    source, result = op.source.type, op.result.type
    if not all(t.is_scalable and not any(t.scalable[:-1]) for t in (source, result)):
        return False
    piece = math.gcd(source.shape[-1], result.shape[-1])
    rewriter.replace(op, [_move_pieces(rewriter, op, source.rank - 1, result.rank - 1, piece)])
    return True
