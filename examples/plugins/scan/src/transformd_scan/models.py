"""The sizes of the ops' results, and how the ops tile and fuse."""

from collections.abc import Sequence

from transformd.ir.core import Value
from transformd.plugin import CannotApply, Rewriter, model_for
from transformd.plugin.models import Box, ResultShapes, Steps, Tile, Tiling, sizes_of, slice_of
from transformd_scan.ops import CumSum


@model_for(CumSum)
class CumSumShapes(ResultShapes):
    op: CumSum

    def reify(self, rewriter: Rewriter) -> list[list[int | Value]]:
        return [sizes_of(rewriter, self.op.input)]


@model_for(CumSum)
class CumSumTiling(Tiling[CumSum]):
    """There is a loop for each dimension, and a tile must hold all of the summed one."""

    def extents(self) -> Sequence[int]:
        return self.op.input.type.shape

    def domain(self, rewriter: Rewriter) -> list[int | Value]:
        return sizes_of(rewriter, self.op.input)

    def check(self, steps: Steps) -> None:
        if steps[self.op.dimension] != 0:
            raise CannotApply(f"it sums along dimension {self.op.dimension}: give that size 0")

    def tile(self, rewriter: Rewriter, box: Box, into: Sequence[Value]) -> Tile:
        slices = [slice_of(rewriter, whole, *box) for whole in (self.op.input, *into)]
        return self.on_slices(rewriter, slices, slices)

    def check_result(self, number: int, wanted: Box) -> None:
        """Fusion asks this: can a tile compute just that slice of the result?"""
        axis = self.op.dimension
        if wanted.offsets[axis] != 0:
            raise CannotApply(f"the slice must start at 0 along dimension {axis}")
