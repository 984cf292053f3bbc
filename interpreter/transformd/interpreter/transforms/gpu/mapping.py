"""Maps the parallel loops of a launch to its blocks, or to its threads."""

from __future__ import annotations

import math

from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.legality.judge import judge_of, require
from transformd.interpreter.transforms.gpu.conditions import conditions_of
from transformd.interpreter.transforms.gpu.distribution import (
    MOST_THREADS,
    Distribution,
    distribute_over_threads,
)
from transformd.interpreter.transforms.gpu.ids import leave_to_first_thread, replace_by_ids
from transformd.interpreter.transforms.gpu.interference import Findings, Interference
from transformd.interpreter.transforms.gpu.records import MappedLoop, MappingRecord, Repair
from transformd.interpreter.transforms.gpu.sharing import can_share, share
from transformd.interpreter.transforms.gpu.team import Team
from transformd.ir.core import Block, Operation
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import gpu, scf
from transformd.ir.rewrite import Point, Rewriter

Size = tuple[int, ...]

_MOST_BLOCKS = (1 << 31) - 1
GRID_LIMITS = (_MOST_BLOCKS, 65_535, 65_535), _MOST_BLOCKS
BLOCK_LIMITS = (MOST_THREADS, MOST_THREADS, 64), MOST_THREADS
"""CUDA's, which MLIR holds every GPU to: along each dimension, and in all."""


def is_within(size: Size, limits: tuple[Size, int]) -> bool:
    along, in_all = limits
    return math.prod(size) <= in_all and all(n <= most for n, most in zip(size, along, strict=True))


def outermost_loops(root: Operation) -> list[scf.Forall]:
    return [op for op in root.walk() if isinstance(op, scf.Forall) and not op.enclosing(scf.Forall)]


def wrap_in_launch(rewriter: Rewriter, loop: scf.Forall) -> gpu.Launch:
    rewriter.set_before(loop)
    launch = rewriter.insert(gpu.Launch.empty(loop.location, index_constant(rewriter, 1)))
    rewriter.move(loop, Point.start(launch.body.entry))
    return launch


def map_to_blocks(rewriter: Rewriter, launch: gpu.Launch, plan: Distribution) -> MappingRecord:
    team = Team(launch, plan.team, [plan], is_grid=True)
    found, repairs = _examine(rewriter, team, may_sync=False)
    assert plan.loop.block
    _add_zero(rewriter, launch, plan.loop.block)
    replace_by_ids(rewriter, plan)
    _resize(rewriter, launch, "grid", plan.team)
    return _record(team, found, repairs, None)


def map_to_threads(
    rewriter: Rewriter, launch: gpu.Launch, size: Size, warp_size: int, *, may_sync: bool
) -> MappingRecord:
    loops = [op for op in launch.walk() if isinstance(op, scf.Forall)]
    plans = [distribute_over_threads(loop, size, warp_size) for loop in loops]
    team = Team(launch, size, plans, is_grid=False)
    found, repairs = _examine(rewriter, team, may_sync=may_sync)
    _resize(rewriter, launch, "block", size)
    zero = _add_zero(rewriter, launch, launch.body.entry).results[0]
    for op in found.waiting:
        _add_barrier(rewriter, Point.before(op), op)
    for op in found.single:
        leave_to_first_thread(rewriter, op)
    for plan in plans:
        if plan.loop in found.synced:
            _add_barrier(rewriter, Point.after(plan.loop), plan.loop)
        replace_by_ids(rewriter, plan)
    for op in launch.walk():
        if isinstance(op, gpu.ThreadId) and size[op.axis] == 1:
            rewriter.replace_uses(op.result, zero)
    return _record(team, found, repairs, warp_size)


def _examine(rewriter: Rewriter, team: Team, *, may_sync: bool) -> tuple[Findings, list[Repair]]:
    """Shares the buffers that need it, plans the other repairs, and states the conditions."""
    facts = judge_of(rewriter).facts.without_shapes()
    found, repairs = Interference.of(team, facts, may_sync=may_sync), []
    while found.split and not team.is_grid and can_share(team, facts.aliases(), found.split):
        for buffer in found.split:
            assert buffer.op
            repairs.append(Repair("shared_memory", buffer.op.name, buffer.location))
            share(rewriter, team.launch, facts.aliases(), buffer)
        found = Interference.of(team, facts, may_sync=may_sync)
    for condition in conditions_of(team, found):
        require(rewriter, condition)
    repairs += [Repair("barrier", op.name, op.location) for op in found.waiting]
    repairs += [Repair("one_thread", op.name, op.location) for op in found.single]
    return found, repairs


def _add_zero(rewriter: Rewriter, launch: gpu.Launch, block: Block) -> Operation:
    """mlir-opt leaves one there, used or not."""
    with rewriter.at(Point.start(block), launch.location):
        zero = index_constant(rewriter, 0).op
    assert zero
    return zero


def _add_barrier(rewriter: Rewriter, point: Point, cause: Operation) -> None:
    with rewriter.at(point, cause.location):
        rewriter.create(gpu.Barrier)


def _resize(rewriter: Rewriter, launch: gpu.Launch, group: str, size: Size) -> None:
    with rewriter.at(Point.after_value(launch.block_x), launch.block_x.location):
        values = [index_constant(rewriter, n) for n in size]
    for axis, value in zip(gpu.DIMENSIONS, values, strict=True):
        rewriter.set_operand(launch, launch.positions(f"{group}_{axis}")[0], value)


def _record(
    team: Team, found: Findings, repairs: list[Repair], warp_size: int | None
) -> MappingRecord:
    launch = team.launch
    loops = [
        MappedLoop(
            loop.location,
            plan.level,
            plan.sizes,
            [each.id for each in plan.ids],
            plan.busy,
            plan.idle,
            plan.iterations,
            loop in found.synced,
        )
        for loop, plan in team.plans.items()
    ]
    grid, block = ([*map(constant_int, each)] for each in (launch.grid_size, launch.block_size))
    return MappingRecord(
        launch.location,
        "blocks" if team.is_grid else "threads",
        grid,
        block,
        warp_size,
        loops,
        repairs,
    )
