"""States what a tile needs where it may be empty, as an idle thread's is.

Its slices may then lie outside their sources, which is harmless only while nothing reads them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from transformd.interpreter.analysis.formulas import TRUE, Formula, all_of, any_of, at_most, less
from transformd.interpreter.analysis.linear_forms import Form, unknown
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.extents import Bounded
from transformd.interpreter.legality.judge import require
from transformd.interpreter.legality.questions import precondition
from transformd.interpreter.models.bounds.linalg import loop_extents
from transformd.interpreter.transforms.tiling.interface import Tiling
from transformd.ir.core import DYNAMIC, Operation
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import linalg, tensor
from transformd.ir.rewrite import Rewriter


def _extent(reader: BoundsReader, tiling: Tiling[Any], loop: int) -> Form:
    op: Operation = tiling.op
    if isinstance(op, linalg.Structured):
        return loop_extents(reader, op)[loop]
    if tiling.extents()[loop] != DYNAMIC:
        return Form(tiling.extents()[loop])
    if isinstance(op, linalg.Relayout):
        return reader.sizes(op.dest)[loop]
    return unknown([Form(0)], is_exact=False)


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


class _AboutStraySlice(Bounded):
    def given(self, reader: BoundsReader) -> Formula:
        return TRUE


def require_computable(rewriter: Rewriter, tiling: Tiling[Any], part: tensor.ExtractSlice) -> None:
    """For a slice that a tile of its producer is about to compute."""
    moved = [axis for axis, at in enumerate(part.offsets) if constant_int(at) != 0]
    windows = [
        (user, loop)
        for user in part.result.users
        if isinstance(user, linalg.Structured) and not part.dropped_dims
        for value, map in zip(user.operands, user.maps, strict=True)
        for axis in (moved if value is part.result else ())
        for loop in map.results[axis].dims
        if map.positions[axis] is None
    ]
    is_fussy = not all(map(tiling.idles_when_empty, range(len(tiling.extents()))))
    if not (windows or is_fussy):
        return

    def statement(reader: BoundsReader) -> tuple[Formula, Sequence[Form]]:
        sizes = [loop_extents(reader, user)[loop] for user, loop in windows]
        sizes += [reader.form(part.sizes[axis]) for axis in moved if is_fussy]
        has_work = all_of(less(0, each) for each in sizes)
        return has_work if has_work == TRUE else any_of([has_work, _is_inside(reader, part)]), ()

    claim = "no tile with nothing to do computes a slice outside the fused producer's result"
    require(
        rewriter, _AboutStraySlice(part, claim, statement, "an idle tile computes such a slice")
    )


def _is_inside(reader: BoundsReader, part: tensor.ExtractSlice) -> Formula:
    rows = zip(reader.forms(part.offsets), reader.sizes(part.source), strict=True)
    return all_of([precondition(reader, part), *(at_most(at + 1, size) for at, size in rows)])
