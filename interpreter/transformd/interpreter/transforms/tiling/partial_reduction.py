"""Tiles a reduction into independent partial results, which one more op then merges."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from transformd.interpreter.build.shapes import (
    dim,
    empty_tensor,
    legal_offsets,
    shaped_type,
    slice_of,
)
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling.combiners import (
    Combiner,
    copy_body,
    fill,
    require_tensors,
)
from transformd.interpreter.transforms.tiling.driver import tile
from transformd.interpreter.transforms.tiling.interface import Box, Steps, Tile
from transformd.interpreter.transforms.tiling.loops import ForallOfTiles, Loops
from transformd.interpreter.transforms.tiling.structured import StructuredTiling, shift_indices
from transformd.ir.core import AffineMap, Operation, Value
from transformd.ir.core.affine_expr import Dim
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import linalg, tensor
from transformd.ir.dialects.slicing import static_shape
from transformd.ir.rewrite import Rewriter


class TiledReduction(NamedTuple):
    fills: Sequence[Operation]
    tile: Operation
    merges: Sequence[Operation]
    loop: Operation


def tile_reduction(
    rewriter: Rewriter, op: linalg.Structured, loops: Loops, split: Sequence[int]
) -> TiledReduction:
    """Replaces `op`. `split` are the loops that get an axis of partial results; none means all."""
    kind = _ByTile if isinstance(loops, ForallOfTiles) else _ByLane
    tiling = kind(op, loops, split)
    nest = tile(rewriter, tiling, loops)
    merges = [tiling.merge(rewriter, number, value) for number, value in enumerate(nest.results)]
    rewriter.replace(op, [merge.results[0] for merge in merges])
    return TiledReduction(tiling.fills, nest.tile.op, merges, nest.loops[0])


class _PartialTiling(StructuredTiling):
    """Each destination has the axes of an init, and then one for each loop in `split`."""

    def __init__(self, op: linalg.Structured, loops: Loops, split: Sequence[int]) -> None:
        super().__init__(op)
        require_tensors(op)
        self.loops = loops
        self.cut = loops.cut(len(op.iterators))
        for loop in split:
            if not 0 <= loop < len(op.iterators) or op.iterators[loop] != linalg.REDUCTION:
                raise CannotApply(f"`reduction_dims` names {loop}, which is not a reduction loop")
        self.split = [loop for loop in dict.fromkeys(split or self.cut) if loop in self.cut]
        self.combiners = [Combiner(op, number) for number in range(len(op.inits))]
        self.fills: list[Operation] = []
        self.whole: list[OpFoldResult] = []

    def check(self, steps: Steps) -> None:
        super().check(steps)
        if not self.split:
            raise CannotApply("no reduction loop is tiled: give one a size that is not 0")
        for number in range(len(self.op.inits)):
            map = self.result_map(number)
            moving = map.with_results(index for index in map.results if index.dims)
            if not moving.is_projected_permutation or set(moving.positions) & set(self.cut):
                raise CannotApply(f"result #{number} is written through `{map.body}`")

    def domain(self, rewriter: Rewriter) -> list[OpFoldResult]:
        self.whole = super().domain(rewriter)
        return self.whole

    def destinations(self, rewriter: Rewriter) -> list[Value]:
        added = [self._partial_count(rewriter, loop) for loop in self.split]
        for number, combiner in enumerate(self.combiners):
            sizes = [*self._init_sizes(rewriter, number), *added]
            empty = empty_tensor(rewriter, sizes, combiner.neutral.type)
            self.fills.append(fill(rewriter, combiner.start(rewriter), empty))
        return [each.results[0] for each in self.fills]

    def _partial_count(self, rewriter: Rewriter, loop: int) -> OpFoldResult:
        raise NotImplementedError

    def _init_sizes(self, rewriter: Rewriter, number: int) -> list[OpFoldResult]:
        return [
            dim(rewriter, self.op.inits[number], axis) if loop is None else self.whole[loop]
            for axis, loop in enumerate(self.result_map(number).positions)
        ]

    def _box(self, rewriter: Rewriter, number: int, added: Box) -> Box:
        sizes = self._init_sizes(rewriter, number)
        return Box([*[0] * len(sizes), *added.offsets], [*sizes, *added.sizes])

    def merge(self, rewriter: Rewriter, number: int, partial: Value) -> Operation:
        init = self.op.inits[number]
        return rewriter.create(
            linalg.Reduce,
            inputs=[partial],
            outputs=[init],
            dimensions=range(shaped_type(init).rank, shaped_type(partial).rank),
            body=self.combiners[number].body(),
        )


class _ByLane(_PartialTiling):
    """Tiles run in turn, and each position within a tile has its own partial result."""

    def _partial_count(self, rewriter: Rewriter, loop: int) -> OpFoldResult:
        return self.loops.sizes[loop]

    def result_box(self, rewriter: Rewriter, number: int, box: Box) -> Box:
        sizes = [box.sizes[loop] for loop in self.split]
        return self._box(rewriter, number, Box([0] * len(sizes), sizes))

    def tile(self, rewriter: Rewriter, box: Box, into: Sequence[Value]) -> Tile:
        op = self.op
        inputs, slices = self.slice_operands(rewriter, box, op.inputs)
        inits = [
            slice_of(rewriter, each, *self.result_box(rewriter, n, box))
            for n, each in enumerate(into)
        ]
        maps = [*op.maps[: op.num_inputs], *map(self._widened, op.maps[op.num_inputs :])]
        kinds = [linalg.PARALLEL if n in self.split else k for n, k in enumerate(op.iterators)]
        made = rewriter.insert(
            linalg.Generic.of(inputs, inits, maps, kinds, copy_body(op), op.location)
        )
        shift_indices(rewriter, made, box.offsets)
        return Tile(made, made.results, [*slices, *inits])

    def _widened(self, map: AffineMap) -> AffineMap:
        return map.with_results([*map.results, *(Dim(loop) for loop in self.split)])


class _ByTile(_PartialTiling):
    """Tiles run at once, and each has its own partial result."""

    loops: ForallOfTiles

    def check(self, steps: Steps) -> None:
        super().check(steps)
        if shared := [loop for loop in self.cut if loop not in self.split and steps[loop] != 0]:
            raise CannotApply(
                f"loop {shared[0]} is tiled but not in `reduction_dims`, so its threads would "
                "race on one partial result"
            )

    def _partial_count(self, rewriter: Rewriter, loop: int) -> OpFoldResult:
        return self.loops.tile_count(rewriter, loop, self.whole[loop])

    def _slot(self, rewriter: Rewriter) -> Box:
        variables = dict(zip(self.cut, self.loops.ops[0].induction_variables, strict=True))
        numbers = [self.loops.tile_number(rewriter, loop, variables[loop]) for loop in self.split]
        return Box(numbers, [1] * len(numbers))

    def result_box(self, rewriter: Rewriter, number: int, box: Box) -> Box:
        return self._box(rewriter, number, self._slot(rewriter))

    def tile(self, rewriter: Rewriter, box: Box, into: Sequence[Value]) -> Tile:
        slot = self._slot(rewriter)
        inputs, slices = self.slice_operands(rewriter, box, self.op.inputs)
        inits = [
            _without_slot(rewriter, each, self._box(rewriter, n, slot), slot)
            for n, each in enumerate(into)
        ]
        made = self.on_slices(rewriter, [*inputs, *inits], [*slices, *inits])
        shift_indices(rewriter, made.op, box.offsets)
        return made


def _without_slot(rewriter: Rewriter, partial: Value, box: Box, slot: Box) -> Value:
    return rewriter.create(
        tensor.ExtractSlice,
        source=partial,
        offsets=legal_offsets(rewriter, partial, box.offsets),
        sizes=box.sizes,
        strides=[1] * len(box.sizes),
        result=shaped_type(partial).with_shape(static_shape(box.sizes[: -len(slot.sizes)])),
    ).result
