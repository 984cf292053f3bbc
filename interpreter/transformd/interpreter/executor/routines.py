"""Runs the body of a launch as a generator, which stops at each barrier.

Only the ops on the way to a barrier, or to an allocation that a block shares, are interpreted here.
The stretches between them are compiled as any other code is.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING

from transformd.interpreter.executor.buffers import Buffer
from transformd.interpreter.executor.faults import CannotRun
from transformd.interpreter.executor.loops import span
from transformd.interpreter.executor.semantics.affine import loop_bound
from transformd.interpreter.executor.semantics.func import resolve
from transformd.interpreter.executor.team_watch import TeamWatch
from transformd.interpreter.executor.values import Datum
from transformd.ir.core import INDEX, Block, Operation, RankedTensorType, Region, Value
from transformd.ir.dialects import affine, func, gpu, memref, scf

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

Running = Generator[Operation, None, Sequence[Datum]]
"""It yields each barrier that it comes to, and returns its results."""
Routine = Callable[..., Running]

_ALLOCATIONS = (memref.Alloc, memref.Alloca)


@dataclass
class Workgroup:
    """One block at run time."""

    id: tuple[int, ...]
    grid: tuple[int, ...]
    size: tuple[int, ...]
    watch: TeamWatch
    dynamic_memory: Buffer | None = None
    allocations: dict[tuple[Operation, int], Buffer] = field(default_factory=dict)


@dataclass
class Thread:
    """`machine.values[Thread]` is the one that is running."""

    id: tuple[int, ...]
    group: Workgroup
    values: dict[object, Datum] = field(default_factory=dict)
    """What it needs back after a barrier."""
    allocations: Counter[Operation] = field(default_factory=Counter)


class Routines:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._is_joint: dict[Operation, bool] = {}
        self._functions: dict[Operation, Routine | None] = {}

    def region(self, region: Region) -> Routine:
        if not region.blocks:
            return self._nothing
        blocks = {block: self._block(block) for block in region.blocks}
        jumps = {b: self.machine.compile(b.terminator)[0] for b in blocks if b.successors}

        def run(*arguments: Datum) -> Running:
            block = region.entry
            values = yield from blocks[block](*arguments)
            while block in jumps:
                block, passed = jumps[block](*values)
                values = yield from blocks[block](*passed)
            return values

        return run

    def _block(self, block: Block) -> Routine:
        values = self.machine.values
        parts: list[tuple[Operation | None, Sequence[Value], Callable[..., Datum]]] = []
        for is_joint, group in groupby(block.without_terminator(), self._involves_others):
            ops = [*group]
            if is_joint:
                parts += [(op, op.results, self._op(op)) for op in ops]
            else:
                inside = set(ops)
                results = [each for op in ops for each in op.results]
                kept = [v for v in results if not inside.issuperset(map(block.ancestor_of, v.uses))]
                parts.append((None, kept, self.machine.block(block, ops, kept)))
        leave = self.machine.block(block, ())

        def run(*arguments: Datum) -> Running:
            own = values[Thread].values
            for table in (own, values):
                table.update(zip(block.arguments, arguments, strict=True))
            for op, defined, part in parts:
                if op:
                    found = yield from part(*[values[each] for each in op.operands])
                    values.update(zip(defined, found, strict=True))
                else:
                    found = part(*arguments)
                own.update(zip(defined, found, strict=True))
            return leave(*arguments)

        return run

    def _involves_others(self, op: Operation) -> bool:
        if op not in self._is_joint:
            self._is_joint[op] = False  # for a function that calls itself
            self._is_joint[op] = _is_joint(op) or any(map(self._involves_others, self._inner(op)))
        return self._is_joint[op]

    def _inner(self, op: Operation) -> list[Operation]:
        """The ops directly within one that a thread can be suspended in."""
        if isinstance(op, func.Call):
            op = resolve(op, self.machine, op.callee)
        elif not isinstance(op, _SUSPENDABLE):
            return []
        return [each for region in op.regions for block in region.blocks for each in block]

    def _op(self, op: Operation) -> Routine:
        if isinstance(op, func.Call):
            return self._function(resolve(op, self.machine, op.callee))
        if any(isinstance(type, RankedTensorType) for type in op.result_types):
            raise CannotRun(f"carries a tensor past a barrier, in '{op.name}'")
        regions = [*map(self.region, op.regions)]
        match op:
            case gpu.Barrier():
                return lambda: _stop_at(op)
            case memref.Alloc() | memref.Alloca():
                return self._shared_allocation(op)
            case memref.Dealloc():
                return self._nothing  # workgroup memory lasts as long as its block
            case scf.If():
                return lambda condition: regions[0 if condition else 1]()
            case scf.IndexSwitch():
                cases = dict(zip(op.cases, regions[1:], strict=True))
                return lambda value: cases.get(int(value), regions[0])()
            case scf.While():
                return lambda *inits: _while(regions[0], regions[1], inits)
            case scf.For():
                return self._counted(op, regions[0])
            case affine.For():
                return self._affine_loop(op, regions[0])
        return regions[0]

    def _function(self, function: Operation) -> Routine:
        if function not in self._functions:
            self._functions[function] = None
            self._functions[function] = self.region(function.regions[0])
        if (routine := self._functions[function]) is None:
            raise CannotRun("has a barrier in a function that calls itself")
        return routine

    def _counted(self, op: scf.For, body: Routine) -> Routine:
        if op.is_unsigned:
            raise CannotRun("has a barrier in an unsigned loop")
        type = op.lower_bound.type
        as_index = int if type is INDEX else self.machine.dtype(type).type

        def run(lower: Datum, upper: Datum, step: Datum, *inits: Datum) -> Running:
            return _for(body, map(as_index, span(self.machine, lower, upper, step)), inits)

        return run

    def _affine_loop(self, op: affine.For, body: Routine) -> Routine:
        machine = self.machine
        lower = loop_bound(machine, op.lower_map, op.lower_operands, max)
        upper = loop_bound(machine, op.upper_map, op.upper_operands, min)

        def run(*operands: Datum) -> Running:
            inits = operands[len(operands) - len(op.results) :]
            return _for(body, span(machine, lower(), upper(), op.step), inits)

        return run

    def _shared_allocation(self, op: Operation) -> Routine:
        """Each thread's nth run of the op gives the same buffer."""
        machine, type = self.machine, op.results[0].type

        def run(*sizes: Datum) -> Running:
            thread: Thread = machine.values[Thread]
            group, key = thread.group, (op, thread.allocations[op])
            thread.allocations[op] += 1
            if key not in group.allocations:
                made = machine.allocate(key, type, machine.shape(type, sizes))
                made.storage.private_to.remove(group.watch)
                group.allocations[key] = made
            yield from ()
            return [group.allocations[key]]

        return run

    @staticmethod
    def _nothing(*operands: Datum) -> Running:
        yield from ()
        return ()


_SUSPENDABLE = (
    scf.If,
    scf.IndexSwitch,
    scf.While,
    scf.For,
    affine.For,
    scf.ExecuteRegion,
    memref.AllocaScope,
)


def _is_joint(op: Operation) -> bool:
    """Whether it is something that the threads of a block do together."""
    if isinstance(op, (*_ALLOCATIONS, memref.Dealloc)):
        return gpu.address_space_of((op.results or op.operands)[0].type) == "workgroup"
    return isinstance(op, gpu.Barrier)


def _stop_at(barrier: Operation) -> Running:
    yield barrier
    return ()


def _for(body: Routine, indices: Iterable[Datum], carried: Sequence[Datum]) -> Running:
    for index in indices:
        carried = yield from body(index, *carried)
    return carried


def _while(before: Routine, after: Routine, carried: Sequence[Datum]) -> Running:
    while True:
        goes_on, *passed = yield from before(*carried)
        if not goes_on:
            return passed
        carried = yield from after(*passed)
