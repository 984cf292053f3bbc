"""States what a tile needs where it may be empty, as an idle thread's is.

Its slices may then lie outside their sources, which is harmless only while nothing reads them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from transformd.interpreter.analysis.formulas import TRUE, Formula, all_of, any_of, less
from transformd.interpreter.analysis.linear_forms import Form, unknown
from transformd.interpreter.analysis.subsets import spans_of
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.build.shapes import shaped_type
from transformd.interpreter.legality.extents import Bounded
from transformd.interpreter.legality.judge import require
from transformd.interpreter.models.bounds.linalg import loop_extents
from transformd.interpreter.transforms.tiling.interface import Tiling
from transformd.ir.core import DYNAMIC, Operation, Value
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import linalg, memref, tensor
from transformd.ir.interfaces.subset import Subset
from transformd.ir.rewrite import Rewriter


def _extent(reader: BoundsReader, tiling: Tiling[Any], loop: int) -> Form:
    op: Operation = tiling.op
    if isinstance(op, linalg.Structured):
        return loop_extents(reader, op)[loop]
    known = tiling.extents()[loop]
    return unknown([Form(0)], is_exact=False) if known == DYNAMIC else Form(known)


def require_busy_threads(
    rewriter: Rewriter, tiling: Tiling[Any], loop: int, count: OpFoldResult
) -> None:
    def statement(reader: BoundsReader) -> tuple[Formula, Sequence[Form]]:
        extent, threads = _extent(reader, tiling, loop), reader.form(count)
        share = reader.combine("ceildiv", extent, threads)
        return less(reader.combine("*", share, threads - 1), extent), [extent]

    claim = f"every thread along loop {loop} gets some of its iterations"
    require(rewriter, Bounded(tiling.op, claim, statement, "{} iterations leave a thread idle"))


def require_two_parts(
    rewriter: Rewriter, tiling: Tiling[Any], loop: int, point: OpFoldResult
) -> None:
    def statement(reader: BoundsReader) -> tuple[Formula, Sequence[Form]]:
        extent, first = _extent(reader, tiling, loop), reader.form(point)
        return all_of([less(0, first), less(first, extent)]), [extent, first]

    failure = "the loop has {} iterations, and is split after {}"
    require(rewriter, Bounded(tiling.op, "neither part of the split is empty", statement, failure))


class _ReadsInside(Bounded):
    kind = "out_of_bounds"
    way_out = "tile by sizes and not by a number of threads, or give the function's `shapes`"

    def given(self, reader: BoundsReader) -> Formula:
        return TRUE


def require_readable(rewriter: Rewriter, part: Value, producer: Tiling[Any] | None = None) -> None:
    """For a slice that may now be copied, or is to be computed by a tile of its `producer`."""
    chain = [*_slices_behind(part)]
    if not chain or shaped_type(part).is_static:
        return
    axes = range(shaped_type(part).rank)
    moved = [n for n in axes if any(constant_int(each.offsets[n]) != 0 for each in chain)]
    windows = [
        (user, loop)
        for piece in _slices_ahead(part)
        for user in piece.users
        if isinstance(user, linalg.Structured)
        for value, map in zip(user.operands, user.maps, strict=True)
        for axis in (moved if value is piece else ())
        for loop in map.results[axis].dims
        if map.positions[axis] is None
    ]
    is_fussy = producer and not all(map(producer.idles_when_empty, range(len(producer.extents()))))
    if not (windows or is_fussy):
        return

    def statement(reader: BoundsReader) -> tuple[Formula, Sequence[Form]]:
        sizes = [loop_extents(reader, user)[loop] for user, loop in windows]
        sizes += [reader.sizes(part)[axis] for axis in moved if is_fussy]
        if (has_work := all_of(less(0, each) for each in sizes)) == TRUE:
            return TRUE, ()
        return any_of([has_work, all_of(_is_inside(reader, each) for each in chain)]), ()

    claim = "no tile that has nothing to do reads outside a slice's source"
    require(rewriter, _ReadsInside(chain[0], claim, statement, "an idle tile reads out of bounds"))


def _slices_behind(value: Value) -> Iterator[tensor.ExtractSlice | memref.SubView]:
    while isinstance(op := value.op, tensor.ExtractSlice | memref.SubView) and not op.dropped_dims:
        yield op
        value = op.source


def _slices_ahead(value: Value) -> list[Value]:
    """It, and the slices of it that later tilings took."""
    found = [value]
    for each in found:
        parts = (op for op in each.users if isinstance(op, tensor.ExtractSlice | memref.SubView))
        found += [op.result for op in parts if not op.dropped_dims]
    return found


def _is_inside(reader: BoundsReader, part: tensor.ExtractSlice | memref.SubView) -> Formula:
    spans = spans_of(reader, Subset(part.offsets, part.sizes, part.strides))
    rows = zip(spans, reader.sizes(part.source), strict=True)
    return all_of(all_of([less(0, span.size), less(span.last, size)]) for span, size in rows)
