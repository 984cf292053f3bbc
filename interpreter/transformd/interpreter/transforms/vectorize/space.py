"""The loops of a structured op, as the axes of one vector."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.indices import as_value
from transformd.interpreter.build.rules import create_folded
from transformd.interpreter.transforms.vectorize.transfers import mask_of
from transformd.ir.core import DYNAMIC, MemRefType, Type, Value, VectorType, element_of
from transformd.ir.dialects import linalg, memref, tensor, vector
from transformd.ir.dialects.vector import Extent, vector_of
from transformd.ir.rewrite import Rewriter


def unfolded_dim(rewriter: Rewriter, value: Value, axis: int) -> Value:
    kind = memref.Dim if isinstance(value.type, MemRefType) else tensor.Dim
    return rewriter.create(kind, source=value, index=as_value(rewriter, axis)).result


class Space:
    """Making one emits the trip count of each loop. Masks are built on demand, once each."""

    def __init__(
        self, rewriter: Rewriter, op: linalg.Structured, extents: Sequence[Extent], *, exact: bool
    ) -> None:
        self.rewriter = rewriter
        self.extents = tuple(extents)
        self.loops = tuple(range(len(extents)))
        self.ranges = op.static_loop_ranges
        self.is_exact = exact
        """Whether each dynamic trip count is taken to be its vector size."""
        self._trips = [self._trip_count(op, loop) for loop in self.loops]
        self._masks: dict[tuple[int, ...], Value] = {}

    def _trip_count(self, op: linalg.Structured, loop: int) -> Value:
        if self.ranges[loop] != DYNAMIC:
            return as_value(self.rewriter, self.ranges[loop])
        plain = (
            (number, map.positions.index(loop))
            for number, map in enumerate(op.maps)
            if map.is_projected_permutation and loop in map.positions
        )
        number, axis = next(plain, op.loop_sources[loop])
        return unfolded_dim(self.rewriter, op.operands[number], axis)

    def extents_along(self, loops: Sequence[int]) -> list[Extent]:
        return [self.extents[loop] for loop in loops]

    def type(self, element: Type, loops: Sequence[int] | None = None) -> VectorType:
        return vector_of(self.extents if loops is None else self.extents_along(loops), element)

    def mask(self, loops: Sequence[int], *, self_clipping: bool = False) -> Value | None:
        """The lanes along `loops` that stand for an iteration, unless all do.

        A transfer that is not marked in bounds is `self_clipping`: it needs no mask against the
        lanes that vscale adds.
        """
        if all(self._is_full(loop, self_clipping) for loop in loops):
            return None
        key = tuple(loops)
        if key not in self._masks:
            trips = [self._trips[loop] for loop in loops]
            self._masks[key] = mask_of(self.rewriter, trips, self.extents_along(loops))
        return self._masks[key]

    def _is_full(self, loop: int, self_clipping: bool) -> bool:
        size, scalable = self.extents[loop]
        if self.ranges[loop] == DYNAMIC:
            return self.is_exact
        return self.ranges[loop] == size and (self_clipping or not scalable)

    def spread(self, value: Value, like: VectorType | None = None) -> Value:
        """`value` over the axes of `like`, or over every loop."""
        element = element_of(value.type)
        type = like.with_element(element) if like else self.type(element)
        if value.type is type:
            return value
        return create_folded(self.rewriter, vector.Broadcast, source=value, result=type)
