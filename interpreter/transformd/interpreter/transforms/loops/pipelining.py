"""Software pipelining: an op of stage `s` runs its iteration `i` at time `i + s`.

The times at which every stage has work form the kernel, a loop. Those before and after it are
written out. A value that is used `age` times after it was made is carried that long by the kernel.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.build.arithmetic import binary
from transformd.interpreter.legality.judge import require
from transformd.interpreter.legality.loop_order import Pipelinable
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.loops.parts import fits, literal, number, size_of
from transformd.ir.core import IRMapping, Operation, Value
from transformd.ir.dialects import arith, scf, vector
from transformd.ir.rewrite import Point, Rewriter

Slot = tuple[Value, int]
"""A value of the body, with an iteration or an age."""


class Pipeline:
    """A legal schedule for one loop. Each op starts once its operands are ready."""

    def __init__(self, loop: scf.For, interval: int, read_latency: int) -> None:
        lower, upper, step = (literal(loop, value) for value in loop.operands[:3])
        if interval < 1 or read_latency < 0:
            raise CannotApply("`iteration_interval` must be positive, `read_latency` not negative")
        if lower is None or upper is None or step is None or loop.is_unsigned:
            raise CannotApply("the loop must be signed, with constant bounds and step")
        self.loop, self.body = loop, loop.body.entry
        self.trips = trip_counts(loop)[0] or 0
        self.lower, self.upper, self.step = lower, upper, step
        self.sources = dict(zip(loop.iter_args, loop.yielded, strict=True))
        if not all(value.op and value.block is self.body for value in loop.yielded):
            raise CannotApply("each value that the loop yields must be computed in its body")
        cycles = self._cycles(read_latency, most_latency=max(0, upper - lower - 1))
        self.stages = {op: cycle // interval for op, cycle in cycles.items()}
        self.offsets = {op: cycle % interval for op, cycle in cycles.items()}
        self.order = sorted(cycles, key=self.offsets.__getitem__)
        self.depth = max(self.stages.values(), default=0)
        if not cycles or self.trips < self.depth:
            raise CannotApply(
                f"a schedule of {self.depth + 1} stages needs a body, and {self.depth} iterations: "
                "lower `read_latency` or raise `iteration_interval`"
            )
        self._require_operands_ready()

    def _inputs(self, op: Operation) -> Iterator[Value]:
        """What `op`, or an op inside it, takes from the body."""
        values = (value for inner in op.walk() for value in inner.operands)
        return (value for value in values if value.block is self.body)

    def _cycles(self, read_latency: int, most_latency: int) -> dict[Operation, int]:
        cycles: dict[Operation, int] = {}
        for op in self.body.without_terminator():
            producers = [value.op for value in (*op.operands, *self._inputs(op)) if value.op]
            cycles[op] = max(
                (
                    cycles.get(each, 0)
                    + min(
                        read_latency if isinstance(each, vector.TransferRead) else 1, most_latency
                    )
                    for each in producers
                ),
                default=0,
            )
        return cycles

    def _producer(self, value: Value) -> Operation:
        op = self.sources.get(value, value).op
        assert op
        return op

    def _stage(self, value: Value) -> int:
        """An iteration argument is made by the iteration before."""
        return self.stages[self._producer(value)] - (value in self.sources)

    def _ages(self, op: Operation) -> Iterator[Slot]:
        for value in self._inputs(op):
            if value is not self.loop.induction_variable:
                yield value, self.stages[op] - self._stage(value)

    def _require_operands_ready(self) -> None:
        after = {op: at for at, op in enumerate(self.order)}
        for op in self.order:
            for value, age in self._ages(op):
                if (age, after[op]) <= (0, after[self._producer(value)]):
                    raise CannotApply(
                        f"'{op.name}' would run before the iteration that makes its operand is "
                        "done: raise `iteration_interval`"
                    )

    # Building.

    def build(self, rewriter: Rewriter) -> scf.For:
        """Replaces the loop, and returns the kernel."""
        loop, depth, trips = self.loop, self.depth, self.trips
        if loop.effects():
            require(rewriter, Pipelinable(loop, self.stages, self.offsets))
        rewriter.budget.reserve_ops((size_of([loop]) + 4) * (depth + 1), loop.location)
        variable, slots = loop.induction_variable, self._slots()
        with rewriter.at(Point.before(loop), loop.location):
            known = {(arg, 0): init for arg, init in zip(loop.iter_args, loop.inits, strict=True)}
            for time in range(depth):
                known[variable, time] = self._advanced(rewriter, loop.lower_bound, time)
                self._run(rewriter, known, time)
            inits = [self._find(known, v, depth - age - self._stage(v)) for v, age in slots]
            kernel = self._kernel(rewriter, slots, inits)
            known = {
                (value, trips - age - self._stage(value)): result
                for (value, age), result in zip(slots, kernel.results, strict=True)
            }
            for iteration, counter in enumerate(self._last_counters(rewriter), trips - depth):
                known[variable, iteration] = counter
            for time in range(trips, trips + depth):
                self._run(rewriter, known, time)
        rewriter.replace(loop, [self._find(known, argument, trips) for argument in loop.iter_args])
        return kernel

    def _slots(self) -> list[Slot]:
        """What the kernel carries: the loop's own values, then each other one, oldest first."""
        oldest: dict[Value, int] = {}
        for value, age in (slot for op in self.order for slot in self._ages(op)):
            if age:
                oldest[value] = max(age, oldest.get(value, 0))
        return [(argument, 1) for argument in self.sources] + [
            (value, age)
            for value, most in oldest.items()
            for age in range(most, value in self.sources, -1)
        ]

    def _find(self, known: dict[Slot, Value], value: Value, iteration: int) -> Value:
        return known.get((value, iteration)) or known[self.sources[value], iteration - 1]

    def _advanced(self, rewriter: Rewriter, start: Value, steps: int) -> Value:
        return binary(rewriter, arith.AddI, start, self._distance(rewriter, steps))

    def _distance(self, rewriter: Rewriter, steps: int) -> Value:
        return binary(
            rewriter, arith.MulI, self.loop.step, number(rewriter, steps, self.loop.step.type)
        )

    def _copy(
        self, rewriter: Rewriter, op: Operation, stand_in: Callable[[Value], Value]
    ) -> Operation:
        inputs = dict.fromkeys(self._inputs(op))
        return rewriter.clone(op, IRMapping((value, stand_in(value)) for value in inputs))

    def _run(self, rewriter: Rewriter, known: dict[Slot, Value], time: int) -> None:
        for op in self.order:
            if 0 <= (iteration := time - self.stages[op]) < self.trips:
                copy = self._copy(rewriter, op, partial(self._find, known, iteration=iteration))
                for old, new in zip(op.results, copy.results, strict=True):
                    known[old, iteration] = new

    def _kernel(self, rewriter: Rewriter, slots: list[Slot], inits: list[Value]) -> scf.For:
        loop = self.loop
        if fits(loop, self.upper - self.depth * self.step):
            unfinished = self._distance(rewriter, self.depth)
            upper = binary(rewriter, arith.SubI, loop.upper_bound, unfinished)
        else:  # the kernel is empty, and its end would wrap
            upper = loop.lower_bound
        kernel = rewriter.insert(
            scf.For.empty(loop.location, loop.lower_bound, upper, loop.step, inits)
        )
        held = dict(zip(slots, kernel.iter_args, strict=True))

        def aged(value: Value, age: int) -> Value:
            return held[value, age] if age else held[self.sources.get(value, value), 0]

        def seen_from(stage: int, value: Value) -> Value:
            if value is loop.induction_variable:
                return self._advanced(rewriter, kernel.induction_variable, self.depth - stage)
            return aged(value, stage - self._stage(value))

        with rewriter.at(Point.end(kernel.body.entry)):
            for op in self.order:
                copy = self._copy(rewriter, op, partial(seen_from, self.stages[op]))
                held |= {(old, 0): new for old, new in zip(op.results, copy.results, strict=True)}
            rewriter.insert(scf.Yield([aged(value, age - 1) for value, age in slots]))
        return kernel

    def _last_counters(self, rewriter: Rewriter) -> Iterator[Value]:
        """The induction variables of the unfinished iterations, spelled as mlir-opt spells them."""
        lower, upper, step = self.loop.operands[:3]
        if not fits(self.loop, self.upper - self.lower + self.step - 1):  # that spelling would wrap
            for trip in range(self.trips - self.depth, self.trips):
                yield number(rewriter, self.lower + trip * self.step, step.type)
            return
        zero, one = number(rewriter, 0, step.type), number(rewriter, 1, step.type)
        falls = rewriter.create(arith.CmpI, predicate="slt", lhs=step, rhs=zero).result
        rounding = rewriter.insert(
            arith.Select([falls, one, number(rewriter, -1, step.type)], [step.type])
        )
        span = binary(rewriter, arith.AddI, binary(rewriter, arith.SubI, upper, lower), step)
        trips = binary(
            rewriter, arith.DivSI, binary(rewriter, arith.AddI, span, rounding.result), step
        )
        done = binary(rewriter, arith.SubI, trips, number(rewriter, self.depth, step.type))
        iteration = binary(rewriter, arith.MaxSI, zero, done)
        for _ in range(self.depth):
            yield binary(rewriter, arith.AddI, lower, binary(rewriter, arith.MulI, step, iteration))
            iteration = binary(rewriter, arith.AddI, iteration, one)
