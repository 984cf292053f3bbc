"""Splits a reduction loop in two, of which one becomes parallel, with no new loop op."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from transformd.interpreter.build.indices import composed_apply
from transformd.interpreter.build.shapes import empty_tensor, shaped_type, sizes_of
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling.combiners import (
    Combiner,
    copy_body,
    fill,
    require_tensors,
)
from transformd.interpreter.transforms.tiling.structured import index_ops
from transformd.ir.core import DYNAMIC, I1, AffineMap, Operation, RankedTensorType, Value
from transformd.ir.core.affine_expr import AffineExpr, Dim
from transformd.ir.define import OpFoldResult, split_mixed
from transformd.ir.dialects import bufferization, linalg, tensor
from transformd.ir.dialects.linalg import PARALLEL, REDUCTION
from transformd.ir.dialects.slicing import static_shape
from transformd.ir.rewrite import Point, Rewriter

T = TypeVar("T")


class SplitReduction(NamedTuple):
    storage: Operation
    fill: Operation
    partial: Operation
    merge: Operation


def _inserted(items: Sequence[T], at: int, item: T) -> list[T]:
    return [*items[:at], item, *items[at:]]


class ReductionSplitter:
    """The first reduction loop becomes `outer * inner_extent + inner`.

    The partial results get a new axis at `axis`. Either method replaces the op.
    """

    def __init__(
        self, rewriter: Rewriter, op: linalg.Structured, factor: int, axis: int, *, allocate: bool
    ) -> None:
        require_tensors(op)
        if factor <= 1:
            raise CannotApply(f"`split_factor` is {factor}, and must be at least 2")
        if REDUCTION not in op.iterators:
            raise CannotApply("it has no reduction loop")
        self.loop = op.iterators.index(REDUCTION)
        extent = op.static_loop_ranges[self.loop]
        if extent == DYNAMIC or extent % factor:
            raise CannotApply(
                f"`split_factor` {factor} does not divide the extent of reduction loop "
                f"{self.loop}, which is {'dynamic' if extent == DYNAMIC else extent}: pad it, or "
                "use `structured.tile_reduction_using_for`"
            )
        if any(self.loop in index.dims for m in op.maps[op.num_inputs :] for index in m.results):
            raise CannotApply(f"a result is indexed by loop {self.loop}, so nothing is reduced")
        rank = min(shaped_type(init).rank for init in op.inits)
        if not 0 <= axis <= rank:
            raise CannotApply(f"`insert_split_dimension` is {axis}, and must be from 0 to {rank}")
        self.combiners = [Combiner(op, number) for number in range(len(op.inits))]
        self.rewriter, self.op, self.axis, self.allocate = rewriter, op, axis, allocate
        self.factor, self.rest = factor, extent // factor

    def by_reshaping(self, *, inner_parallel: bool) -> SplitReduction:
        """Gives each input an axis for both loops. The parallel one runs `factor` times."""
        op, loop = self.op, self.loop
        if op.iterators.count(REDUCTION) != 1 or len(op.inits) != 1:
            raise CannotApply(
                "it must have one reduction loop and one result: try `use_scaling_algorithm`"
            )
        if any(loop in i.dims and i is not Dim(loop) for map in op.maps for i in map.results):
            raise CannotApply(
                f"loop {loop} is part of a compound index: try `use_scaling_algorithm`"
            )
        new = loop + 1 if inner_parallel else min(self.axis, len(op.iterators))
        moved: list[AffineExpr] = [Dim(n + (n >= new)) for n in range(len(op.iterators))]
        pair, extents = [Dim(new), moved[loop]], [self.factor, self.rest]
        if inner_parallel:
            pair, extents = pair[::-1], extents[::-1]
        inputs = [self._expanded(n, extents) for n in range(op.num_inputs)]
        maps = [
            [
                part
                for index in map.results
                for part in (pair if index is Dim(loop) else [index.substitute(moved)])
            ]
            for map in op.maps
        ]
        storage = self._storage(0, self.factor)
        moved[loop] = pair[0] * extents[1] + pair[1]
        return self._finish(inputs, [storage], maps, new, moved)

    def by_scaling(self) -> SplitReduction:
        """Leaves the inputs as they are. The loop that still reduces runs `factor` times."""
        op, loop = self.op, self.loop
        moved: list[AffineExpr] = [Dim(n + (n > loop)) for n in range(len(op.iterators))]
        moved[loop] = Dim(loop) * self.factor + Dim(loop + 1)
        storages = [self._storage(number, self.rest) for number in range(len(op.inits))]
        # No operand has the two new extents as axes, so one that is never read states them.
        shape = empty_tensor(self.rewriter, [self.rest, self.factor], I1)
        maps = [[index.substitute(moved) for index in map.results] for map in op.maps]
        maps.insert(op.num_inputs, [Dim(loop), Dim(loop + 1)])
        return self._finish([*op.inputs, shape], storages, maps, loop, moved)

    def _expanded(self, number: int, extents: Sequence[int]) -> Value:
        value, positions = self.op.operands[number], self.op.maps[number].positions
        if self.loop not in positions:
            return value
        sizes: list[OpFoldResult] = []
        groups = []
        for size, loop in zip(sizes_of(self.rewriter, value), positions, strict=True):
            start = len(sizes)
            sizes += extents if loop == self.loop else [size]
            groups.append(range(start, len(sizes)))
        source = value
        known = [
            self.factor * self.rest if loop == self.loop else size
            for size, loop in zip(shaped_type(value).shape, positions, strict=True)
        ]
        if (type := shaped_type(value).with_shape(known)) is not value.type:
            source = self.rewriter.create(tensor.Cast, source=value, result=type).result
        return self.rewriter.create(
            tensor.ExpandShape,
            src=source,
            reassociation=groups,
            output_shape=sizes,
            result=type.with_shape(static_shape(sizes)),
        ).result

    def _storage(self, number: int, count: int) -> linalg.Fill:
        rewriter, combiner = self.rewriter, self.combiners[number]
        shape, dynamic = split_mixed(
            _inserted(sizes_of(rewriter, self.op.inits[number]), self.axis, count)
        )
        kind = bufferization.AllocTensor if self.allocate else tensor.Empty
        type = RankedTensorType(shape, combiner.neutral.type)
        storage = rewriter.create(kind, dynamic_sizes=dynamic, result=type)
        return fill(rewriter, combiner.start(rewriter), storage.results[0])

    def _finish(
        self,
        inputs: Sequence[Value],
        fills: Sequence[linalg.Fill],
        indices: list[list[AffineExpr]],
        new: int,
        moved: Sequence[AffineExpr],
    ) -> SplitReduction:
        """`new` is the parallel loop, and `moved` gives each old loop in terms of the new ones."""
        rewriter, op = self.rewriter, self.op
        for written in indices[len(inputs) :]:
            written.insert(self.axis, Dim(new))
        body = copy_body(op)
        if len(inputs) > op.num_inputs:
            *old, added = *body.entry.arguments, body.entry.add_argument(I1)
            body.entry.set_arguments(_inserted(old, op.num_inputs, added))
        kinds = _inserted(op.iterators, new, PARALLEL)
        maps = [AffineMap(len(kinds), 0, tuple(each)) for each in indices]
        inits = [each.results[0] for each in fills]
        partial = rewriter.insert(linalg.Generic.of(inputs, inits, maps, kinds, body, op.location))
        for index in index_ops(partial):
            _recompute(rewriter, index, moved[index.dim])
        merges = [self._merge(number, value) for number, value in enumerate(partial.results)]
        rewriter.replace(op, [merge.results[0] for merge in merges])
        storage = fills[0].inits[0].op
        assert storage
        return SplitReduction(storage, fills[0], partial, merges[0])

    def _merge(self, number: int, partial: Value) -> Operation:
        rank = shaped_type(partial).rank
        kept = [axis for axis in range(rank) if axis != self.axis]
        return self.rewriter.insert(
            linalg.Generic.of(
                [partial],
                [self.op.inits[number]],
                [AffineMap.identity(rank), AffineMap.selecting(rank, kept)],
                _inserted([PARALLEL] * len(kept), self.axis, REDUCTION),
                self.combiners[number].body(),
            )
        )


def _recompute(rewriter: Rewriter, index: linalg.Index, formula: AffineExpr) -> None:
    if formula is Dim(index.dim):
        return
    with rewriter.at(Point.before(index), index.location):
        read = {
            n: rewriter.create(linalg.Index, dim=n, result=index.result.type) for n in formula.dims
        }
        operands: list[OpFoldResult] = [
            read[n].result if n in read else 0 for n in range(max(read) + 1)
        ]
        is_plain = isinstance(formula, Dim)
        rewriter.replace(
            index,
            read[max(read)].results if is_plain else [composed_apply(rewriter, formula, operands)],
        )
