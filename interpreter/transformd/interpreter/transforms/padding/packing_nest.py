"""Computes, ahead of some loops, every tile that a `tensor.pad` inside them will make."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from transformd.interpreter.analysis.bounds import constant_upper_bound, provably_le
from transformd.interpreter.build.indices import affine_max, as_value, index_constant
from transformd.interpreter.build.rules import create_folded
from transformd.interpreter.build.shapes import dim_value, empty_tensor, insert_slice, legal_offsets
from transformd.interpreter.legality.judge import holds, require
from transformd.interpreter.legality.speculation import Speculatable, may_trap
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.transposition import transpose_into
from transformd.ir.core import INDEX, AffineMap, IRMapping, Operation, RankedTensorType, Value
from transformd.ir.core.affine_expr import Constant, Dim, Symbol
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, scf, tensor
from transformd.ir.rewrite import Point, Rewriter

_TRIPS = AffineMap(2, 1, ((Dim(1) - Dim(0)).ceildiv(Symbol(0)),))
_TRIP_NUMBER = AffineMap(2, 1, ((Dim(0) - Dim(1)).ceildiv(Symbol(0)),))
_AT_LEAST_ZERO = AffineMap(1, 0, (Dim(0), Constant(0)))


class Packing(NamedTuple):
    """`tiles` has a leading axis for each of `loops`, the new ones, which surround `pad`."""

    tiles: Value
    loops: list[scf.For]
    pad: tensor.Pad


class PackingNest:
    """The plan for one pad. `loops` surround it, outermost first, and `source` is what it pads."""

    def __init__(
        self, pad: tensor.Pad, loops: Sequence[scf.For], source: Value, permutation: Sequence[int]
    ) -> None:
        self.pad, self.outermost, self.source = pad, loops[0], source
        self.permutation = permutation
        self._check_body()
        needed: dict[Operation, None] = {}
        self._gather([source, *pad.operands[1:], *self._captured()], loops, needed)
        self.loops = [loop for loop in loops if loop in needed]
        """The loops from one trip of which to the next the tile changes."""
        self._skipped = [loop for loop in loops if loop not in needed]
        self._nest = loops
        self._check_sizes()

    def build(self, rewriter: Rewriter) -> Packing:
        steps = self._steps(rewriter)
        moved = [self.pad, *(op for op in steps if not isinstance(op, scf.For))]
        for skipped in self._skipped:
            require(rewriter, Speculatable(moved, skipped.body))
        mapping, loops, numbers = IRMapping(), [], []
        with rewriter.at(Point.before(self.outermost), self.pad.location):
            counts = [self._trip_count(rewriter, loop) for loop in self.loops]
            tile = self.tile_type
            tiles = (
                empty_tensor(rewriter, [*counts, *tile.shape], tile.element)
                if tile.is_static
                else None
            )
            for op in steps:
                if not isinstance(op, scf.For):
                    rewriter.clone(op, mapping)
                    continue
                assert tiles
                lower, upper, step = (mapping[bound] for bound in op.operands[:3])
                loop = rewriter.insert(
                    scf.For.empty(rewriter.location, lower, upper, step, [tiles])
                )
                mapping.values[op.induction_variable] = loop.induction_variable
                rewriter.point, tiles = Point.end(loop.body.entry), loop.iter_args[0]
                loops.append(loop)
                numbers.append(trip_number(rewriter, loop))
            mapping.values[self.pad.source] = mapping[self.source]
            pad = rewriter.clone(self.pad, mapping)
            tiles = self._store(rewriter, pad.result, tiles, numbers) if tiles else pad.result
            for loop in reversed(loops):
                rewriter.point = Point.end(loop.body.entry)
                rewriter.insert(scf.Yield([tiles]))
                tiles = loop.results[0]
        return Packing(tiles, loops, pad)

    def _steps(self, rewriter: Rewriter) -> list[Operation]:
        """The ops and loops to repeat. All that follows a loop goes into it."""
        variables = [loop.induction_variable for loop in self.loops]
        operands = [self.source, *self.pad.operands[1:]]
        steps: dict[Operation, None] = {}
        self._gather([*self._captured(), *variables, *operands], self._nest, steps)
        if not self._may_start_early(rewriter, [*steps]):
            steps.clear()
            self._gather([*variables, *self._captured(), *operands], self._nest, steps)
        return [*steps]

    def _may_start_early(self, rewriter: Rewriter, steps: Sequence[Operation]) -> bool:
        """Whether the padding value may come first, as it does in mlir-opt's text."""
        if [op for op in steps if isinstance(op, scf.For)] != self.loops:
            return False
        for loop in self.loops:
            early = [op for op in steps[: steps.index(loop)] if loop.contains(op) and may_trap(op)]
            if early and not holds(rewriter, Speculatable(early, loop.body)):
                return False
        return True

    @property
    def tile_type(self) -> RankedTensorType:
        type = self.pad.result.type
        return type.with_shape(tuple(type.shape[axis] for axis in self.permutation) or type.shape)

    def tile_at(self, rewriter: Rewriter, tiles: Value, numbers: Sequence[Value]) -> Value:
        shape = self.tile_type.shape
        return rewriter.create(
            tensor.ExtractSlice,
            source=tiles,
            offsets=legal_offsets(rewriter, tiles, [*numbers, *[0] * len(shape)]),
            sizes=[*[1] * len(numbers), *shape],
            strides=[1] * (len(numbers) + len(shape)),
            result=self.tile_type,
        ).result

    def _store(
        self, rewriter: Rewriter, tile: Value, tiles: Value, numbers: Sequence[Value]
    ) -> Value:
        if self.permutation:
            tile = transpose_into(
                rewriter, tile, self.tile_at(rewriter, tiles, numbers), self.permutation
            )
        if not numbers:
            return tile
        shape = self.tile_type.shape
        sizes = [*[1] * len(numbers), *shape]
        return insert_slice(rewriter, tile, tiles, [*numbers, *[0] * len(shape)], sizes)

    def _is_outside(self, value: Value) -> bool:
        return not self.outermost.defines_inside(value)

    def _captured(self) -> list[Value]:
        inside = (
            value for op in self.pad.body.entry for each in op.walk() for value in each.operands
        )
        return [value for value in inside if not self.pad.defines_inside(value)]

    def _gather(
        self, values: Sequence[Value], loops: Sequence[scf.For], found: dict[Operation, None]
    ) -> None:
        """Adds the ops and loops that `values` come from, each after those that it needs."""
        pending: list[Value | Operation] = [*reversed(values)]
        while pending:
            next_up = pending.pop()
            if isinstance(next_up, Operation):
                found[next_up] = None
            elif not self._is_outside(next_up) and (op := _maker(next_up, loops)) not in found:
                needs = op.operands[:3] if isinstance(op, scf.For) else op.operands
                pending += [op, *reversed(needs)]

    def _check_body(self) -> None:
        if any(op.effects() for op in self.pad.body.entry):
            raise CannotApply("the pad's body touches memory")
        rank = self.pad.result.type.rank
        if self.permutation and len(self.permutation) != rank:
            raise CannotApply(f"the transpose must have an entry for each of the {rank} dimensions")

    def _check_sizes(self) -> None:
        if (self.loops or self.permutation) and not self.pad.result.type.is_static:
            raise CannotApply(f"the pad's result must be static, and is '{self.pad.result.type}'")
        for loop in self.loops:
            if loop.is_unsigned or loop.step.type is not INDEX:
                raise CannotApply("each loop that selects the tile must count in signed indices")
            if not all(
                self._is_outside(each) or constant_int(each) is not None
                for each in (loop.lower_bound, loop.step)
            ):
                raise CannotApply("the start or step of an inner loop depends on an outer one")
            upper = loop.upper_bound
            if not self._is_outside(upper) and constant_upper_bound(upper) is None:
                raise CannotApply("the end of an inner loop has no constant upper bound")

    def _trip_count(self, rewriter: Rewriter, loop: scf.For) -> Value:
        """The most trips that `loop` makes, in terms of values from outside the nest."""
        upper = self._highest(rewriter, loop.upper_bound)
        lower, step = (
            each if self._is_outside(each) else as_value(rewriter, constant_int(each) or 0)
            for each in (loop.lower_bound, loop.step)
        )
        count = create_folded(rewriter, affine.Apply, map=_TRIPS, inputs=[lower, upper, step])
        if provably_le(lower, upper):
            return count
        return as_value(rewriter, affine_max(rewriter, _AT_LEAST_ZERO, [count]))

    def _highest(self, rewriter: Rewriter, upper: Value) -> Value:
        size = upper.defined_by(tensor.Dim)
        if size and size.axis is not None and self._is_outside(size.source):
            return dim_value(rewriter, size.source, size.axis)
        bound = constant_upper_bound(upper)
        return upper if bound is None else index_constant(rewriter, bound)


def trip_number(rewriter: Rewriter, loop: scf.For) -> Value:
    inputs = [loop.induction_variable, loop.lower_bound, loop.step]
    return create_folded(rewriter, affine.Apply, map=_TRIP_NUMBER, inputs=inputs)


def _maker(value: Value, loops: Sequence[scf.For]) -> Operation:
    """The op to repeat for `value`: its own, or the loop that it counts."""
    op = value.op or next((loop for loop in loops if loop.induction_variable is value), None)
    if op is None:
        raise CannotApply(
            "the padded tile depends on a value that one of the loops carries: hoist by fewer loops"
        )
    if value.op and (op.regions or op.effects() or not op.is_speculatable()):
        raise CannotApply(
            f"the padded tile depends on '{op.name}' inside the loops: hoist by fewer loops"
        )
    return op
