"""The kinds of loop that the tiling driver can put around a tile."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from transformd.interpreter.build.indices import affine_apply, affine_max, affine_min, as_value
from transformd.interpreter.build.shapes import insert_slice, legal_offsets
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling.interface import Box, Steps
from transformd.ir.core import DYNAMIC, AffineMap, Attribute, Operation, Value
from transformd.ir.core.affine_expr import Dim, Symbol
from transformd.ir.core.dominance import Dominance
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, scf, tensor
from transformd.ir.rewrite import Point, Rewriter

_CLIPPED_SIZE = AffineMap(1, 2, (Symbol(0) - Dim(0), Symbol(1)))
_PAIR = AffineMap.identity(2)
QUOTIENT_UP = Symbol(0).ceildiv(Symbol(1))


class Loops:
    """Cuts each loop whose number is not 0. An object serves one tiling.

    `numbers` are in the op's own order of loops; `interchange` then orders the new ones.
    """

    number_name: ClassVar[str] = "tile size"

    def __init__(self, numbers: Sequence[OpFoldResult], interchange: Sequence[int] = ()) -> None:
        self.numbers = list(numbers)
        self.interchange = interchange
        self.sizes: list[OpFoldResult] = []
        self.ops: list[scf.CountedLoop] = []

    def cut(self, rank: int) -> list[int]:
        """The op's loops that get a new loop, outermost first."""
        order = [*self.interchange, *range(len(self.interchange), rank)][:rank]
        if sorted(order) != list(range(rank)):
            raise CannotApply(
                f"interchange {list(self.interchange)} is not a permutation of the op's {rank} "
                f"loops: name each of 0 to {rank - 1} once"
            )
        return [loop for loop in order if constant_int(self.number(loop)) != 0]

    def number(self, loop: int) -> OpFoldResult:
        return self.numbers[loop] if loop < len(self.numbers) else 0

    def steps(self, extents: Sequence[int]) -> Steps:
        steps = [self._step(constant_int(self.number(n)), whole) for n, whole in enumerate(extents)]
        return [
            0 if step and whole != DYNAMIC and step >= whole else step
            for step, whole in zip(steps, extents, strict=True)
        ]

    def _step(self, number: int | None, extent: int) -> int | None:
        return number

    def check(self, op: Operation, rank: int) -> None:
        for loop, number in enumerate(self.numbers):
            name, known = f"{self.number_name} #{loop}", constant_int(number)
            if loop >= rank and known != 0:
                raise CannotApply(f"there is a {name}, but the op has only {rank} loops")
            if (known or 0) < 0:
                raise CannotApply(
                    f"{name} is {known}: give a positive number, or 0 to leave that loop whole"
                )
            if isinstance(number, Value) and not Dominance().is_available(number, op):
                raise CannotApply(f"{name} is not defined before the op that it tiles")

    def measure(self, rewriter: Rewriter, extents: Sequence[OpFoldResult]) -> None:
        """Sets `sizes`, the size of a whole tile along each loop."""
        self.sizes = [self.number(loop) for loop in range(len(extents))]

    def open(self, rewriter: Rewriter, domain: Box, into: Sequence[Value]) -> Box:
        """Builds `ops`, goes into the innermost, and gives the box of one tile."""
        cut = self.cut(len(domain.sizes))
        self._build(rewriter, domain, cut, into)
        offsets, sizes = list(domain.offsets), list(domain.sizes)
        variables = [variable for op in self.ops for variable in op.induction_variables]
        for loop, variable in zip(cut, variables, strict=True):
            offsets[loop], sizes[loop] = self._span(rewriter, loop, variable, sizes[loop])
        return Box(offsets, sizes)

    def _build(
        self, rewriter: Rewriter, domain: Box, cut: Sequence[int], into: Sequence[Value]
    ) -> None:
        raise NotImplementedError

    def _span(
        self, rewriter: Rewriter, loop: int, variable: Value, extent: OpFoldResult
    ) -> tuple[OpFoldResult, OpFoldResult]:
        """The offset and size of a tile. The last one may be partial."""
        size = self.sizes[loop]
        whole, step = constant_int(extent), constant_int(size)
        if step == 1 or (step and whole is not None and whole % step == 0):
            return variable, size
        return variable, affine_min(
            rewriter, _CLIPPED_SIZE, [variable, as_value(rewriter, extent), size]
        )

    def close(self, rewriter: Rewriter, parts: Sequence[Value], boxes: Sequence[Box]) -> None:
        """Writes each part to its box of what the loops carry."""
        raise NotImplementedError


class ForNest(Loops):
    """An `scf.for` for each loop. A `scalable` size is multiplied by `vector.vscale`."""

    def __init__(
        self,
        numbers: Sequence[OpFoldResult],
        interchange: Sequence[int] = (),
        scalable: Sequence[int] = (),
    ) -> None:
        super().__init__(numbers, interchange)
        self.scaled = [loop for loop, flag in enumerate(scalable) if flag and numbers[loop] != 0]

    def steps(self, extents: Sequence[int]) -> Steps:
        steps = enumerate(super().steps(extents))
        return [None if step == 1 and loop in self.scaled else step for loop, step in steps]

    def measure(self, rewriter: Rewriter, extents: Sequence[OpFoldResult]) -> None:
        super().measure(rewriter, extents)
        for loop in self.scaled:
            from transformd.ir.dialects import vector

            size = as_value(rewriter, self.sizes[loop])
            scale = rewriter.create(vector.VScale).results[0]
            self.sizes[loop] = rewriter.create(arith.MulI, lhs=size, rhs=scale).result

    def _build(
        self, rewriter: Rewriter, domain: Box, cut: Sequence[int], into: Sequence[Value]
    ) -> None:
        bounds = [[as_value(rewriter, row[loop]) for loop in cut] for row in (*domain, self.sizes)]
        for lower, upper, step in zip(*bounds, strict=True):
            loop = rewriter.insert(scf.For.empty(rewriter.location, lower, upper, step, into))
            rewriter.point, into = Point.end(loop.body.entry), loop.iter_args
            self.ops.append(loop)

    def close(self, rewriter: Rewriter, parts: Sequence[Value], boxes: Sequence[Box]) -> None:
        rows = zip(parts, self.ops[-1].iter_args, boxes, strict=True)
        values = [insert_slice(rewriter, part, whole, *box) for part, whole, box in rows]
        for loop in reversed(self.ops):
            rewriter.point = Point.end(loop.body.entry)
            rewriter.create(scf.Yield, values=values)
            values = list(loop.results)


class ForallOfTiles(Loops):
    """One `scf.forall`, which steps by the tile sizes."""

    def __init__(
        self,
        numbers: Sequence[OpFoldResult],
        interchange: Sequence[int] = (),
        mapping: Sequence[Attribute] | None = None,
    ) -> None:
        super().__init__(numbers, interchange)
        self.mapping = mapping or None

    def check(self, op: Operation, rank: int) -> None:
        super().check(op, rank)
        if self.mapping and len(self.mapping) != (count := len(self.cut(rank))):
            raise CannotApply(
                f"the mapping has {len(self.mapping)} entries for {count} parallel loops: give "
                f"one for each {self.number_name} that is not 0"
            )

    def _ranges(self, domain: Box, cut: Sequence[int]) -> list[list[OpFoldResult]]:
        return [[row[loop] for loop in cut] for row in (*domain, self.sizes)]

    def _build(
        self, rewriter: Rewriter, domain: Box, cut: Sequence[int], into: Sequence[Value]
    ) -> None:
        lowers, uppers, steps = self._ranges(domain, cut)
        loop = rewriter.insert(
            scf.Forall.empty(rewriter.location, lowers, uppers, steps, into, self.mapping)
        )
        rewriter.point = Point.before(loop.in_parallel)
        self.ops.append(loop)

    def close(self, rewriter: Rewriter, parts: Sequence[Value], boxes: Sequence[Box]) -> None:
        (loop,) = self.ops
        assert isinstance(loop, scf.Forall)
        rewriter.point = Point.end(loop.in_parallel.body.entry)
        for part, whole, box in zip(parts, loop.iter_args, boxes, strict=True):
            insert_in_parallel(rewriter, part, whole, box)

    def tile_count(self, rewriter: Rewriter, loop: int, extent: OpFoldResult) -> OpFoldResult:
        return affine_apply(rewriter, QUOTIENT_UP, [extent, self.sizes[loop]])

    def tile_number(self, rewriter: Rewriter, loop: int, variable: Value) -> OpFoldResult:
        """Counts the tiles along a loop from 0."""
        return affine_apply(rewriter, Symbol(0) // Symbol(1), [variable, self.sizes[loop]])


class Threads(ForallOfTiles):
    """One `scf.forall`, which shares each loop out among a number of threads."""

    number_name: ClassVar[str] = "thread count"

    def _step(self, number: int | None, extent: int) -> int | None:
        if number in (0, 1):
            return 0
        return None if number is None or extent == DYNAMIC else -(-extent // number)

    def may_idle(self, loop: int, extent: int) -> bool:
        """Whether the last thread along a loop may be left with nothing to do."""
        count = constant_int(self.number(loop))
        step = self._step(count, extent)
        return count not in (0, 1) and (not count or step is None or step * (count - 1) >= extent)

    def busy_count(self, loop: int, extent: int) -> int | None:
        """How many of a loop's threads have work, if that is known."""
        step = self._step(constant_int(self.number(loop)), extent)
        return -(-extent // step) if step and step > 0 else None

    def measure(self, rewriter: Rewriter, extents: Sequence[OpFoldResult]) -> None:
        self.sizes = [0] * len(extents)
        for loop in self.cut(len(extents)):
            self.sizes[loop] = affine_apply(
                rewriter, QUOTIENT_UP, [extents[loop], self.number(loop)]
            )

    def _ranges(self, domain: Box, cut: Sequence[int]) -> list[list[OpFoldResult]]:
        return [[0] * len(cut), [self.number(loop) for loop in cut], [1] * len(cut)]

    def _span(
        self, rewriter: Rewriter, loop: int, variable: Value, extent: OpFoldResult
    ) -> tuple[OpFoldResult, OpFoldResult]:
        count, whole = self.number(loop), self.sizes[loop]
        offset = affine_apply(rewriter, Dim(0) * Symbol(0), [variable, whole])
        size = whole
        if affine_apply(rewriter, Symbol(1) - Dim(0) * Symbol(0), [count, whole, extent]) != 0:
            rest = affine_apply(rewriter, Symbol(0) - Dim(0), [offset, extent])
            size = affine_min(rewriter, _PAIR, [rest, whole])
        known = constant_int(extent)
        if known is None or self.may_idle(loop, known):
            size = affine_max(rewriter, _PAIR, [0, size])
        return offset, size

    def tile_count(self, rewriter: Rewriter, loop: int, extent: OpFoldResult) -> OpFoldResult:
        return self.number(loop)

    def tile_number(self, rewriter: Rewriter, loop: int, variable: Value) -> OpFoldResult:
        return variable


def insert_in_parallel(rewriter: Rewriter, part: Value, whole: Value, box: Box) -> None:
    terminator = rewriter.point.block.parent
    assert terminator
    with rewriter.at(Point.before(terminator)):
        offsets = legal_offsets(rewriter, whole, box.offsets)
    rewriter.create(
        tensor.ParallelInsertSlice,
        source=part,
        dest=whole,
        offsets=offsets,
        sizes=box.sizes,
        strides=[1] * len(box.sizes),
    )


def count_tiles(rewriter: Rewriter, loop: scf.Forall) -> None:
    """Makes a loop that steps from 0 by tile sizes count its tiles instead."""
    if loop.is_normalized:
        return
    steps = loop.steps
    with rewriter.at(Point.before(loop), loop.location):
        pairs = zip(loop.upper_bounds, steps, strict=True)
        counts = [affine_apply(rewriter, QUOTIENT_UP, pair) for pair in pairs]
        rewriter.update(
            loop, lower_bounds=[0] * loop.rank, upper_bounds=counts, steps=[1] * loop.rank
        )
        rewriter.point = Point.start(loop.body.entry)
        for variable, step in zip(loop.induction_variables, steps, strict=True):
            offset = as_value(
                rewriter, affine_apply(rewriter, Dim(0) * Symbol(0), [variable, step])
            )
            replace_other_uses(rewriter, variable, offset)


def replace_other_uses(rewriter: Rewriter, old: Value, new: Value) -> None:
    """For a value that is computed from the one that it replaces."""
    rewriter.replace_uses(old, new, lambda user: user is not new.op)
