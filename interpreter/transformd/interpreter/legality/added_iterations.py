"""The condition that the iterations which padding adds to a structured op change no result."""

from __future__ import annotations

import math
from collections.abc import Sequence

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.analysis.formulas import TRUE, at_most, less
from transformd.interpreter.analysis.landmarks import is_assertion
from transformd.interpreter.analysis.linear_forms import Form, unknown
from transformd.interpreter.analysis.structured import fill_value, reduction_combiner
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.conditions import (
    PROVED,
    Condition,
    Verdict,
    refuted,
    unverified,
)
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.legality.questions import Question
from transformd.interpreter.legality.scalar_bodies import (
    Scalar,
    Scratch,
    differ,
    is_transparent,
    trials,
)
from transformd.interpreter.legality.scalar_solver import difference
from transformd.interpreter.legality.speculation import may_trap, traps
from transformd.interpreter.models.bounds.linalg import loop_extents
from transformd.ir.core import (
    AffineMap,
    Attribute,
    FloatAttr,
    FloatType,
    IntegerAttr,
    Operation,
    Value,
)
from transformd.ir.dialects import linalg, scf, tensor, ub
from transformd.ir.interfaces.reduction import Combining

Fillers = Sequence[Attribute | None]


class AddsNothing(Condition):
    """That `loops` may run further. `fillers` has what each operand is padded with, if it is."""

    way_out = (
        "pad with a value that the body ignores, such as -inf for a maximum or a sum of exp; or "
        "tile the op and vectorize it under a mask, which needs no padding"
    )

    def __init__(self, op: linalg.Structured, loops: Sequence[int], fillers: Fillers) -> None:
        super().__init__(op, "the iterations that padding adds change no result")
        self.nest, self.loops, self.fillers = op, loops, fillers

    def decide(self, facts: Facts) -> Verdict:
        op, doubt = self.nest, None
        for loop in self.loops:
            added = _Added(op, loop, self.fillers)
            verdicts = [added.cannot_trap(facts)]
            for init, map in enumerate(op.maps[op.num_inputs :]):
                if loop not in map.positions:
                    verdicts.append(added.keeps(facts, init))
            for verdict in verdicts:
                if verdict.outcome == "refuted":
                    return verdict
                doubt = doubt or (verdict if verdict.outcome == "unverified" else None)
        return doubt or PROVED


class IgnoresPadding(Condition):
    """That the padding of an op's one init may hold any value, once it is no longer reset."""

    way_out = "leave the pad in its loop"
    kind = "undefined_behavior"

    def __init__(self, op: linalg.Structured) -> None:
        super().__init__(op, "no value in the padding of the accumulator has an effect or traps")
        self.nest = op

    def decide(self, facts: Facts) -> Verdict:
        body, question = self.nest.payload, Question(facts, self.op)
        old, new = (question.reader.another_run(self.op) for _ in range(2))
        moving, users = {body.arguments[-1]}, []
        for inner in body.without_terminator():
            if any(not moving.isdisjoint(each.operands) for each in inner.walk()):
                moving.update(inner.results)
                users.append(inner)
        for value in (*body.arguments, *(value for inner in body for value in inner.results)):
            if value not in moving:
                new.define(value, old.form(value))
        for inner in users:
            notes = [("the op that uses it", inner.location)]
            if inner.effects() - {"read"}:
                return unverified(f"'{inner.name}' would see what earlier trips left there", notes)
            before = {*traps(old, inner)}
            faults = (fault for fault in traps(new, inner) if fault not in before)
            if any(question.search(fault) != "impossible" for fault in faults):
                detail = f"'{inner.name}' may be undefined on what earlier trips left there"
                return unverified(detail, notes)
        return question.proof


class _Added:
    """An iteration past the end of one loop. An operand that a window slides over may be real."""

    def __init__(self, op: linalg.Structured, loop: int, fillers: Fillers) -> None:
        self.op, self.loop = op, loop
        self.fillers = [
            _worst(filler, argument) if filler and self._is_past_the_end(argument.index) else None
            for filler, argument in zip(fillers, op.payload.arguments, strict=True)
        ]

    def _is_past_the_end(self, number: int) -> bool:
        """Whether it reads only padding of an operand, as past the one window of an image."""
        op, map = self.op, self.op.maps[number]
        if self.loop in map.positions or map.num_symbols or not self._reads(map):
            return self.loop in map.positions
        reader = BoundsReader(is_thorough=True)
        point = [unknown([Form(0)]) for _ in op.iterators]
        point[self.loop] += loop_extents(reader, op)[self.loop]
        rows = zip(reader.sizes(op.operands[number]), reader.results(map, point), strict=True)
        return any(at_most(size, index) == TRUE for size, index in rows)

    def cannot_trap(self, facts: Facts) -> Verdict:
        op, body = self.op, self.op.payload
        moving = {
            each for each, map in zip(body.arguments, op.maps, strict=True) if self._reads(map)
        }
        moving.update(body.arguments[op.num_inputs :])
        risky = []
        for inner in body.without_terminator():
            if inner.effects() - {"read"} and not is_assertion(inner):
                return unverified(f"the added iterations would run '{inner.name}' too")
            inside = inner.walk()
            if any(map(self._is_own_index, inside)) or any(
                not moving.isdisjoint(each.operands) for each in inside
            ):
                moving.update(inner.results)
                risky += [inner] if may_trap(inner) else []
        if not risky:
            return PROVED
        question = Question(facts, op)
        real, reader = question.reader.another_run(op), self._reader(question.reader)
        for value in (*body.arguments, *(value for inner in body for value in inner.results)):
            if value not in moving and not isinstance(value.op, linalg.Index):
                reader.define(value, real.form(value))
        for inner in risky:
            faults = [*traps(reader, inner)]
            if faults == [*traps(real, inner)]:  # a real iteration would have trapped too
                continue
            answers = map(question.search, faults)
            if found := next((each for each in answers if each != "impossible"), None):
                notes = [("the op that may trap", inner.location)]
                if isinstance(found, str):
                    return unverified(f"'{inner.name}' may be undefined on the padding", notes)
                return refuted(f"'{inner.name}' is undefined on the padding{found.inputs}", notes)
        return question.proof

    def _reads(self, map: AffineMap) -> bool:
        return any(self.loop in index.dims for index in map.results)

    def _is_own_index(self, op: Operation) -> bool:
        return isinstance(op, linalg.Index) and op.parent is self.op and op.dim == self.loop

    def _reader(self, outer: BoundsReader) -> BoundsReader:
        reader, body = outer.another_run(self.op), self.op.payload
        for argument, filler in zip(
            body.arguments[: self.op.num_inputs], self.fillers, strict=False
        ):
            if isinstance(filler, IntegerAttr):
                reader.define(argument, Form(filler.signed))
        for index in body:
            if isinstance(index, linalg.Index):  # another loop may be past its end as well
                reader.define(index.result, unknown([Form(0)], is_exact=False))
        return reader

    def keeps(self, facts: Facts, init: int) -> Verdict:
        before, after, _ = self._step(init, is_first=True)
        if after is before or self._is_absorbed(init, after):
            return PROVED
        reader = BoundsReader(is_thorough=True)
        op, map = self.op, self.op.maps[self.op.num_inputs + init]
        extents = [n for at, n in enumerate(loop_extents(reader, op)) if at not in map.positions]
        is_first = not map.is_projected_permutation or any(less(0, n) != TRUE for n in extents)
        before, after, scratch = self._step(init, is_first=is_first)
        for chosen in trials(scratch.block.argument_types):
            if verdict := self._shown_by(init, chosen, is_first):
                return verdict
        found = difference(facts.solver, scratch.block, before, after)
        if found == "impossible":
            return PROVED
        shown = None if isinstance(found, str) else self._shown_by(init, found, is_first)
        return shown or unverified(f"the padding of loop {self.loop} may change result #{init}")

    def _step(
        self, init: int, chosen: Sequence[Scalar] = (), *, is_first: bool
    ) -> tuple[Value, Value, Scratch]:
        """An element before and after. Unless it `is_first`, a real iteration has gone before."""
        scratch = Scratch(self.op, chosen)
        state = scratch.inits()
        if not is_first:
            state = scratch.run(scratch.inputs(), state)
            maps = self.op.maps[self.op.num_inputs :]
            for other, map in enumerate(maps):
                if map is not maps[init]:  # the two iterations may see different elements of it
                    state[other] = scratch.free(state[other].type)
        return (
            state[init],
            scratch.run(scratch.inputs(self.fillers), state, self.loop)[init],
            scratch,
        )

    def _shown_by(self, init: int, chosen: Sequence[Scalar], is_first: bool) -> Verdict | None:
        if not is_transparent(self.op):
            return None
        found = differ(*self._step(init, chosen, is_first=is_first)[:2])
        change = f"each iteration added to loop {self.loop} turns {{}} into {{}} in result #{init}"
        return refuted(change.format(*found)) if found else None

    def _is_absorbed(self, init: int, after: Value) -> bool:
        """Whether it is a maximum, or the like, whose init has already met the padding's term."""
        combining = Combining.of(reduction_combiner(self.op, init))
        start = _filled_with(self.op, init)
        if not (combining and combining.is_idempotent and start and after.op):
            return False
        terms = [each for each in map(constant_scalar, after.op.operands) if each]
        if type(after.op) is not type(combining.op) or len(terms) != 1:
            return False
        scratch = Scratch(self.op)
        pair = [scratch.constant(each, each.type) for each in (start, terms[0])]
        return constant_scalar(scratch.apply(combining.op, pair)[0]) is start


def _worst(filler: Attribute | None, argument: Value) -> Attribute | None:
    """Poison is whatever the memory held. As a float, that may be a NaN, which no zero cancels."""
    if filler is not ub.POISON:
        return filler
    type = argument.type
    if isinstance(type, FloatType) and type.specials != "none":
        return FloatAttr.of(math.nan, type)
    return None


def _filled_with(op: linalg.Structured, init: int) -> Scalar | None:
    """The constant that an init held before `op`, or the earlier tiles of it, accumulated there."""
    value, result = op.inits[init], op.results[init] if op.results else None
    while result:
        if isinstance(value.op, tensor.ExtractSlice):
            value = value.op.source
            insertion = next(iter(result.uses)) if result.has_one_use else None
            if isinstance(insertion, tensor.InsertSlice) and insertion.dest is value:
                result = insertion.result
        elif value.op:
            filled = fill_value(value.op)
            return (
                constant_scalar(filled)
                if filled and filled.type is linalg.scalar_of(value.type)
                else None
            )
        else:
            loop = value.block.parent if value.block else None
            if not isinstance(loop, scf.CountedLoop) or value not in loop.iter_args:
                return None
            lane = loop.iter_args.index(value)
            if isinstance(loop, scf.For) and loop.yielded[lane] is not result:
                return None
            value, result = loop.inits[lane], loop.results[lane]
    return None
