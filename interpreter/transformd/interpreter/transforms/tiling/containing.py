"""Fuses a producer into a loop, or any other op, that already uses it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from transformd.interpreter.analysis.bounds import provably_equal
from transformd.interpreter.analysis.sweeps import Sweep, sweep
from transformd.interpreter.legality.conditions import Condition
from transformd.interpreter.legality.judge import holds, judge_of, require
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.pattern_sets.boxes import room_before
from transformd.interpreter.transforms.tiling import (
    Box,
    StructuredTiling,
    Tile,
    Tiling,
    is_tileable,
)
from transformd.interpreter.transforms.tiling.fusion import (
    compute_slice,
    fusable_tiling,
    inits_of,
    require_repeatable,
)
from transformd.interpreter.transforms.tiling.loops import insert_in_parallel
from transformd.ir.core import Operation, Value
from transformd.ir.core.dominance import Dominance
from transformd.ir.dialects import linalg, scf, tensor
from transformd.ir.rewrite import Point, Rewriter


class ContainerFuser:
    """`container` follows the op, which is rebuilt when it gains a result."""

    def __init__(self, rewriter: Rewriter, container: Operation) -> None:
        self.rewriter, self.container = rewriter, container

    def uses(self, producer: Operation) -> int:
        """How many operands of the container, and of the ops in it, `producer` defines."""
        return sum(
            count
            for value in producer.results
            for user, count in value.uses.items()
            if self.container.contains(user)
        )

    def fuse(self, producer: Operation) -> Operation:
        """Serves the newest use by a tile of the producer if it can, else by a copy."""
        require_repeatable(self.rewriter, producer, self.container)
        inside = [
            (value, user)
            for value in producer.results
            for user in value.users
            if self.container.contains(user)
        ]
        parts = [user for _, user in inside if isinstance(user, tensor.ExtractSlice)]
        if parts and (tiling := _tiling_for(parts[0].source, parts[0])):
            return self._fuse_slice(tiling, parts[0])
        for value, user in inside:
            if user is self.container:
                return self._fuse_init(value)
        value, user = inside[0]
        point = room_before(user)
        assert point.following
        self.rewriter.set_before(point.following)
        copy = self.rewriter.clone(producer)
        self.rewriter.set_operand(user, user.operands.index(value), copy.results[value.index])
        return copy

    def _fuse_slice(self, tiling: Tiling[Any], part: tensor.ExtractSlice) -> Operation:
        result, inits = part.source, inits_of(tiling.op)
        into = [self._carried(tiling, number, init, part) for number, init in enumerate(inits)]
        made, value = compute_slice(self.rewriter, tiling, result.index, part, into)
        if isinstance(tiling.op, linalg.Generic):
            self._yield_to_later_users(tiling, part, made)
        self.rewriter.replace(part, [value])
        return made.op

    def _carried(
        self, tiling: Tiling[Any], number: int, init: Value, part: tensor.ExtractSlice
    ) -> Value:
        """The loop's own copy of `init`, if it has one that the producer can start from.

        Threads share an output's buffer, so each may work only in the part that it alone writes.
        """
        loop = part.parent
        if not isinstance(loop, scf.CountedLoop):
            return init
        is_scratch = not tiling.reads_destination(number) or init.defined_by(tensor.Empty)
        for argument in reversed(loop.iter_args):
            if not (carriers := _carriers(argument, init)):
                continue
            if is_scratch and not any(isinstance(each, scf.Forall) for each, _ in carriers):
                return argument
            written = _written_box(argument)
            if not (number == part.source.index and written and _same_box(written, part)):
                continue
            if not (is_scratch or _is_only_update(written, carriers)):
                continue
            if self._partitions(part, carriers[-1][0], covers=False, is_disjoint=True):
                return argument
        return init

    def _partitions(
        self, part: tensor.ExtractSlice, loop: Operation, *, covers: bool, is_disjoint: bool
    ) -> bool:
        """Whether the slices are sure to be as the flags ask. Counting them settles most cases."""
        found = _sweep(part, loop)
        wanted = [found.covers] * covers + [found.is_disjoint] * is_disjoint
        if False in wanted or None not in wanted:
            return False not in wanted
        kept = "the fused producer's later users keep the original" if covers else None
        return holds(self.rewriter, _partition(part, loop, found, covers, is_disjoint), kept)

    def _fuse_init(self, value: Value) -> Operation:
        """The loop then starts from the producer's own init, and each tile produces its part."""
        loop = self.container
        if not isinstance(loop, scf.Forall) or value not in loop.inits:
            raise CannotApply(
                "it is an operand of the containing op itself, which works only for the "
                "`shared_outs` of an scf.forall: `structured.fuse` does this for scf.for"
            )
        if not value.op or not is_tileable(value.op):
            raise CannotApply("the loop starts from the producer, which cannot be tiled")
        number = loop.inits.index(value)
        argument = loop.iter_args[number]
        part = _only_slice(argument)
        tiling = fusable_tiling(value, part)
        found, written = _sweep(part, loop), _written_box(argument)
        if found.is_disjoint is False:
            raise CannotApply(
                "several iterations update the same slice, so the producer would reset it each "
                "time: fuse it into the loops around the reduction loop"
            )
        if found.covers is False:
            raise CannotApply("the loop leaves part of the producer's result as it is")
        if not (written and _same_box(written, part)):
            require(self.rewriter, Condition(part, "each iteration writes just the slice it reads"))
        elif None in found:
            require(self.rewriter, _partition(part, loop, found, covers=True, is_disjoint=True))
        self.rewriter.set_before(tiling.op)
        into = tiling.destinations(self.rewriter)
        start, into[value.index] = into[value.index], argument
        made, computed = compute_slice(self.rewriter, tiling, value.index, part, into)
        self.rewriter.replace(part, [computed])
        self.rewriter.set_operand(loop, len(loop.operands) - len(loop.results) + number, start)
        return made.op

    def _yield_to_later_users(
        self, tiling: Tiling[Any], part: tensor.ExtractSlice, made: Tile
    ) -> None:
        """Makes the tiles a new result of a forall, for the producer's users after it."""
        rewriter, loop, result = self.rewriter, self.container, part.source
        if not isinstance(loop, scf.Forall) or part.parent is not loop:
            return
        later = [user for user in result.users if _comes_after(loop, user)]
        if not later:
            return
        is_read = tiling.reads_destination(result.index)
        judge_of(rewriter).facts.remember_sizes(tiling.op)
        if not self._partitions(part, loop, covers=True, is_disjoint=is_read):
            return
        init = inits_of(tiling.op)[result.index]
        may_share = is_read or bool(
            init.defined_by(tensor.Empty) and _sweep(part, loop).is_disjoint
        )
        own = inits_of(made.op)[result.index].op
        self.container = wider = _with_output(rewriter, loop, init)
        shared = wider.iter_args[-1]

        def sees_no_update(user: Operation) -> bool:
            if user is wider or not wider.contains(user):
                return False
            if user is own or isinstance(user, tensor.Dim):
                return True
            return isinstance(user, tensor.ExtractSlice) and may_share and _same_box(user, part)

        rewriter.replace_uses(init, shared, sees_no_update)
        with rewriter.at(Point.start(wider.in_parallel.body.entry)):
            insert_in_parallel(
                rewriter, made.values[result.index], shared, Box(part.offsets, part.sizes)
            )
        rewriter.replace_uses(result, wider.results[-1], later.__contains__)


def _tiling_for(value: Value, part: tensor.ExtractSlice) -> Tiling[Any] | None:
    try:
        return fusable_tiling(value, part)
    except CannotApply:
        return None


def _sweep(part: tensor.ExtractSlice, loop: Operation) -> Sweep:
    return sweep(part, part.source.type.shape, loop)


def _partition(
    part: tensor.ExtractSlice, loop: Operation, known: Sweep, covers: bool, is_disjoint: bool
) -> Condition:
    """What is wanted of the slices, and not yet `known`."""
    from transformd.interpreter.legality.partitions import Partition

    covers, is_disjoint = covers and not known.covers, is_disjoint and not known.is_disjoint
    return Partition(part, loop, covers=covers, is_disjoint=is_disjoint)


def _carriers(argument: Value, init: Value) -> list[tuple[scf.CountedLoop, int]]:
    """The loops that hand `init` down to `argument`, innermost first, each with its position."""
    found = []
    while argument is not init:
        loop = argument.block.parent if argument.block and argument.op is None else None
        if not isinstance(loop, scf.CountedLoop) or argument not in loop.iter_args:
            return []
        found.append((loop, loop.iter_args.index(argument)))
        argument = loop.inits[found[-1][1]]
    return found


def _is_only_update(written: Operation, carriers: Sequence[tuple[scf.CountedLoop, int]]) -> bool:
    """Whether the rest of what the loops carry stays as it began."""
    if not written.results:
        return len(carriers) == 1
    value = written.results[0]
    for loop, position in carriers:
        if (
            isinstance(loop, scf.Forall)
            or loop.body.entry.terminator.operands[position] is not value
        ):
            return False
        value = loop.results[position]
    return True


def _only_slice(argument: Value) -> tensor.ExtractSlice:
    """The one slice through which a loop reads what it carries."""
    readers = [
        user
        for user in argument.users
        if not isinstance(user, tensor.Dim)
        and not (isinstance(user, tensor.Insertion) and user.source is not argument)
        and not (isinstance(user, tensor.ExtractSlice) and not user.is_used)
    ]
    readers = [user for user in readers if not _is_overwritten(user)] or readers[:1]
    if len(readers) != 1 or not isinstance(readers[0], tensor.ExtractSlice):
        raise CannotApply(
            "the loop starts from the producer's result, and must read that through one "
            "`tensor.extract_slice`"
        )
    return readers[0]


def _is_overwritten(part: Operation) -> bool:
    """Whether it is a slice that serves only as an init whose contents do not matter."""
    return isinstance(part, tensor.ExtractSlice) and all(
        isinstance(user, linalg.Structured)
        and part.result not in user.inputs
        and not any(
            init is part.result and StructuredTiling(user).reads_destination(number)
            for number, init in enumerate(user.inits)
        )
        for user in part.result.users
        if not isinstance(user, tensor.Dim)
    )


def _written_box(argument: Value) -> tensor.Insertion | None:
    writes = [user for user in argument.users if isinstance(user, tensor.Insertion)]
    return writes[0] if len(writes) == 1 else None


def _same_box(first: tensor.Slice, second: tensor.Slice) -> bool:
    pairs = zip(_entries(first), _entries(second), strict=True)
    return all(one is other or provably_equal(one, other) for one, other in pairs)


def _entries(part: tensor.Slice) -> Sequence[Value | int]:
    return *part.offsets, *part.sizes, *part.strides


def _comes_after(loop: scf.Forall, user: Operation) -> bool:
    if loop.results:
        return Dominance().is_available(loop.results[0], user)
    place = loop.block.ancestor_of(user) if loop.block else None
    return place is not None and loop.is_before(place)


def _with_output(rewriter: Rewriter, loop: scf.Forall, init: Value) -> scf.Forall:
    rewriter.set_before(loop)
    outs = [*loop.inits, init]
    wider = scf.Forall.empty(
        loop.location, loop.lower_bounds, loop.upper_bounds, loop.steps, outs, loop.mapping
    )
    wider.attributes.update(loop.discardable)
    body = rewriter.insert(wider).body.entry
    rewriter.erase(wider.in_parallel)
    rewriter.inline_block(loop.body.entry, Point.end(body), body.arguments[:-1])
    rewriter.replace(loop, wider.results[:-1])
    return wider
