"""What an op must say about itself to be tiled or fused."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, NamedTuple

from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import IRMapping, MemRefType, Operation, Value
from transformd.ir.core.operation import OpT
from transformd.ir.define import OpFoldResult
from transformd.ir.define.interface import Interface
from transformd.ir.dialects.layouts import strided_layout
from transformd.ir.dialects.linalg import PARALLEL
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.rewrite import Rewriter

Steps = Sequence[int | None]
"""For each loop, a number that every tile's offset is a multiple of.

It is 0 where one tile spans the loop, and None where the tile size is not a constant.
"""


class Box(NamedTuple):
    """A part of an iteration space, or of a tensor."""

    offsets: Sequence[OpFoldResult]
    sizes: Sequence[OpFoldResult]


class Tile(NamedTuple):
    """`op` computes one tile, `values` are its results, and `slices` are what it was fed."""

    op: Operation
    values: Sequence[Value]
    slices: Sequence[Value]


class Tiling(Interface, Generic[OpT]):
    """MLIR's `TilingInterface`."""

    home = "transformd.interpreter.models.tiling.{dialect}"
    op: OpT

    def extents(self) -> Sequence[int]:
        """What the types say of each loop's extent: a number, or `DYNAMIC`."""
        raise NotImplementedError

    def iterators(self) -> Sequence[str]:
        """`parallel` or `reduction`, for each loop."""
        return [PARALLEL] * len(self.extents())

    def check(self, steps: Steps) -> None:
        """Raises `CannotApply` if such tiles would change the result."""
        for number, each in enumerate(self.op.operands):
            if isinstance(each.type, MemRefType) and strided_layout(each.type) is None:
                raise CannotApply(f"operand #{number} is not strided, so it has no subviews")

    def check_in_sequence(self, steps: Steps) -> None:
        """Raises `CannotApply` if a tile cannot go on from where the one before it stopped."""

    def allows_empty_tile(self, loop: int) -> bool:
        """Whether a tile may start past the end of a loop, and have size 0."""
        return False

    def idles_when_empty(self, loop: int) -> bool:
        """Whether such a tile touches nothing, though its slices may lie outside their sources."""
        return self.allows_empty_tile(loop)

    def origin(self, rewriter: Rewriter) -> OpFoldResult:
        """The 0 that each loop starts at."""
        return 0

    def domain(self, rewriter: Rewriter) -> list[OpFoldResult]:
        """The extent of each loop."""
        raise NotImplementedError

    def destinations(self, rewriter: Rewriter) -> list[Value]:
        """The tensor that each result's tiles are written into."""
        assert isinstance(self.op, DestinationStyle)
        return self.op.inits if self.op.results else []

    def tile(self, rewriter: Rewriter, box: Box, into: Sequence[Value]) -> Tile:
        """Builds the op for one box of the domain, with `into` in place of the destinations."""
        raise NotImplementedError

    def result_box(self, rewriter: Rewriter, number: int, box: Box) -> Box:
        """The part of a result that a box of the domain computes."""
        return box

    def check_result(self, number: int, wanted: Box) -> None:
        """Raises `CannotApply` if no tile computes just that part of a result."""
        raise CannotApply(f"'{self.op.name}' cannot compute a slice of its result")

    def box_for_result(
        self, rewriter: Rewriter, number: int, wanted: Box, into: Sequence[Value]
    ) -> Box:
        """The box of the domain that computes a part of a result."""
        return wanted

    def reads_destination(self, number: int) -> bool:
        """Whether a result depends on what its destination held."""
        return False

    def on_slices(
        self, rewriter: Rewriter, operands: Sequence[Value], slices: Sequence[Value]
    ) -> Tile:
        """A copy of the op on other operands, whose results take the types of its inits."""
        assert isinstance(self.op, DestinationStyle)
        types = [operands[at].type for at in self.op.init_positions()] if self.op.results else []
        copy = rewriter.insert(IRMapping().clone(self.op, operands, types))
        return Tile(copy, copy.results, slices)
