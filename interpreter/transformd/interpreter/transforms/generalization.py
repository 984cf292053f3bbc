"""Spells a named linalg op as a `linalg.generic`, and reorders the loops of one."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.transforms.reordering import require_permutable
from transformd.ir.core import AffineMap
from transformd.ir.core.affine_expr import Dim
from transformd.ir.dialects import affine, linalg
from transformd.ir.rewrite import Point, Rewriter


def generalize(rewriter: Rewriter, op: linalg.Structured) -> linalg.Generic:
    """Replaces `op` by a generic with its maps and body. A generic is returned as it is."""
    if isinstance(op, linalg.Generic):
        return op
    body = rewriter.take_region(op.regions[0])
    generic = linalg.Generic.of(op.inputs, op.inits, op.maps, op.iterators, body, op.location)
    with rewriter.at(Point.before(op), op.location):
        rewriter.insert(generic)
    rewriter.replace(op, generic.results)
    return generic


def interchange(rewriter: Rewriter, op: linalg.Generic, order: Sequence[int]) -> None:
    """In place, makes loop `order[n]` the n-th. `order` is a permutation of all the loops."""
    require_permutable(rewriter, op, order)
    rank = len(order)
    moved = [Dim(order.index(loop)) for loop in range(rank)]
    rewriter.update(
        op,
        indexing_maps=[map.substitute(moved, (), rank, map.num_symbols) for map in op.maps],
        iterator_types=[op.iterators[loop] for loop in order],
    )
    for index in op.payload:
        if isinstance(index, linalg.Index):
            with rewriter.at(Point.before(index), index.location):
                point = [rewriter.create(linalg.Index, dim=loop).result for loop in range(rank)]
                pick = AffineMap(rank, 0, (moved[index.dim],))
                rewriter.replace_with(index, affine.Apply, map=pick, inputs=point)
