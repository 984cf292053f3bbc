"""Tiles any linalg op that has indexing maps."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import cast

from transformd.interpreter.build.indices import affine_apply, as_value
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling.interface import Box, Steps, Tile, Tiling
from transformd.interpreter.transforms.tiling.loops import replace_other_uses
from transformd.interpreter.transforms.tiling.operand_boxes import (
    domain_of,
    last_indices,
    never_falls,
    operand_box,
    sliced_operands,
)
from transformd.ir.core import AffineMap, Operation, Value
from transformd.ir.core.affine_expr import AffineExpr, Binary, Constant, Dim
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Point, Rewriter


class StructuredTiling(Tiling[linalg.Structured]):
    def extents(self) -> Sequence[int]:
        return self.op.static_loop_ranges

    def iterators(self) -> Sequence[str]:
        return self.op.iterators

    def check(self, steps: Steps) -> None:
        super().check(steps)
        _check_boxes(self.op.maps, tuple(steps))

    def allows_empty_tile(self, loop: int) -> bool:
        indices = (index for map in self.op.maps for index in map.results)
        return all(isinstance(index, Dim) for index in indices if loop in index.dims)

    def idles_when_empty(self, loop: int) -> bool:
        indices = (index for map in self.op.maps[self.op.num_inputs :] for index in map.results)
        return all(isinstance(index, Dim) for index in indices if loop in index.dims)

    def domain(self, rewriter: Rewriter) -> list[OpFoldResult]:
        return domain_of(rewriter, self.op, self.op.operands)

    def tile(self, rewriter: Rewriter, box: Box, into: Sequence[Value]) -> Tile:
        operands = [*self.op.inputs, *(into or self.op.inits)]
        made = self.on_slices(rewriter, *self.slice_operands(rewriter, box, operands))
        if self.op.body.is_implied and self.op.has_index_semantics:
            from transformd.interpreter.transforms.generalization import generalize

            # A named op's body is not printed, so it cannot hold the tile's offsets.
            generic = generalize(rewriter, cast(linalg.Structured, made.op))
            made = Tile(generic, generic.results, made.slices)
        shift_indices(rewriter, made.op, box.offsets)
        return made

    def slice_operands(
        self, rewriter: Rewriter, box: Box, operands: Sequence[Value]
    ) -> tuple[list[Value], list[Value]]:
        """What a tile takes in place of the first operands, and which of those are slices."""
        return sliced_operands(rewriter, self.op, box, operands)

    def result_box(self, rewriter: Rewriter, number: int, box: Box) -> Box:
        position = self.op.num_inputs + number
        lasts = last_indices(rewriter, box)
        return operand_box(rewriter, self.op.operands[position], self.op.maps[position], box, lasts)

    def check_result(self, number: int, wanted: Box) -> None:
        map, extents = self.result_map(number), self.extents()
        if not map.is_projected_permutation:
            raise CannotApply(f"result #{number} is written through `{map.body}`, not to a box")
        from transformd.interpreter.analysis.accumulations import carrying_loops

        steps, carrying = [0] * len(extents), carrying_loops(self.op, number)
        from transformd.interpreter.analysis.sweeps import known_divisor

        for index, offset, size in zip(map.results, *wanted, strict=True):
            (loop,) = index.dims
            if (constant_int(offset), constant_int(size)) != (0, extents[loop]):
                steps[loop] = known_divisor(offset) or constant_int(size) or 1
                is_prefix = carrying[:1] == [loop] and constant_int(offset) == 0
                if loop in carrying and not is_prefix:
                    raise CannotApply(
                        f"result #{number} follows a running value along loop {loop}, so a slice "
                        "of that loop cannot be computed by itself"
                    )
        self.check(steps)

    def box_for_result(
        self, rewriter: Rewriter, number: int, wanted: Box, into: Sequence[Value]
    ) -> Box:
        map = self.result_map(number)
        offsets: list[OpFoldResult] = [0] * map.num_dims
        sizes = domain_of(rewriter, self.op, [*self.op.inputs, *into])
        for index, offset, size in zip(map.results, *wanted, strict=True):
            offsets[index.dims[0]], sizes[index.dims[0]] = offset, size
        return Box(offsets, sizes)

    def reads_destination(self, number: int) -> bool:
        is_written_once = self.result_map(number).is_permutation
        return not is_written_once or self.op.payload_uses(self.op.num_inputs + number)

    def result_map(self, number: int) -> AffineMap:
        return self.op.maps[self.op.num_inputs + number]


def index_ops(op: Operation) -> list[linalg.Index]:
    """The `linalg.index` ops that read the loops of `op`."""
    assert isinstance(op, linalg.Structured)
    inside = op.walk() if op.has_index_semantics else ()
    return [each for each in inside if isinstance(each, linalg.Index) and each.parent is op]


def shift_indices(rewriter: Rewriter, op: Operation, offsets: Sequence[OpFoldResult]) -> None:
    """Makes each `linalg.index` of a tile give the index in the whole domain."""
    for index in index_ops(op):
        with rewriter.at(Point.after(index), index.location):
            shifted = affine_apply(rewriter, Dim(0) + Dim(1), [index.result, offsets[index.dim]])
            replace_other_uses(rewriter, index.result, as_value(rewriter, shifted))


@lru_cache(maxsize=1024)
def _check_boxes(maps: tuple[AffineMap, ...], steps: Steps) -> None:
    for number, map in enumerate(maps):
        for index in map.results:
            is_cut = any(steps[loop] != 0 for loop in index.dims)
            if is_cut and not (never_falls(index) and _shifts_evenly(index, steps)):
                raise CannotApply(
                    f"operand #{number} is indexed by `{index}`, so a tile would not read a "
                    "box that starts at its own offset: give the loops in that expression "
                    "size 0, or for a division, a multiple of the divisor"
                )


def _shifts_evenly(index: AffineExpr, steps: Steps) -> bool:
    """Whether moving on by a tile moves every index of the tile by the same amount."""
    starts = [Dim(loop) * (1 if step is None else step) for loop, step in enumerate(steps)]
    zeros = [Constant(0)] * len(steps)
    return all(
        (part.lhs.substitute(starts) - part.lhs.substitute(zeros)).known_divisor % part.rhs.value
        == 0
        for part in index.walk()
        if isinstance(part, Binary)
        and part.operator.endswith("div")
        and isinstance(part.rhs, Constant)
    )
