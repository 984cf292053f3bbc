"""Keeps a vector in a loop's iteration arguments, instead of in memory or in a broadcast."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from transformd.interpreter.analysis.aliases import Overlap
from transformd.interpreter.analysis.bounds import constant_lower_bound, constant_upper_bound
from transformd.interpreter.analysis.subsets import Neighbours, Span, are_disjoint, spans_of
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.accesses import effects_of, repeats_elements
from transformd.interpreter.legality.dependences import Commutes, by_target
from transformd.interpreter.legality.extents import Bounded
from transformd.interpreter.legality.judge import judge_of, require
from transformd.interpreter.legality.questions import entering
from transformd.interpreter.transforms.licm import hoist_all_loop_invariants, may_run_early
from transformd.interpreter.transforms.loops.affine_trips import constant_trips
from transformd.interpreter.transforms.loops.parts import carried_positions
from transformd.interpreter.transforms.loops.subsets import carry_pairs, may_hoist_pair
from transformd.interpreter.transforms.vector_patterns.emit import broadcast
from transformd.ir.core import Block, Operation, Type, Value
from transformd.ir.dialects import affine, memref, scf, vector
from transformd.ir.dialects.vector import extents_of
from transformd.ir.interfaces.effects import Effect, is_buffer
from transformd.ir.interfaces.loop_like import ForLoop
from transformd.ir.interfaces.subset import SubsetOp
from transformd.ir.rewrite import Point, Rewriter


def hoist_transfers(rewriter: Rewriter, root: Operation, *, only_if_entered: bool) -> None:
    """Moves reads of a fixed box of a memref out of loops, each with the write that answers it."""
    again = True
    while again:
        hoist_all_loop_invariants(rewriter, root)
        reads = [op for op in root.walk() if isinstance(op, vector.TransferRead)]
        again, memory = False, _Memory(rewriter)
        for _, group in groupby(reads, lambda read: read.block):
            leaving = list(group)
            while leaving := _leave_loop(rewriter, memory, leaving, only_if_entered):
                again = True


def _leave_loop(
    rewriter: Rewriter, memory: _Memory, reads: list[vector.TransferRead], only_if_entered: bool
) -> list[vector.TransferRead]:
    """For reads of one block. Returns those that took a write along, which may go further."""
    holder = reads[0].parent
    pairs: dict[vector.TransferRead, Operation] = {}
    for read in reads:
        loop = _loop_to_leave(read, only_if_entered)
        if loop is None or any(value.op in pairs for value in read.operands):  # soon to be carried
            continue
        meeting, unseen = memory.beside(read, loop)
        write = _partner(loop, read, meeting)
        if write and may_hoist_pair(rewriter, loop, read, write):
            _require_unseen(rewriter, write, unseen)
            rewriter.move(read, Point.before(loop))
            rewriter.move(write, Point.after(loop))
            pairs[read] = write
        elif memory.only_reads(read, loop) and may_run_early(rewriter, [read], loop.body):
            _require_unseen(rewriter, read, unseen)
            rewriter.move(read, Point.before(loop))
    if pairs:
        assert isinstance(holder, ForLoop)
        carry_pairs(rewriter, holder, [*pairs.items()])
    return [*pairs]


class _Memory:
    """What the ops in each loop do to memory."""

    def __init__(self, rewriter: Rewriter) -> None:
        self.aliases, self.reader = judge_of(rewriter).facts.aliases(), BoundsReader()
        self._effects: dict[Block, dict[Value | str | None, list[Effect]]] = {}
        self._neighbours: dict[tuple[Block, Type, Value], Neighbours] = {}
        self._others: dict[tuple[Block, Value], list[Operation]] = {}
        self._spans: dict[Operation, list[Span] | None] = {}

    def beside(
        self, read: vector.Transfer, loop: ForLoop
    ) -> tuple[list[Operation], list[Operation]]:
        """The other ops that may touch the read's box: plainly, and under a name that is hidden."""
        near = self._on(read, loop, Overlap.POSSIBLE, only_near=True)
        plainly = [each.op for each in near if not self._is_apart(read, each)]
        hidden = [each.op for each in self._on(read, loop, Overlap.UNKNOWN)]
        return [*dict.fromkeys(plainly)], [*dict.fromkeys(hidden)]

    def only_reads(self, read: vector.Transfer, loop: ForLoop) -> bool:
        key = loop.body.entry, read.base
        if key not in self._others:
            found = [each.op for each in self._on(read, loop, Overlap.POSSIBLE)]
            self._others[key] = [op for op in found if not isinstance(op, vector.TransferRead)]
        others = self._others[key]
        while others and not loop.contains(others[-1]):
            others.pop()
        return not others

    def _on(
        self, read: vector.Transfer, loop: ForLoop, overlap: Overlap, *, only_near: bool = False
    ) -> Iterator[Effect]:
        body = loop.body.entry
        if body not in self._effects:
            self._effects[body] = by_target(effects_of(self.aliases, loop))
        for target, effects in self._effects[body].items():
            found = (
                Overlap.POSSIBLE if target is read.base else self.aliases.overlap(target, read.base)
            )
            if found == overlap:
                if only_near and target is read.base:
                    effects = self._near(read, body, effects)
                yield from (e for e in effects if e.op is not read and loop.contains(e.op))

    def _near(self, read: vector.Transfer, body: Block, effects: list[Effect]) -> list[Effect]:
        key = body, read.vector_type, read.base
        if key not in self._neighbours:
            self._neighbours[key] = Neighbours(
                [self._box(each.op) if _is_like(read, each.op) else None for each in effects]
            )
        if not (box := self._box(read)):
            return effects
        return [effects[number] for number in self._neighbours[key].of(box)]

    def _is_apart(self, read: vector.Transfer, effect: Effect) -> bool:
        if not _is_like(read, effect.op):
            return False
        ours, theirs = self._box(read), self._box(effect.op)
        return bool(ours and theirs and are_disjoint(ours, theirs))

    def _box(self, op: Operation) -> list[Span] | None:
        if op not in self._spans:
            subset = (model := SubsetOp.of(op)) and model.subset()
            self._spans[op] = spans_of(self.reader, subset) if subset else None
        return self._spans[op]


def _is_like(read: vector.Transfer, other: Operation) -> bool:
    if not isinstance(other, vector.Transfer):
        return False
    return other.base is read.base and other.vector_type is read.vector_type


def _require_unseen(rewriter: Rewriter, transfer: Operation, others: Sequence[Operation]) -> None:
    claim = "nothing else in the loop reaches the elements of a hoisted transfer"
    require(rewriter, Commutes(transfer, others, claim))


def _is_entered(loop: ForLoop) -> bool:
    if isinstance(loop, scf.For):
        lower, upper = (
            constant_upper_bound(loop.lower_bound),
            constant_lower_bound(loop.upper_bound),
        )
        return (
            lower is not None
            and upper is not None
            and lower < upper
            and not (loop.is_unsigned and lower < 0)
        )
    return isinstance(loop, affine.For) and bool(constant_trips(loop))


def _loop_to_leave(read: vector.TransferRead, only_if_entered: bool) -> ForLoop | None:
    loop = read.parent
    if read.on_tensor or not isinstance(loop, ForLoop):
        return None
    if any(map(loop.defines_inside, read.operands)) or (only_if_entered and not _is_entered(loop)):
        return None
    base: Value = read.base
    if (hint := base.defined_by(memref.AssumeAlignment)) and hint.memref.has_one_use:
        base = hint.memref
    is_view = base.op and any(map(is_buffer, base.op.operands))
    return None if is_view else loop


def _partner(
    loop: ForLoop, read: vector.TransferRead, others: Sequence[Operation]
) -> vector.TransferWrite | None:
    """The write back of what was read, if nothing else in the loop touches that box."""
    if repeats_elements(read.base):  # boxes that lie apart, and the lanes of one, may still meet
        return None
    match others:
        case [vector.TransferWrite() as write] if write.parent is loop and read.is_before(write):
            if _box(read) == _box(write) and _feeds(read, write):
                return write
    return None


def _box(op: vector.Transfer) -> tuple[object, ...]:
    return op.base, *op.indices, op.vector_type, op.permutation_map, op.mask


def _feeds(read: Operation, write: Operation) -> bool:
    """Whether `write` comes of the result of `read`. An op counts as using what its body uses."""
    assert read.block
    pending, seen = [read], {read}
    last = write.operands[0].op  # which may be a loop, with hundreds of other results
    while pending and write not in seen and last not in seen:
        for result in pending.pop().results:
            users = [read.block.ancestor_of(user) for user in result.users]
            fresh = [user for user in users if user and user not in seen]
            seen.update(fresh)
            pending += fresh
    return write in seen or last in seen


def hoist_broadcasts(rewriter: Rewriter, root: Operation) -> None:
    """Makes a loop carry `x`, where it yields `broadcast(x)` only to extract `x` again."""
    again = True
    while again:
        hoist_all_loop_invariants(rewriter, root)
        again = False
        for op in root.walk():
            if isinstance(op, vector.Extract) and isinstance(loop := op.parent, scf.For):
                again |= _carry_part(rewriter, loop, op)


def _carry_part(rewriter: Rewriter, loop: scf.For, op: vector.Extract) -> bool:
    if op.source not in loop.iter_args or not op.source.has_one_use:
        return False
    lane, part = loop.iter_args.index(op.source), op.result.type
    maker = loop.yielded[lane].defined_by(vector.Broadcast)
    if not maker or maker.source.type is not part or any(map(loop.defines_inside, op.operands[1:])):
        return False
    claim = "each loop that a broadcast leaves runs at least once"
    runs = Bounded(
        loop, claim, lambda reader: (entering(reader, loop, loop.body), ()), "it is empty"
    )
    require(rewriter, runs)
    rewriter.move(op, Point.before(loop))
    rewriter.set_operand(op, 0, loop.inits[lane])
    carried, result = loop.iter_args[lane], loop.results[lane]
    with rewriter.at(Point.after(loop), maker.location):
        whole = broadcast(rewriter, result, extents_of(result.type))
    rewriter.replace_uses(result, whole, lambda user: user is not whole.op)
    rewriter.set_type(carried, part)
    rewriter.set_type(result, part)
    rewriter.replace_uses(op.result, carried)
    rewriter.set_operand(loop, carried_positions(loop)[lane], op.result)
    rewriter.set_operand(loop.body.entry.terminator, lane, maker.source)
    if not maker.is_used:
        rewriter.erase(maker)
    return True
