"""Unrolls a loop, and merges the copies of the loops inside it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.build.arithmetic import binary
from transformd.interpreter.build.regions import is_bare
from transformd.interpreter.legality.judge import require
from transformd.interpreter.legality.loop_order import Jammable
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.loops import affine_trips
from transformd.interpreter.transforms.loops.parts import (
    LoopT,
    allow_regrouped_updates,
    as_scf,
    carrying_more,
    control_operands,
    inline_trips,
    literal,
    number,
    require_fits,
)
from transformd.interpreter.transforms.loops.unrolling import affine_offset, reserve_copies
from transformd.interpreter.transforms.overflow_flags import allow_wrapping
from transformd.ir.core import FloatAttr, FloatType, IRMapping, Operation, Value
from transformd.ir.dialects import affine, arith, scf
from transformd.ir.interfaces.loop_like import ForLoop
from transformd.ir.interfaces.reduction import Combining
from transformd.ir.rewrite import Point, Rewriter


def unroll_and_jam(rewriter: Rewriter, loop: ForLoop, factor: int) -> None:
    with rewriter.at(Point.before(loop), loop.location):
        if isinstance(loop, affine.For):
            _jam_affine(rewriter, loop, factor)
        elif factor > 1:
            _jam_counted(rewriter, as_scf(loop), factor)


def _jam_counted(rewriter: Rewriter, loop: scf.For, factor: int) -> None:
    _require_rectangular(loop)
    [trips], step, type = trip_counts(loop), literal(loop, loop.step), loop.step.type
    if loop.results:
        raise CannotApply("the loop carries values from one iteration to the next")
    if trips is None or step is None:
        raise CannotApply("the trip count is not a constant: tile the loop by the factor first")
    factor = min(factor, trips)
    if not trips or is_bare(loop.body.entry):
        return
    if trips % factor:
        raise CannotApply(f"the factor {factor} does not divide the trip count {trips}")
    if trips > factor:
        require_fits(loop, step * factor, "the unrolled step")
    _require_jammable(rewriter, loop, factor)
    reserve_copies(rewriter, loop, factor)
    number(rewriter, factor, type)  # unused, but mlir-opt's text has it
    if factor > 1:
        rewriter.update(loop, step=number(rewriter, step * factor, type))
    variable = loop.induction_variable
    jammer = _Jammer(
        rewriter,
        variable,
        factor,
        lambda n: binary(rewriter, arith.AddI, variable, number(rewriter, n * step, type)),
    )
    jammer.repeat_body(loop)
    inline_trips(rewriter, loop, trips // factor)


def _jam_affine(rewriter: Rewriter, loop: affine.For, factor: int) -> None:
    if factor > 1 and is_bare(loop.body.entry):
        return
    if factor > 1:
        has_remainder = affine_trips.needs_remainder(loop, factor)
        _require_rectangular(loop)
        combiners = [_combiner(loop, lane) for lane in range(len(loop.results))]
        _require_jammable(rewriter, loop, factor)
        reserve_copies(rewriter, loop, factor)
        if has_remainder:
            affine_trips.split_remainder(rewriter, loop, factor)
        for running in loop.iter_args:
            allow_wrapping(rewriter, running)
        variable, step = loop.induction_variable, loop.step
        rewriter.update(loop, step=step * factor)
        jammer = _Jammer(
            rewriter, variable, factor, lambda n: affine_offset(rewriter, variable, n * step)
        )
        seeds = [_seed(rewriter, *each) for each in zip(combiners, loop.inits, strict=True)]
        loop = jammer.jam(loop, seeds * (factor - 1))
        _join_accumulators(rewriter, loop, combiners)
    affine_trips.inline_if_single(rewriter, loop)


def _require_jammable(rewriter: Rewriter, loop: ForLoop, factor: int) -> None:
    if factor > 1 and loop.effects() and any(True for _ in _inner_loops(loop)):
        require(rewriter, Jammable(loop, factor))
        allow_regrouped_updates(rewriter, loop)


def _inner_loops(loop: ForLoop) -> Iterator[ForLoop]:
    for op in loop.body.entry:
        if isinstance(op, type(loop)):
            yield op
            yield from _inner_loops(op)


def _require_rectangular(loop: ForLoop) -> None:
    for inner in _inner_loops(loop):
        if any(map(loop.defines_inside, control_operands(inner))):
            raise CannotApply(
                "the bounds of an inner loop are computed inside the target, so its copies may "
                "differ: hoist them first, with `transform.apply_licm`"
            )


def _combiner(loop: affine.For, lane: int) -> Operation:
    carried, result = loop.iter_args[lane], loop.body.entry.terminator.operands[lane]
    op = result.op
    is_private = carried.has_one_use and result.has_one_use and op in carried.uses
    model = Combining.of(op)
    if not (op and model and model.neutral() and is_private) or model.kind == "xor":
        raise CannotApply(f"carried value #{lane} is not a plain sum, product, minimum or maximum")
    return op


def _seed(rewriter: Rewriter, combiner: Operation, init: Value) -> Value:
    """What a further accumulator starts from."""
    model = Combining.of(combiner)
    assert model
    if model.is_idempotent:
        return init
    value = model.neutral()
    if isinstance(init.type, FloatType) and model.kind == "add":
        value = FloatAttr.of(-0.0, init.type)  # which keeps the sign of a zero sum
    return rewriter.create(arith.Constant, value=value, result=init.type).result


def _join_accumulators(
    rewriter: Rewriter, loop: affine.For, combiners: Sequence[Operation]
) -> None:
    with rewriter.at(Point.after(loop)):
        for lane, combiner in enumerate(combiners):
            first, *others = loop.results[lane :: len(combiners)]
            total, users = first, dict(first.uses)
            for other in reversed(others):
                total = rewriter.insert(IRMapping().clone(combiner, [total, other])).results[0]
            rewriter.replace_uses(first, total, users.__contains__)


class _Jammer:
    """Keeps, for each copy of the outer loop's body, what became of its values."""

    def __init__(
        self, rewriter: Rewriter, variable: Value, factor: int, counter: Callable[[int], Value]
    ) -> None:
        self.rewriter = rewriter
        self.variable = variable
        self.counter = counter
        self.copies = [IRMapping() for _ in range(factor - 1)]

    def jam(self, loop: LoopT, inits: Sequence[Value]) -> LoopT:
        """Makes `loop` run every copy. `inits` start the values that the further copies carry."""
        count, yielded = len(loop.results), list(loop.body.entry.terminator.operands)
        if inits:
            loop = carrying_more(self.rewriter, loop, inits, yielded * len(self.copies))
        for values in (loop.iter_args, loop.results):
            for n, copy in enumerate(self.copies, 1):
                copy.values.update(zip(values[:count], values[n * count :], strict=False))
        self.repeat_body(loop)
        end = loop.body.entry.terminator
        self.rewriter.set_operands(
            end, [*end.operands[:count], *self._copied(end, end.operands[:count])]
        )
        return loop

    def repeat_body(self, loop: ForLoop) -> None:
        ops = loop.body.entry.without_terminator()
        for is_loop, group in groupby(ops, lambda op: isinstance(op, type(loop))):
            run = list(group)
            if not is_loop:
                self._repeat(run)
            for inner in run if is_loop else ():
                assert isinstance(inner, ForLoop)
                self.jam(inner, self._copied(inner, inner.inits))

    def _repeat(self, run: Sequence[Operation]) -> None:
        with self.rewriter.at(Point.after(run[-1])):
            for n, copy in enumerate(self.copies, 1):
                if self.variable.uses:
                    copy.values[self.variable] = self.counter(n)
                for op in run:
                    self.rewriter.clone(op, copy)

    def _copied(self, user: Operation, values: Sequence[Value]) -> list[Value]:
        """Each copy's version of `values`, for use by `user`."""
        with self.rewriter.at(Point.before(user)):
            return [
                self.counter(n) if value is self.variable else copy[value]
                for n, copy in enumerate(self.copies, 1)
                for value in values
            ]
