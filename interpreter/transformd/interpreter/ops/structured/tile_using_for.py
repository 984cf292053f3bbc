"""Tiling with sequential loops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from transformd.interpreter.engine import (
    EachOp,
    Entity,
    OpHandle,
    ParamOrHandle,
    Step,
    StrictTracking,
    Tiles,
    TransformOp,
    consumes,
    produces,
    produces_many,
    reads_mixed,
)
from transformd.interpreter.ops.structured.tiling_support import (
    refusals,
    require_legal_tiling,
    untileable,
)
from transformd.interpreter.transforms.tiling import (
    ForNest,
    Nest,
    StructuredTiling,
    Tiling,
    tiling_of,
)
from transformd.interpreter.transforms.tiling.replay import Replayer
from transformd.ir.core import Operation
from transformd.ir.define import OpFoldResult, attribute
from transformd.ir.define.kinds import BoolArray, I64Array
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Rewriter


class TileUsingFor(
    TransformOp, name="transform.structured.tile_using_for", traits=(StrictTracking, Tiles)
):
    """Tiles each target with a nest of scf.for loops, one for each size that is not 0."""

    target = consumes(OpHandle)
    sizes = reads_mixed(ParamOrHandle, "static_sizes", scalable="scalable_sizes")
    scalable_sizes: tuple[int, ...]
    interchange = attribute(I64Array, default=(), stored=False)
    tiled = produces(OpHandle)
    loops = produces_many(OpHandle)
    syntax = """
        target 'tile_sizes' sizes ['interchange' '=' interchange] attributes
        ':' functional(operands, results)
    """

    def result_names(self) -> Sequence[str]:
        return ("tiled_linalg_op", "loops")[: len(self.results)]

    def verify(self) -> None:
        scalable = self.attributes.get("scalable_sizes")
        flags = len(BoolArray.decode(scalable)) if scalable else 0
        if flags != len(self.sizes):
            raise self.error(
                f"expected same number of sizes ({len(self.sizes)}) and scalable sizes ({flags})"
            )
        wanted = sum(size != 0 for size in self.sizes)
        if wanted != len(self.loops):
            raise self.error(
                f"expected number of loops to tile ({wanted}) to match number of `loops` results "
                f"({len(self.loops)})",
                "the results are the tiled op, and then a loop for each size that is not 0",
            )

    def apply(self, step: Step) -> None:
        targets = step.ops(self.target)
        step.require_innermost_first(targets)
        rows = step.one_per_target(self.sizes, targets)
        marked = zip(self.scalable_sizes, self.sizes, strict=False)
        scalable, replayer = [flag and isinstance(size, int) for flag, size in marked], Replayer()
        nests = [
            _tile(
                step, _tiling_for(step, op, row), ForNest(row, self.interchange, scalable), replayer
            )
            for op, row in zip(targets, rows, strict=True)
        ]
        for row, nest in zip(rows, nests, strict=True):
            if len(nest.loops) < len(self.loops):
                self._hint_on_zero(step, row, len(nest.loops))
        step.bind(self.tiled, [nest.tile.op for nest in nests])
        step.bind_columns(self.loops, [nest.loops for nest in nests])

    def _hint_on_zero(self, step: Step, sizes: Sequence[OpFoldResult], count: int) -> None:
        """A 0 in last place is harmless, as long as the handle that it empties is unused."""
        order = [*self.interchange, *range(len(self.interchange), len(sizes))]
        cut = [at for at in order if at < len(sizes) and self.sizes[at] != 0]
        first = next((at for at in cut if constant_int(sizes[at]) == 0), None)
        if first is None:
            return
        is_shifted = cut.index(first) < count
        if is_shifted or not count or any(handle.uses for handle in self.loops[count:]):
            effect = "the later loops moved up one result" if is_shifted else "its handle is empty"
            step.hint(
                "zero-tile-size",
                f"tile size #{first} turned out to be 0, so it made no loop and {effect}",
                f"only {count} of the {len(self.loops)} loop results got a loop: write a literal "
                "0 and drop its result, or give a size that is not 0",
            )


def _tiling_for(step: Step, op: Operation, sizes: Sequence[OpFoldResult]) -> Tiling[Any]:
    tiling = tiling_of(op)
    if tiling is None:
        raise step.fail(
            "only ops implementing TilingInterface are supported",
            untileable(op),
        ).note("target op", op.location)
    if len(sizes) > (rank := len(tiling.iterators())):
        raise step.fail(
            f"too many tiles provided, expected at most {rank} found {len(sizes)}"
        ).note("target op", op.location)
    return tiling


class Scalarize(EachOp, name="transform.structured.scalarize", traits=(StrictTracking, Tiles)):
    """Tiles by 1 each loop whose extent is dynamic, so that what is left has static shapes."""

    target = consumes(OpHandle)
    result = produces(OpHandle)
    accepts = linalg.Structured
    syntax = "target attributes ':' semi_functional(target, result)"

    def apply_to(self, step: Step, target: linalg.Structured) -> Sequence[Entity]:
        tiling = _Measured(step.rewriter, target)
        sizes = [int(constant_int(extent) is None) for extent in tiling.measured]
        return [_tile(step, tiling, ForNest(sizes), Replayer()).tile.op]


class _Measured(StructuredTiling):
    """For sizes that depend on the domain, which is therefore built before the tiling starts."""

    def __init__(self, rewriter: Rewriter, op: linalg.Structured) -> None:
        super().__init__(op)
        self.measured = super().domain(rewriter)

    def domain(self, rewriter: Rewriter) -> list[OpFoldResult]:
        super().domain(rewriter)  # Dead, as in mlir-opt's output.
        return self.measured


def _tile(step: Step, tiling: Tiling[Any], loops: ForNest, replayer: Replayer) -> Nest:
    with refusals(step, tiling.op):
        require_legal_tiling(step, tiling, loops)
        nest = replayer.tile(step.rewriter, tiling, loops)
    step.rewriter.replace(tiling.op, nest.results)
    return nest
