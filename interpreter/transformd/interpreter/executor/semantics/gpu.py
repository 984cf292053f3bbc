"""Launches. Blocks run one after another, and their threads by turns from barrier to barrier."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any

from transformd.interpreter.executor.buffers import Buffer, Storage
from transformd.interpreter.executor.faults import CannotRun, Fault, Race, Stop, named
from transformd.interpreter.executor.meter import ARRAY_OP, SCALAR_OP
from transformd.interpreter.executor.routines import Routines, Running, Thread, Workgroup
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.sampling import shortener_over
from transformd.interpreter.executor.team_watch import TeamWatch
from transformd.interpreter.executor.values import Datum
from transformd.ir.core import DYNAMIC, IntegerType, MemRefType, Operation, Value
from transformd.ir.dialects import gpu, memref, scf

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

_WARP_SIZE = 32
_ONE = (1, 1, 1)
_BYTES = MemRefType((0,), IntegerType(8), None, None)

Size = tuple[int, ...]


@rule(gpu.Launch)
class _Launch:
    def __init__(self, op: gpu.Launch, machine: Machine) -> None:
        if op.cluster_size:
            raise CannotRun("has clusters")
        self.op, self.machine = op, machine
        self.body = Routines(machine).region(op.body)
        self.sizes = machine.integers([*op.grid_size, *op.block_size])
        inside = op.walk()
        used = dict.fromkeys(value for each in inside for value in each.operands)
        outer = [value for value in used if not op.defines_inside(value)]
        self.outer_private = [v for v in outer if gpu.address_space_of(v.type) == "private"]
        self.outer_shared = [v for v in outer if gpu.address_space_of(v.type) == "workgroup"]
        self.shared_globals = [
            machine.compile(each)[0]
            for each in inside
            if isinstance(each, memref.GetGlobal)
            and gpu.address_space_of(each.result.type) == "workgroup"
        ]
        names = [[each] for each in (*op.block_ids, *op.thread_ids)]
        for each in inside:
            if isinstance(each, gpu.BlockId | gpu.ThreadId):
                names[each.axis + 3 * isinstance(each, gpu.ThreadId)].append(each.result)
        self.shorten = shortener_over(machine, op, names, len(op.block_ids))
        self.is_one_block = _awaits_mapping(op, is_grid=True)
        self.is_one_thread = _awaits_mapping(op, is_grid=False)

    def __call__(self, *operands: Datum) -> Datum:
        machine, sizes = self.machine, tuple(self.sizes())
        if Thread in machine.values:
            raise CannotRun("lies in another launch")
        if min(sizes) < 0:
            raise Fault(f"has the size {min(sizes)}")
        grid = _ONE if self.is_one_block else sizes[:3]
        size = _ONE if self.is_one_thread else sizes[3:]
        shortcut = self.shorten([*map(range, grid + size)], ())
        kept = shortcut.kept[:3] if shortcut else [*map(range, grid)]
        count = math.prod(map(len, kept))
        machine.meter.foresee(count * math.prod(size) * ARRAY_OP)
        if shortcut:
            shortcut.skip([])
        blocks = TeamWatch(machine.meter, "block")
        threads = TeamWatch(machine.meter, "thread", ", with no barrier in between")
        shared = [machine.values[each] for each in self.outer_shared]
        for buffer in (*shared, *(find() for find in self.shared_globals)):
            buffer.storage.private_to.append(blocks)  # each block has its own
        private = {each: machine.values[each] for each in self.outer_private}
        machine.watches.append(blocks)
        for id in machine.paced(_points(kept), count):
            blocks.begin_turn(id)
            self._run_block(Workgroup(id, grid, size, threads), private)
        machine.watches.pop()
        machine.values.pop(Thread, None)
        machine.values.update(private.items())
        if shortcut:
            shortcut.require_evidence([])
        return 0 if self.op.token else None

    def _run_block(self, group: Workgroup, private: dict[Value, Buffer]) -> None:
        op, machine = self.op, self.machine
        shared = self._allocate(op.workgroup_buffers)
        count = int(machine.values[op.shared_bytes]) if op.shared_bytes else 0
        group.dynamic_memory = machine.allocate(op, _BYTES, (max(count, 0),))
        machine.watches.append(group.watch)
        running = []
        for id in _points([*map(range, group.size)]):
            thread = Thread(id, group, {**self._copies(private, id)})
            own = self._allocate(op.private_buffers, id)
            running.append(
                (thread, self.body(*group.id, *id, *group.grid, *group.size, *shared, *own))
            )
        while self._run_round(running):
            group.watch.synchronize()
        group.watch.synchronize()
        machine.watches.pop()

    def _run_round(self, running: Sequence[tuple[Thread, Running]]) -> bool:
        """Gives each thread a turn. True if they then wait at a barrier."""
        stops: list[tuple[Thread, Operation | None]] = []
        race = None
        for thread, run in running:
            try:
                stops.append((thread, self._advance(thread, run)))
            except Race as found:  # a barrier that some threads miss would be its cause
                race = found
                self.machine.watches.clear()
            except Stop as found:
                raise race or found from None
        barrier = _common_barrier(stops)
        if race:
            raise race
        return barrier is not None

    def _advance(self, thread: Thread, run: Running) -> Operation | None:
        """Runs a thread up to its next barrier, or to its end."""
        values = self.machine.values
        self.machine.meter.charge(ARRAY_OP + 30 * len(thread.values))
        values.update(thread.values)
        values[Thread] = thread
        thread.group.watch.begin_turn(thread.id)
        return next(run, None)

    def _allocate(self, buffers: Sequence[Value], owner: Size = ()) -> list[Buffer]:
        machine = self.machine
        if any(
            isinstance(each.type, MemRefType) and DYNAMIC in each.type.shape for each in buffers
        ):
            raise CannotRun("has a buffer of no stated size")
        return [machine.allocate((v, owner), v.type, machine.shape(v.type)) for v in buffers]

    def _copies(self, buffers: dict[Value, Buffer], owner: Size) -> dict[object, Buffer]:
        """Private memory that was allocated in front of the launch is each thread's own."""
        copies = {}
        for old in dict.fromkeys(each.storage for each in buffers.values()):
            self.machine.meter.allocate((old, owner), old.data.size, old.data.itemsize + 1)
            copies[old] = Storage(old.data.copy(), old.undefined.copy(), old.watches)
        return {value: replace(old, storage=copies[old.storage]) for value, old in buffers.items()}


def _points(ranges: Sequence[Sequence[int]]) -> Iterator[Size]:
    """With x fastest."""
    return (point[::-1] for point in product(*ranges[::-1]))


def _awaits_mapping(launch: gpu.Launch, *, is_grid: bool) -> bool:
    """Such a body stands for one run, in which the loops do the work of all blocks or threads."""
    ids = [id for op in launch.walk() if isinstance(op, scf.Forall) for id in op.mapping or ()]
    levels = [id.level for id in ids if isinstance(id, gpu.Mapping)]
    has_loop = any((level == "block") == is_grid for level in levels)
    return has_loop and not launch.reads_ids(of_blocks=is_grid)


def _common_barrier(stops: Sequence[tuple[Thread, Operation | None]]) -> Operation | None:
    waiting, barrier = next((each for each in stops if each[1]), (None, None))
    for thread, stop in stops:
        if waiting and stop is not barrier:
            instead = f"waits at the {named(stop)}" if stop else "ends without it"
            fault = Fault(
                f"is reached by only some threads of block {thread.group.id}: "
                f"thread {waiting.id} waits there, and thread {thread.id} {instead}"
            )
            fault.op = barrier
            raise fault
    return barrier


@rule(gpu.Barrier, cost=SCALAR_OP)
def barrier(op: gpu.Barrier, machine: Machine) -> Run:
    """Where a thread cannot be suspended. One that is alone has no one to wait for."""

    def run() -> None:
        thread = machine.values.get(Thread)
        if thread and thread.group.size != _ONE:
            raise CannotRun("lies in an op that the executor cannot suspend")

    return run


def _rank(thread: Thread) -> int:
    (x, y, z), (width, height, _) = thread.id, thread.group.size
    return x + width * (y + height * z)


def _of_thread(kind: type[Operation], answer: Callable[[Any, Thread], Datum]) -> None:
    @rule(kind, cost=SCALAR_OP)
    def ask(op: Operation, machine: Machine) -> Run:
        def run() -> Datum:
            if Thread not in machine.values:
                raise CannotRun("runs outside any 'gpu.launch'")
            return answer(op, machine.values[Thread])

        return run


_of_thread(gpu.ThreadId, lambda op, thread: thread.id[op.axis])
_of_thread(gpu.BlockId, lambda op, thread: thread.group.id[op.axis])
_of_thread(gpu.BlockDim, lambda op, thread: thread.group.size[op.axis])
_of_thread(gpu.GridDim, lambda op, thread: thread.group.grid[op.axis])
_of_thread(gpu.GlobalId, lambda op, t: t.group.id[op.axis] * t.group.size[op.axis] + t.id[op.axis])
_of_thread(gpu.LaneId, lambda op, thread: _rank(thread) % _WARP_SIZE)
_of_thread(gpu.SubgroupId, lambda op, thread: _rank(thread) // _WARP_SIZE)
_of_thread(gpu.NumSubgroups, lambda op, thread: -(-math.prod(thread.group.size) // _WARP_SIZE))
_of_thread(gpu.SubgroupSize, lambda op, thread: _WARP_SIZE)
_of_thread(gpu.DynamicSharedMemory, lambda op, thread: thread.group.dynamic_memory)
