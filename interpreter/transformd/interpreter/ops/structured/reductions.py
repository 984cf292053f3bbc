"""Turning a reduction into partial results that are merged at the end."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import (
    EachOp,
    Entity,
    OpHandle,
    Step,
    StrictTracking,
    Tiles,
    consumes,
    produces,
    produces_many,
)
from transformd.interpreter.ops.structured.tiling_support import avoid_idle_threads
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.reordering import require_independent
from transformd.interpreter.transforms.tiling import (
    ForallOfTiles,
    ForNest,
    Loops,
    StructuredTiling,
    Threads,
)
from transformd.ir.core import Operation
from transformd.ir.define import attribute, flag, optional_attribute
from transformd.ir.define.kinds import I64Array, Int64, Int64List
from transformd.ir.dialects import linalg
from transformd.ir.dialects.device_mapping import DeviceMapping


class _TileReduction(EachOp, traits=(StrictTracking,)):
    target = consumes(OpHandle)
    reduction_dims = attribute(Int64List, default=())
    fill_op = produces_many(OpHandle)
    split_op = produces(OpHandle)
    combining_op = produces(OpHandle)
    loop_op = produces(OpHandle)
    failure = ""
    loop_name = ""

    def loops(self, step: Step) -> Loops:
        raise NotImplementedError

    def result_names(self) -> Sequence[str | None]:
        fills = ["fill_op", *[None] * len(self.fill_op)][: len(self.fill_op)]
        return *fills, "split_op", "combining_op", self.loop_name

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        from transformd.interpreter.transforms.tiling.partial_reduction import tile_reduction

        if not isinstance(target, linalg.Structured):
            raise step.fail(
                "Operation should implement PartialReductionOpInterface",
                f"'{target.name}' is not a linalg op with a reduction loop",
            ).note("target op", target.location)
        loops = self.loops(step)
        if any(target.iterators[n] == linalg.PARALLEL for n in loops.cut(len(target.iterators))):
            step.emit(
                target.error(
                    "tiling parallel dimensions is not supported with partial reduction tiling "
                    "strategies"
                ).diagnostic
            )
            raise step.fail(self.failure, "give each parallel loop size 0, and tile it separately")
        count = len(target.results)
        wanted = {count, 2 * count - 1} if count else {len(self.fill_op)}
        if len(self.fill_op) not in wanted:
            raise step.abort(
                f"application of {self.name} expected to produce {len(self.results)} results "
                f"(actually produced {2 * count + 2}).",
                "the results are a fill for each result of the target, the tile, a merge for "
                "each result, and the loop",
            )
        require_independent(step.rewriter, target, "in any order")
        avoid_idle_threads(step, StructuredTiling(target), loops)
        try:
            made = tile_reduction(step.rewriter, target, loops, self.reduction_dims)
        except CannotApply as reason:
            raise step.fail(self.failure, str(reason)).note("target op", target.location) from None
        merges = made.merges[: len(self.results) - count - 2]
        return [*made.fills, made.tile, *merges, made.loop]


class TileReductionUsingFor(
    _TileReduction, name="transform.structured.tile_reduction_using_for", traits=(Tiles,)
):
    """Tiles reduction loops with scf.for, keeping a partial result for each lane of a tile."""

    tile_sizes = attribute(Int64List, default=())
    failure = "failed to tile using partial reduction"
    loop_name = "for_op"
    syntax = """
        target ['reduction_dims' '=' ^reduction_dims] 'by' 'tile_sizes' '=' tile_sizes attributes
        ':' functional(operands, results)
    """

    def loops(self, step: Step) -> Loops:
        return ForNest(self.tile_sizes)


class TileReductionUsingForall(
    _TileReduction, name="transform.structured.tile_reduction_using_forall", traits=(Tiles,)
):
    """Tiles reduction loops with one scf.forall, keeping a partial result for each thread."""

    num_threads = attribute(I64Array, default=())
    tile_sizes = attribute(I64Array, default=())
    mapping = optional_attribute(DeviceMapping)
    failure = "could not tile reduction"
    loop_name = "forall_op"
    syntax = """
        target ['reduction_dims' '=' ^reduction_dims] 'by' ['num_threads' '=' ^num_threads]
        ['tile_sizes' '=' ^tile_sizes] ['mapping' '=' ^mapping] attributes
        ':' functional(operands, results)
    """

    def loops(self, step: Step) -> Loops:
        if not self.num_threads:
            return ForallOfTiles(self.tile_sizes, (), self.mapping)
        if self.tile_sizes:
            step.hint("unused-tile-sizes", "`tile_sizes` has no effect beside `num_threads`")
        return Threads(self.num_threads, (), self.mapping)


class SplitReduction(EachOp, name="transform.structured.split_reduction", traits=(StrictTracking,)):
    """Splits a reduction into a more parallel op and a second, small reduction."""

    target = consumes(OpHandle)
    split_factor = attribute(Int64, default=0)
    insert_split_dimension = attribute(Int64, default=0)
    inner_parallel = flag()
    use_scaling_algorithm = flag()
    use_alloc = flag()
    init_or_alloc_op = produces(OpHandle)
    fill_op = produces(OpHandle)
    split_linalg_op = produces(OpHandle)
    combining_linalg_op = produces(OpHandle)
    accepts = linalg.Structured
    syntax = "target attributes ':' functional(operands, results)"

    def result_names(self) -> Sequence[str]:
        return "init_or_alloc_op", "fill_op", "split_linalg_op", "combining_linalg_op"

    def apply_to(self, step: Step, target: linalg.Structured) -> Sequence[Entity]:
        require_independent(step.rewriter, target, "in any order")
        from transformd.interpreter.transforms.tiling.split_reduction import ReductionSplitter

        axis = self.insert_split_dimension
        splitter = ReductionSplitter(
            step.rewriter, target, self.split_factor, axis, allocate=self.use_alloc
        )
        if self.use_scaling_algorithm:
            return splitter.by_scaling()
        return splitter.by_reshaping(inner_parallel=self.inner_parallel)
