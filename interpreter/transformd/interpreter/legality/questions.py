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
    is_plainly_false,
    less,
)
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.subsets import spans_of
from transformd.interpreter.analysis.value_bounds import BoundsReader, Precondition, ValueBounds
from transformd.interpreter.legality.conditions import PROVED, Verdict
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.legality.solver import Solution, Unsolved
from transformd.ir.core import Block, IndexType, IntegerType, Operation, Region, ShapedType, Value
from transformd.ir.core.symbols import symbol_name
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.interfaces.subset import SubsetOp

_MOST_CALL_PATHS = 64
_MOST_CALL_DEPTH = 6
_MOST_REMEMBERED = 200


class Question:
    """`reader` gives the forms of the values that `op` can see."""

    def __init__(self, facts: Facts, op: Operation) -> None:
        self.facts, self.op = facts, op
        self.reader = BoundsReader(is_thorough=True)
        self.uses_shapes = False
        self._settings: list[Formula] | None = None

    def search(self, event: Formula, *shown: Form) -> Solution | Unsolved:
        """A way for `event` to happen. The solution has values for `shown` too."""
        if is_plainly_false(event):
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

    @property
    def proof(self) -> Verdict:
        """The verdict once every search has come out impossible."""
        return Verdict("proved", "for the sizes in `shapes`") if self.uses_shapes else PROVED

    def _reaching(self, reader: BoundsReader, op: Operation, depth: int) -> Iterator[Formula]:
        """What holds when `op` runs: one formula for each chain of calls that leads to it."""
        landmarks, function = self.facts.landmarks, op.enclosing(FunctionLike)
        asserted = [precondition(reader, each) for each in landmarks.assertions_before(op)]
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
                if all(size.value.block and size.value.block.region for size in pair):
                    yield equal(reader.form(pair[0]), reader.form(pair[1]))


def _pinned(inputs: list[Form], given: list[Form]) -> Formula:
    """The inputs are no longer free, so a witness does not name them."""
    for each in inputs:
        if each.terms:
            each.newest.name = None
    return all_equal(inputs, given)


def _measures(reader: BoundsReader, value: Value) -> list[Form]:
    """Its sizes, or the number that it is."""
    if isinstance(value.type, ShapedType):
        return reader.sizes(value)
    return [reader.form(value)] if isinstance(value.type, IndexType | IntegerType) else []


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
    seen = set()
    while block.region and block is not block.region.entry:
        if list(block.jumps.values()) != [1] or block in seen:
            yield reader.undecidable()
            return
        seen.add(block)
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
