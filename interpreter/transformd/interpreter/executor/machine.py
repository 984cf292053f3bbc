"""Compiles each block once into a list of closures, and runs them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import index, itemgetter
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from transformd.interpreter.executor.buffers import (
    Allocation,
    Buffer,
    Frame,
    RaceWatch,
    Storage,
    reach,
    row_major,
)
from transformd.interpreter.executor.disturbance import disturbing
from transformd.interpreter.executor.faults import CannotRun, Fault, Stop
from transformd.interpreter.executor.homes import Homes, Plan
from transformd.interpreter.executor.meter import ARRAY_OP, Meter
from transformd.interpreter.executor.ownership import can_take, last_uses
from transformd.interpreter.executor.rules import Run, find_rule
from transformd.interpreter.executor.values import (
    Datum,
    DType,
    Shape,
    copy_of,
    data_of,
    mask_of,
    native_dtype,
    partial,
    require_rank,
    require_sizes,
    spell_shape,
    undefined,
)
from transformd.ir.core import (
    DYNAMIC,
    Block,
    ComplexType,
    FloatType,
    MemRefType,
    Operation,
    Region,
    ShapedType,
    Type,
    Value,
    VectorType,
)
from transformd.ir.core.symbols import Symbols
from transformd.ir.core.types import element_of
from transformd.ir.dialects.layouts import strided_layout

if TYPE_CHECKING:
    from transformd.interpreter.executor.inputs import Signs
    from transformd.interpreter.executor.sampling import Sampling
    from transformd.interpreter.executor.stand_ins import Event, Identity, StandIns
    from transformd.interpreter.executor.verdicts import FaultKind

VSCALE = 2
_GARBAGE = 23
_DEEPEST_CALL = 50

Body = Callable[..., Sequence[Datum]]
T = TypeVar("T")


class Machine:
    """One run. The keywords serve comparisons.

    - `is_wide`: every float is an f64, and only `truncf` rounds.
    - `is_lenient`: zero times anything is zero, and `maxnumf` and `minnumf` of NaNs alone are their
      neutral infinities. Padding is allowed to change just that.
    - `sampling`: which loops over tiles are shortened.
    - `has_garbage`: what was never written holds a number, so undefined can only mean left out.
    - `disturbed`: an op whose outputs are altered, to see whether that shows.
    - `plan`: how the tensors would be bufferized, to follow where they lie.
    """

    def __init__(
        self,
        meter: Meter,
        *,
        is_wide: bool = False,
        is_lenient: bool = False,
        sampling: Sampling | None = None,
        has_garbage: bool = False,
        stand_ins: StandIns | None = None,
        disturbed: Operation | None = None,
        plan: Plan | None = None,
    ) -> None:
        self.meter = meter
        self.is_wide, self.is_lenient = is_wide, is_lenient
        self.sampling, self.has_garbage, self.has_skipped = sampling, has_garbage, False
        self.stand_ins, self.disturbed = stand_ins, disturbed
        self.signs: Signs = "mixed"
        self.stand_in_runs: Counter[Identity] = Counter()
        self.events: list[Event] = []
        self.allocations: list[Allocation] = []
        self.frame = Frame()
        self.homes = Homes(self, plan) if plan and plan.uses else None
        self.hazards: dict[FaultKind, Fault] = {}
        """The first of each kind. A hazard is a fault that only bufferizing or lowering brings out,
        so the run goes on."""
        self.compiled: dict[Block | Region, None] = {}
        self.ran: set[Block | Region] = set()
        """The blocks that ran, and the empty regions that were chosen."""
        self.has_disturbed = False
        """False if the op gave no elements, or has no run of its own, as in a contraction."""
        self.values: dict[object, Datum] = {}
        self.symbols = Symbols()
        self.globals: dict[Operation, Datum] = {}
        self.printed: list[Datum] = []
        self.watches: list[RaceWatch] = []
        self.longest_reduction = 1
        self.has_narrowed = False
        self._foldable: set[Value] = set()
        self._functions: dict[Operation, Body] = {}
        self._calls: list[Operation] = []
        self._repeats = 1
        """The product of the trip counts of the loops that are in their first iteration."""

    def call(self, function: Operation, arguments: Sequence[Datum]) -> Sequence[Datum]:
        if not function.regions[0].blocks:
            raise CannotRun(f"calls {function.attributes['sym_name']}, which has no body")
        if len(self._calls) > _DEEPEST_CALL:
            raise CannotRun(f"nests calls more than {_DEEPEST_CALL} deep")
        if function not in self._functions:
            with self.meter.once():
                self._functions[function] = self.region(function.regions[0])
        outer = dict(self.values) if function in self._calls else {}
        self.meter.charge(30 * len(outer))
        self._calls.append(function)
        with np.errstate(all="ignore"), self.stack_scope():
            results = self._functions[function](*arguments)
        self._calls.pop()
        self.values.update(outer)
        return results

    @contextmanager
    def stack_scope(self) -> Iterator[None]:
        outer, self.frame = self.frame, Frame()
        yield
        self.frame.is_over, self.frame = True, outer

    def note_hazard(self, fault: Fault, op: Operation | None) -> None:
        fault.op = op
        self.hazards.setdefault(fault.kind, fault)

    def release(self) -> None:
        """The closures form cycles, so their arrays would outlive the run, and its budget."""
        self.values.clear()
        self._functions.clear()
        self.watches.clear()

    def region(self, region: Region) -> Body:
        """A function from the region's arguments to the operands of the op that leaves it."""
        entry = region.entry
        if not entry.successors and find_rule(entry.terminator) is None:
            return self.block(entry)
        blocks = {block: self.block(block) for block in region.blocks}
        jumps = {
            block: self.compile(block.terminator)[0]
            for block in region.blocks
            if block.successors or find_rule(block.terminator)
        }

        def run(*arguments: Datum) -> Sequence[Datum]:
            block, values = entry, blocks[entry](*arguments)
            while block in jumps:
                block, passed = jumps[block](*values)
                values = blocks[block](*passed)
            return values

        return run

    def block(
        self,
        block: Block,
        ops: Iterable[Operation] | None = None,
        yields: Sequence[Value] | None = None,
    ) -> Body:
        """`ops` and `yields` run a part of the block."""
        values, charge, parameters = self.values, self.meter.charge, block.arguments
        steps, cost, dying = [], 1_000, last_uses(block)
        self.compiled[block], note_run = None, self.ran.add
        for op in block.without_terminator() if ops is None else ops:
            run, work = self.compile(op)
            cost += work
            only = op.results[0] if len(op.results) == 1 else None
            steps.append((op, run, _fetcher(op.operands), only))
            steps += [(op, self._forget(each), _fetcher(()), None) for each in dying.get(op, ())]
        leave = _fetcher(block.terminator.operands if yields is None else yields)

        def body(*arguments: Datum) -> Sequence[Datum]:
            charge(cost)
            note_run(block)
            values.update(zip(parameters, arguments, strict=True))
            try:
                for op, run, fetch, only in steps:
                    if only is not None:
                        values[only] = run(*fetch(values))
                    elif (results := run(*fetch(values))) is not None:
                        values.update(zip(op.results, results, strict=True))
            except Stop as stop:
                stop.op = stop.op or op
                raise
            except (ArithmeticError, LookupError, TypeError, ValueError, MemoryError) as error:
                # Valid IR can hold what no rule foresees. That must never pass for a verdict.
                gap = CannotRun(f"is beyond the executor ({error})")
                gap.op = op
                raise gap from error
            return leave(values)

        return body

    def _forget(self, value: Value) -> Run:
        return lambda: self.values.__delitem__(value)

    def compile(self, op: Operation) -> tuple[Run, int]:
        """The function from the op's operands to its results, and the work that a call takes."""
        try:
            if self.stand_ins and op in self.stand_ins.identities:
                return self.stand_ins.compile(op, self), ARRAY_OP
            rule = find_rule(op)
            if rule is None:
                raise CannotRun("is an op that the executor does not know")
            self.meter.charge(20_000)
            for type in op.result_types:
                if isinstance(type, VectorType):
                    self.meter.allocate(op, math.prod(self.shape(type)), effort=0)
            run = rule.compile(op, self)
            if op is self.disturbed:
                run = disturbing(op, self, run)
            if self.is_wide:
                run = self._as_if_folded(op, run)
            return self.homes.following(op, run) if self.homes else run, rule.cost + _lanes(op)
        except Stop as stop:
            stop.op = stop.op or op
            raise

    def _as_if_folded(self, op: Operation, run: Run) -> Run:
        """What follows from constants keeps its own precision, since a fold may have rounded it."""
        if op.regions or len(op.results) != 1 or not self._foldable.issuperset(op.operands):
            return run
        result = op.results[0]
        if op.dialect not in ("arith", "math", "tensor", "vector"):
            return run
        self._foldable.add(result)
        if not (op.operands and isinstance(element := element_of(result.type), FloatType)):
            return run
        native = native_dtype(element)

        def rounded(*operands: Datum) -> Datum:
            value = run(*operands)
            return partial(data_of(value).astype(native).astype(np.float64), mask_of(value))

        return rounded

    def dtype(self, type: Type) -> DType:
        """Of a scalar type, or of the scalars in a container."""
        scalar = element_of(element_of(type))
        native = native_dtype(scalar)
        if self.is_wide and isinstance(scalar, FloatType | ComplexType):
            return np.dtype(np.float64 if isinstance(scalar, FloatType) else np.complex128)
        return native

    def shape(self, type: Type, dynamic_sizes: Iterable[Datum] = ()) -> Shape:
        if isinstance(type, VectorType) and type.is_scalable:
            pairs = zip(type.shape, type.scalable, strict=True)
            return tuple(size * VSCALE if scalable else size for size, scalable in pairs)
        if not isinstance(type, ShapedType):
            return ()
        require_rank(type.rank)
        given = iter(dynamic_sizes)
        return require_sizes([index(next(given)) if n == DYNAMIC else n for n in type.shape])

    def integers(self, mixed: Sequence[int | Value]) -> Callable[[], Sequence[int]]:
        """Reads a list of static and dynamic integers."""
        values = self.values
        if all(isinstance(each, int) for each in mixed):
            return lambda: mixed  # type: ignore[return-value]
        return lambda: [n if isinstance(n, int) else index(values[n]) for n in mixed]

    def copy(self, site: object, value: Datum) -> Datum:
        data = data_of(value)
        if isinstance(data, np.ndarray):
            self.meter.allocate(site, data.size, data.itemsize)
            return copy_of(value)
        return value

    def taker(self, op: Operation, value: Value) -> Callable[[Datum], Datum]:
        """Makes an operand `op`'s own to write into, copying it unless no one else can see it."""
        if can_take(op, value):
            return lambda datum: datum
        return lambda datum: self.copy((op, value), datum)

    def allocate(self, site: object, type: Type, shape: Shape, gap: int = 0) -> Buffer:
        """A buffer of undefined contents, laid out as `type` says.

        Where that leaves a stride open, `gap` elements lie unused between the rows.
        """
        offset, strides = 0, row_major(shape)
        if isinstance(type, MemRefType) and type.layout is not None:
            offset, strides = _placement(type, shape, gap)
        first, last = reach(offset, shape, strides) if math.prod(shape) else (0, -1)
        if first < 0:
            raise CannotRun(f"lays out {spell_shape(shape)} before the start of its memory")
        flat, dtype = (last + 1, *self.shape(element_of(type))), self.dtype(type)
        self.meter.allocate(site, math.prod(flat), dtype.itemsize + 1)
        if self.has_garbage:
            contents = np.full(flat, _GARBAGE).astype(dtype), np.zeros(flat, bool)
        else:
            contents = np.zeros(flat, dtype), np.ones(flat, bool)
        return Buffer(Storage(*contents, self.watches), offset, shape, strides)

    def on_heap(self, op: Operation, buffer: Buffer) -> Buffer:
        """Notes that a new buffer must be freed."""
        buffer.storage.allocation = Allocation(op)
        self.allocations.append(buffer.storage.allocation)
        return buffer

    def unset(self, shape: Shape, dtype: DType) -> Datum:
        """A value that nothing has written."""
        if self.has_garbage:
            return np.broadcast_to(np.array(_GARBAGE).astype(dtype), shape)[()]
        return undefined(shape, dtype)

    def buffer_of(self, site: object, type: Type, contents: Datum, gap: int = 0) -> Buffer:
        shape = np.shape(contents)
        rank = len(shape) - len(self.shape(element_of(type)))
        buffer = self.allocate(site, type, shape[:rank], gap)
        buffer[...] = contents
        return buffer

    def paced(self, items: Iterable[T], count: int) -> Iterator[T]:
        """Yields a loop's iterations, and gives up early if the first shows they cannot fit."""
        meter, iterator = self.meter, iter(items)
        start, outer = meter.odometer, self._repeats
        for item in iterator:
            self._repeats *= count
            yield item
            self._repeats = outer
            meter.foresee((meter.odometer - start) * (count * outer - 1))
            break
        yield from iterator

    def note_reduction(self, length: int) -> None:
        self.longest_reduction = max(self.longest_reduction, length)


def _lanes(op: Operation) -> int:
    types = (*op.operand_types, *op.result_types)
    return max((math.prod(t.shape) for t in types if isinstance(t, VectorType)), default=0)


def _placement(type: MemRefType, shape: Shape, gap: int) -> tuple[int, Shape]:
    """An offset and strides that the type allows, under which no two elements meet."""
    layout = strided_layout(type)
    if layout is None:  # no view can be taken of it, so any placement behaves alike
        return 0, row_major(shape)
    strides = list(layout.strides)
    span = 1 + sum(
        max(n - 1, 0) * abs(s) for n, s in zip(shape, strides, strict=True) if s != DYNAMIC
    )
    for axis in reversed(range(len(shape))):
        if strides[axis] == DYNAMIC:
            span += gap if axis < len(shape) - 1 else 0
            strides[axis] = span
            span *= max(shape[axis], 1)
    return (0 if layout.offset == DYNAMIC else layout.offset), tuple(strides)


def _fetcher(keys: Sequence[Value]) -> Callable[[dict[object, Datum]], Sequence[Datum]]:
    if len(keys) == 1:
        key = keys[0]
        return lambda values: (values[key],)
    return itemgetter(*keys) if keys else lambda values: ()
