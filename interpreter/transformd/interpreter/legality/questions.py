"""Asks whether something can happen at an op, given all that must hold for the op to run."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from transformd.interpreter.analysis.formulas import (
    FALSE,
    TRUE,
    Formula,
    all_equal,
    all_of,
    at_most,
    equal,
    implies,
    is_plainly_false,
    less,
)
from transformd.interpreter.analysis.landmarks import is_assertion
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.subsets import spans_of
from transformd.interpreter.analysis.value_bounds import (
    BoundsReader,
    Precondition,
    Size,
    ValueBounds,
)
from transformd.interpreter.legality.conditions import PROVED, Verdict
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.legality.solver import Solution, Unsolved
from transformd.ir.core import Block, IndexType, IntegerType, Operation, Region, ShapedType, Value
from transformd.ir.core.dominance import Dominance, immediate_dominators
from transformd.ir.core.symbols import symbol_name
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.interfaces.call import CallLike
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.interfaces.region_branch import RegionBranch
from transformd.ir.interfaces.subset import SubsetOp

_MOST_CALL_PATHS = 64
_MOST_CALL_DEPTH = 6
_MOST_REMEMBERED = 200
_MOST_CHECKS = 200
_NEARBY_OPS = 16


class Question:
    """`reader` gives the forms of the values that `op` can see."""

    def __init__(self, facts: Facts, op: Operation) -> None:
        self.facts, self.op = facts, op
        self.reader = BoundsReader(is_thorough=True)
        self.uses_shapes = False
        self._nearby: Formula | None = None
        self._settings: list[Formula] | None = None

    def search(self, event: Formula, *shown: Form) -> Solution | Unsolved:
        """A way for `event` to happen. The solution has values for `shown` too."""
        if is_plainly_false(event):
            return "impossible"
        if self._settings is None and self._is_ruled_out_nearby(event):
            return "impossible"
        if self._settings is None:
            found = list(islice(self._reaching(self.reader, self.op, 0), _MOST_CALL_PATHS + 1))
            if len(found) > _MOST_CALL_PATHS:
                found = list(self._reaching(self.reader, self.op, _MOST_CALL_DEPTH))
            self._settings = found
        best: Solution | Unsolved = "impossible"
        for setting in self._settings:
            whole = all_of([event, setting])
            if is_plainly_false(whole):
                continue
            answer = self.facts.solver.solve(whole, *shown)
            if isinstance(answer, Solution) and answer.is_exact:
                return answer
            best = best if answer == "impossible" else "unknown"
        return best

    def _is_ruled_out_nearby(self, event: Formula) -> bool:
        """Most questions need no more than this, whatever the size of the function."""
        op, reader = self.op, self.reader
        if self._nearby is None:
            ahead = (peer for each in (op, *op.ancestors()) for peer in _just_before(each))
            asserted = [precondition(reader, each) for each in ahead if is_assertion(each)]
            self._nearby = all_of([path_to(reader, op, op.enclosing(FunctionLike)), *asserted])
        whole = all_of([event, self._nearby])
        if is_plainly_false(whole):
            return True
        return self._nearby != TRUE and self.facts.solver.solve(whole) == "impossible"

    @property
    def proof(self) -> Verdict:
        """The verdict once every search has come out impossible."""
        return Verdict("proved", "for the sizes in `shapes`") if self.uses_shapes else PROVED

    def _reaching(self, reader: BoundsReader, op: Operation, depth: int) -> Iterator[Formula]:
        """What holds when `op` runs: one formula for each chain of calls that leads to it."""
        landmarks, function = self.facts.landmarks, op.enclosing(FunctionLike)
        asserted = self._asserted(reader, op)
        here = all_of([path_to(reader, op, function), *asserted, *self._remembered(reader, op)])
        if function is None:
            yield here
            return
        arguments = function.body.entry.arguments
        if stated := self._stated_sizes(reader, function):
            yield all_of([here, stated])
        elif landmarks.has_other_callers(function):
            yield here
        elif depth >= _MOST_CALL_DEPTH:
            yield all_of([here, reader.undecidable()])
        else:
            for call in landmarks.calls(function):
                caller = BoundsReader(is_thorough=True)
                passed = [
                    _pinned(_measures(reader, argument), _measures(caller, value))
                    for argument, value in zip(arguments, call.arguments(), strict=True)
                ]
                for setting in self._reaching(caller, call.op, depth + 1):
                    yield all_of([here, *passed, setting])

    def _asserted(self, reader: BoundsReader, op: Operation) -> Iterator[Formula]:
        """What follows from having got past the assertions on the way to `op`."""
        dominance, count = Dominance(), 0
        for check in self.facts.landmarks.checks_beside(op):
            holders = (each for each in _ifs_around(check) if _leads(each, op, dominance))
            branch = next(holders, None)
            if branch is None:
                continue
            if (count := count + 1) > _MOST_CHECKS:
                yield reader.undecidable()
                return
            with reader.perhaps():
                found = implies(path_to(reader, check, branch), self._passed(reader, check))
            yield found

    def _passed(self, reader: BoundsReader, check: Operation) -> Formula:
        """For an assertion, or a call of a function whose first block has some."""
        if (call := CallLike.of(check)) is None:
            return precondition(reader, check)
        landmarks, inner = self.facts.landmarks, BoundsReader(is_thorough=True)
        callee = landmarks.callee(call)
        assert callee
        entry = callee.regions[0].entry
        for argument, value in zip(entry.arguments, call.arguments(), strict=True):
            for own, given in zip(_quantities(argument), _measures(reader, value), strict=True):
                inner.define(own, given)
        asserted = [each for each in landmarks.assertions_in(callee) if each.block is entry]
        with inner.perhaps():
            return all_of([precondition(inner, each) for each in asserted[:_MOST_CHECKS]])

    def _stated_sizes(self, reader: BoundsReader, function: FunctionLike) -> Formula | None:
        """Shapes that the function's type rules out would prove anything, so they are ignored."""
        shapes = self.facts.shapes.get(symbol_name(function) or "")
        measures = [_measures(reader, each) for each in function.body.entry.arguments]
        if not shapes or len(shapes) != len(measures):
            return None
        rows = [(own, reader.forms(row)) for own, row in zip(measures, shapes, strict=True) if row]
        if any(len(own) != len(row) or all_equal(own, row) == FALSE for own, row in rows):
            return None
        self.uses_shapes = True
        return all_of(_pinned(*pair) for pair in rows)

    def _remembered(self, reader: BoundsReader, op: Operation) -> Iterator[Formula]:
        for each in (op, *op.ancestors()):
            pairs = self.facts.equal_sizes.get(each.block, []) if each.block else []
            for pair in pairs[-_MOST_REMEMBERED:]:
                if all(value.block and value.block.region for value, _ in pair):
                    yield equal(reader.form(Size(*pair[0])), reader.form(Size(*pair[1])))


def _pinned(inputs: list[Form], given: list[Form]) -> Formula:
    """The inputs are no longer free, so a witness does not name them."""
    for each in inputs:
        if each.terms:
            each.newest.name = None
    return all_equal(inputs, given)


def _quantities(value: Value) -> list[Value | Size]:
    """Its sizes, or the number that it is."""
    if isinstance(value.type, ShapedType):
        return [Size(value, axis) for axis in range(value.type.rank)]
    return [value] if isinstance(value.type, IndexType | IntegerType) else []


def _measures(reader: BoundsReader, value: Value) -> list[Form]:
    return reader.forms(_quantities(value))


def _just_before(op: Operation) -> Iterator[Operation]:
    if not isinstance(op, FunctionLike):
        for _ in range(_NEARBY_OPS):
            if op.previous is None:
                return
            yield (op := op.previous)


def _ifs_around(op: Operation) -> Iterator[Operation]:
    """The op, and each op around it whose running decides whether it runs."""
    yield op
    while (holder := op.parent) and RegionBranch.of(holder) and not LoopLike.of(holder):
        if any(len(region.blocks) > 1 for region in holder.regions):
            return
        yield (op := holder)


def _leads(first: Operation, op: Operation, dominance: Dominance) -> bool:
    """Whether `first` has run to its end, whenever `op` starts."""
    home = first.block
    for peer in (op, *op.ancestors()) if home else ():
        if peer.block is home:
            return first.is_before(peer)
        if home and peer.block and peer.block.region is home.region:
            return dominance.block_dominates(home, peer.block)
    return False


def path_to(reader: BoundsReader, op: Operation, start: Operation | None) -> Formula:
    """What the loops and branches between `start` and an op inside it say when that op runs."""
    found: list[Formula] = []
    while op is not start and op.block and op.block.region and (holder := op.parent):
        found += _jumps_to(reader, op.block)
        if not isinstance(holder, FunctionLike):
            found.append(entering(reader, holder, op.block.region))
        op = holder
    return all_of(found)


def _jumps_to(reader: BoundsReader, block: Block) -> Iterator[Formula]:
    seen: set[Block] = set()
    dominators: dict[Block, Block] = {}
    while block.region and block is not block.region.entry and block not in seen:
        seen.add(block)
        if list(block.jumps.values()) != [1]:
            yield reader.undecidable()
            dominators = dominators or immediate_dominators(block.region)
            block = dominators.get(block, block)
            continue
        [jump] = block.jumps
        model = ValueBounds.of(jump)
        taken = model.branching(reader, jump.successors.index(block)) if model else None
        yield reader.undecidable() if taken is None else taken
        assert jump.block
        block = jump.block


def entering(reader: BoundsReader, op: Operation, region: Region) -> Formula:
    """When a region of `op` runs at least once."""
    if loop := LoopLike.of(op):
        if loop.always_runs(region):
            return TRUE
        if (ranges := loop.ranges()) is None:
            return reader.undecidable()
        found = []
        for limits in map(reader.limits, ranges):
            found += (
                [less(*pair) for pair in product(*limits)] if limits else [reader.undecidable()]
            )
        return all_of(found)
    model = ValueBounds.of(op)
    stated = model.entering(reader, region) if model else None
    return reader.undecidable() if stated is None else stated


def precondition(reader: BoundsReader, op: Operation) -> Formula:
    """What must hold for `op` itself to be defined."""
    if model := Precondition.of(op):
        return model.formula(reader)
    if (access := SubsetOp.of(op)) is None:
        return TRUE
    if (subset := access.subset()) is None:
        return reader.undecidable()
    found = []
    for span, whole in zip(spans_of(reader, subset), reader.sizes(access.container), strict=True):
        found += [at_most(0, span.start), at_most(0, span.size), less(span.last, whole)]
        found.append(TRUE if at_most(0, span.stride) == TRUE else at_most(0, span.last))
    return all_of(found)
