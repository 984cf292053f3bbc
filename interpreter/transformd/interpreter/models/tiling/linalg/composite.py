"""Tiles the linalg ops that stand for several steps: softmax and the Winograd transforms."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.indices import composed_apply, index_constant
from transformd.interpreter.build.shapes import shaped_type, sizes_of, slice_of
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling.interface import Box, Steps, Tile, Tiling
from transformd.ir.core import DYNAMIC, MemRefType, Value
from transformd.ir.core.affine_expr import Dim
from transformd.ir.define import OpFoldResult
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import linalg, memref, tensor
from transformd.ir.rewrite import Rewriter


@model_for(linalg.Softmax)
class SoftmaxTiling(Tiling[linalg.Softmax]):
    def extents(self) -> Sequence[int]:
        return shaped_type(self.op.input).shape

    def iterators(self) -> Sequence[str]:
        kinds = list(super().iterators())
        kinds[self.op.dimension] = linalg.REDUCTION
        return kinds

    def check_in_sequence(self, steps: Steps) -> None:
        if steps[axis := self.op.dimension] != 0:
            raise CannotApply(
                f"it normalises along dimension {axis}, so each tile of that would sum to 1 by "
                "itself: give it size 0, or apply `structured.decompose_interface` first"
            )

    def allows_empty_tile(self, loop: int) -> bool:
        return True

    def origin(self, rewriter: Rewriter) -> OpFoldResult:
        zero = index_constant(rewriter, 0)
        index_constant(rewriter, 1)  # Dead, as in mlir-opt's output.
        return zero

    def domain(self, rewriter: Rewriter) -> list[OpFoldResult]:
        source = self.op.input
        kind = memref.Dim if isinstance(source.type, MemRefType) else tensor.Dim
        return [
            rewriter.create(kind, source=source, index=index_constant(rewriter, axis)).results[0]
            if extent == DYNAMIC
            else extent
            for axis, extent in enumerate(self.extents())
        ]

    def tile(self, rewriter: Rewriter, box: Box, into: Sequence[Value]) -> Tile:
        slices = [
            slice_of(rewriter, whole, *box) for whole in (self.op.input, *(into or self.op.inits))
        ]
        return self.on_slices(rewriter, slices, slices)


class _WinogradTiling(Tiling[linalg.Winograd]):
    """The loops are the axes of one operand. Those within a Winograd tile are never cut."""

    looped_operand: int

    def extents(self) -> Sequence[int]:
        return shaped_type(self.op.operands[self.looped_operand]).shape

    def domain(self, rewriter: Rewriter) -> list[OpFoldResult]:
        return sizes_of(rewriter, self.op.operands[self.looped_operand])

    def input_box(self, rewriter: Rewriter, box: Box) -> Box:
        raise NotImplementedError

    def tile(self, rewriter: Rewriter, box: Box, into: Sequence[Value]) -> Tile:
        source = slice_of(rewriter, self.op.operands[0], *self.input_box(rewriter, box))
        slices = [source, slice_of(rewriter, into[0], *self.result_box(rewriter, 0, box))]
        return self.on_slices(rewriter, slices, slices)

    def _whole_tiles(self, box: Box) -> Box:
        """Of the six axes of the Winograd domain."""
        return Box([0, 0, *box.offsets[2:]], [*self.extents()[:2], *box.sizes[2:]])

    def _image(self, rewriter: Rewriter, box: Box, halo: int) -> Box:
        """The part of an `nhwc` image under the tiles of a box."""
        m, _ = self.op.m_and_r
        is_tiled = [extent != 1 for extent in self.extents()[:2]]
        offsets = [
            composed_apply(rewriter, Dim(0) * (m if tiled else 1), [offset])
            for offset, tiled in zip(box.offsets[2:4], is_tiled, strict=True)
        ]
        spans = [composed_apply(rewriter, Dim(0) * m + halo, [count]) for count in box.sizes[2:4]]
        sizes = [spans[axis] if is_tiled[axis] else box.sizes[2 + axis] for axis in range(2)]
        return Box([box.offsets[4], *offsets, box.offsets[5]], [box.sizes[4], *sizes, box.sizes[5]])


@model_for(linalg.WinogradFilterTransform)
class WinogradFilterTiling(_WinogradTiling):
    looped_operand = 0

    def input_box(self, rewriter: Rewriter, box: Box) -> Box:
        offsets, sizes = box
        return Box([offsets[0], 0, 0, offsets[3]], [sizes[0], *self.extents()[1:3], sizes[3]])

    def result_box(self, rewriter: Rewriter, number: int, box: Box) -> Box:
        offsets, sizes = box
        tile = shaped_type(self.op.results[0]).shape[:2]
        return Box([0, 0, offsets[3], offsets[0]], [*tile, sizes[3], sizes[0]])


@model_for(linalg.WinogradInputTransform)
class WinogradInputTiling(_WinogradTiling):
    looped_operand = 1

    def input_box(self, rewriter: Rewriter, box: Box) -> Box:
        return self._image(rewriter, box, halo=self.op.m_and_r[1] - 1)

    def result_box(self, rewriter: Rewriter, number: int, box: Box) -> Box:
        return self._whole_tiles(box)


@model_for(linalg.WinogradOutputTransform)
class WinogradOutputTiling(_WinogradTiling):
    looped_operand = 0

    def input_box(self, rewriter: Rewriter, box: Box) -> Box:
        return self._whole_tiles(box)

    def result_box(self, rewriter: Rewriter, number: int, box: Box) -> Box:
        return self._image(rewriter, box, halo=0)

    def check(self, steps: Steps) -> None:
        if steps[0] != 0 or steps[1] != 0:
            raise CannotApply(
                "its first two loops lie within one Winograd tile, which would be added to the "
                "output once for each piece: give them size 0"
            )

    def reads_destination(self, number: int) -> bool:
        return True
