"""What an op must say about itself to be tiled or fused."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, NamedTuple

from transformd.ir.core import Operation, Value
from transformd.ir.core.operation import OpT
from transformd.ir.define import Mixed
from transformd.ir.rewrite import Rewriter


class Box(NamedTuple):
    """A part of an iteration space, or of a tensor."""

    offsets: Sequence[Mixed]
    sizes: Sequence[Mixed]


class Tile(NamedTuple):
    """`op` computes one tile, `values` are its results, and `slices` are what it was fed."""

    op: Operation
    values: Sequence[Value]
    slices: Sequence[Value]


class Tiling(Generic[OpT]):
    def __init__(self, op: OpT) -> None:
        self.op = op

    def iterators(self) -> Sequence[str]:
        """`parallel` or `reduction`, for each loop."""
        raise NotImplementedError

    def check(self, sizes: Sequence[Mixed]) -> None:
        """Raises `CannotApply` if tiles of these sizes, 0 being none, would change the result."""

    def domain(self, rw: Rewriter) -> list[Mixed]:
        """The extent of each loop. All start at 0."""
        raise NotImplementedError

    def destinations(self, rw: Rewriter) -> list[Value]:
        """The tensor that each result's tiles are written into."""
        raise NotImplementedError

    def tile(self, rw: Rewriter, box: Box, into: Sequence[Value]) -> Tile:
        """Builds the op for one box of the domain, with `into` in place of the destinations."""
        raise NotImplementedError

    def result_box(self, rw: Rewriter, number: int, box: Box) -> Box:
        """The part of a result that a box of the domain computes."""
        raise NotImplementedError
