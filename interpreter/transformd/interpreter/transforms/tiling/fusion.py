"""Tiles an op, and computes each slice that it reads inside the new loops."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import Any

from transformd.interpreter.build.rules import folder
from transformd.interpreter.build.shapes import legal_offsets
from transformd.interpreter.build.slices import all_equal
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling import Box, Loops, Nest, Tile, Tiling, tile, tiling_of
from transformd.interpreter.transforms.tiling.structured import StructuredTiling
from transformd.ir.core import IRMapping, Operation, Value
from transformd.ir.dialects import linalg, scf, tensor
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.rewrite import GreedyDriver, Listener, Rewriter


def fusable_tiling(value: Value, part: tensor.ExtractSlice) -> Tiling[Any]:
    """The tiling of the op that defines `value`, if it can compute that slice of it."""
    tiling = tiling_of(value.op) if value.op else None
    if tiling is None:
        raise CannotApply("the producer cannot be tiled")
    if not all_equal(part.strides, 1):
        raise CannotApply("the slice has a stride")
    tiling.check_result(value.index, Box(part.offsets, part.sizes))
    return tiling


def inits_of(op: Operation) -> list[Value]:
    return op.inits if isinstance(op, DestinationStyle) else []


def require_repeatable(rewriter: Rewriter, producer: Operation, place: Operation) -> None:
    """For a producer that will run again at `place`, perhaps many times."""
    if producer.effects():
        from transformd.interpreter.legality.dependences import Repeatable

        require(rewriter, Repeatable(producer, place))


def compute_slice(
    rewriter: Rewriter,
    tiling: Tiling[Any],
    number: int,
    part: tensor.ExtractSlice,
    into: Sequence[Value],
) -> tuple[Tile, Value]:
    """Builds a tile in front of `part`, and gives the value that can replace it."""
    if not part.result.type.is_static:
        from transformd.interpreter.transforms.tiling.empty_tiles import require_readable

        require_readable(rewriter, part.result, tiling)
    rewriter.set_before(part)
    rewriter.location = tiling.op.location
    box = tiling.box_for_result(rewriter, number, Box(part.offsets, part.sizes), into)
    made = tiling.tile(rewriter, box, into)
    value = made.values[number]
    if part.dropped_dims:
        rank = len(part.sizes)
        value = rewriter.create(
            tensor.ExtractSlice,
            source=value,
            offsets=legal_offsets(rewriter, value, [0] * rank),
            sizes=part.sizes,
            strides=[1] * rank,
            result=part.result.type,
        ).result
    elif value.type is not part.result.type:
        value = rewriter.create(tensor.Cast, source=value, result=part.result.type).result
    return made, value


class Fuser:
    """`kept_out` are the producers that would be wrong inside the loops, and so stay outside."""

    def __init__(self, rewriter: Rewriter, tiling: Tiling[Any], loops: Loops) -> None:
        self.rewriter, self.tiling, self.loops = rewriter, tiling, loops
        self.fused: dict[Operation, None] = {}
        self.kept_out: list[Operation] = []

    def run(self, *, clean_up: bool) -> Nest:
        """Replaces the op, and erases the producers that nothing needs any more."""
        rewriter = self.rewriter
        nest = tile(rewriter, self.tiling, self.loops)
        pending: deque[tensor.ExtractSlice] = deque()
        made: Tile | None = nest.tile
        while made or pending:
            if made:
                slices = [op for v in made.slices if (op := v.defined_by(tensor.ExtractSlice))]
                pending += _cleaned(rewriter, slices) if clean_up else slices
            made = self._fuse(pending.popleft()) if pending else None
        rewriter.replace(self.tiling.op, nest.results)
        for producer in self.fused:
            if not producer.is_used and not producer.effects():
                rewriter.erase(producer)
        return nest

    def _fuse(self, part: tensor.ExtractSlice) -> Tile | None:
        if part.block is None:
            return None
        source, carried = self._before_loops(part.source)
        producer = source.op
        if producer is None:
            return None
        try:
            tiling = fusable_tiling(source, part)
        except CannotApply:
            self._leave_dead_copies(source, part)
            return None
        if carried is not None and not self._writes_once(carried):
            self.kept_out.append(producer)
            return None
        require_repeatable(self.rewriter, producer, part)
        into = inits_of(producer)
        if carried is not None and into:
            outermost = self.loops.ops[0]
            position = len(outermost.operands) - len(outermost.results) + carried
            self.rewriter.set_operand(outermost, position, into[source.index])
            into[source.index] = part.source
        made, value = compute_slice(self.rewriter, tiling, source.index, part, into)
        self.rewriter.replace_uses(part.result, value)
        self.fused[producer] = None
        return made

    def _before_loops(self, value: Value) -> tuple[Value, int | None]:
        """What `value` is when the loops start, and which of their results carries it."""
        loops: Sequence[scf.CountedLoop] = self.loops.ops
        if value not in loops[-1].iter_args:
            return value, None
        number = loops[-1].iter_args.index(value)
        return loops[0].inits[number], number

    def _writes_once(self, number: int) -> bool:
        """Whether each element of a result lies in exactly one tile."""
        tiling = self.tiling
        extents = tiling.extents()
        steps = self.loops.steps(extents)
        cut = [n for n in self.loops.cut(len(extents)) if steps[n] != 0 or extents[n] == 0]
        if not isinstance(tiling, StructuredTiling):
            return isinstance(tiling.op, linalg.Relayout | linalg.Softmax)
        map = tiling.result_map(number)
        return map.is_projected_permutation and all(loop in map.positions for loop in cut)

    def _leave_dead_copies(self, source: Value, part: tensor.ExtractSlice) -> None:
        """mlir-opt's output has these for a producer that it cannot tile."""
        producer = source.op
        if producer and not producer.regions and not producer.effects():
            self.rewriter.set_before(part)
            mapping = IRMapping()
            self.rewriter.clone(producer, mapping)
            mapping.values[part.source] = mapping[source]
            self.rewriter.clone(part, mapping)


class _NewSlices(Listener):
    def __init__(self, slices: Sequence[tensor.ExtractSlice]) -> None:
        self.slices = list(slices)

    def inserted(self, op: Operation) -> None:
        if isinstance(op, tensor.ExtractSlice):
            self.slices.append(op)


def _cleaned(
    rewriter: Rewriter, slices: Sequence[tensor.ExtractSlice]
) -> list[tensor.ExtractSlice]:
    """Moves slices up through the casts, reshapes and slices that hide a producer."""
    from transformd.interpreter.transforms.tiling.canonical import SLICE_RULES

    found = _NewSlices(slices)
    with rewriter.listening(found):
        GreedyDriver(rewriter, folder, SLICE_RULES).run_on(reversed(slices))
    return found.slices
