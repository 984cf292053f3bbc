"""The conditions under which a team computes what the body of its launch did alone."""

from __future__ import annotations

import math
from collections.abc import Iterator

from transformd.interpreter.legality.conditions import (
    PROVED,
    Assumption,
    Condition,
    Verdict,
    refuted,
    unverified,
)
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.transforms.gpu.distribution import MOST_THREADS
from transformd.interpreter.transforms.gpu.interference import Findings
from transformd.interpreter.transforms.gpu.team import Team
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import gpu, memref


class _Decided(Condition):
    """The search for repairs has settled it already."""

    def __init__(self, team: Team, claim: str, objection: Verdict | None, way_out: str) -> None:
        super().__init__(team.launch, claim)
        self.verdict, self.way_out, self.kind = objection or PROVED, way_out, "race"

    def decide(self, facts: Facts) -> Verdict:
        return self.verdict


class _Covered(Condition):
    way_out = "map nested loops to different levels, and give each iteration a lane or a mask bit"

    def __init__(self, team: Team) -> None:
        super().__init__(team.launch, f"some {team.member} runs each iteration")
        self.team = team

    def decide(self, facts: Facts) -> Verdict:
        team = self.team
        for loop, plan in team.plans.items() if math.prod(team.size) <= MOST_THREADS else ():
            nest, notes = [plan, *team.loops_around(loop)], [("the loop", loop.location)]
            run, count = len(set(team.shares(nest))), math.prod(each.count for each in nest)
            if run < count:
                return refuted(f"only {run} of a loop's {count} iterations are run", notes)
            if team.is_aware and not team.is_steady(loop):
                return unverified("only some threads may reach a mapped loop", notes)
        return PROVED


class _Convergent(Condition):
    kind = "undefined_behavior"
    way_out = "move the barrier out of the loop, or give the block one thread for each iteration"

    def __init__(self, team: Team) -> None:
        super().__init__(team.launch, "all threads of a block reach each barrier")
        self.team = team

    def decide(self, facts: Facts) -> Verdict:
        for op in self.op.walk():
            if isinstance(op, gpu.Barrier) and (loops := self.team.loops_around(op)):
                notes = [("the barrier", op.location)]
                shares = len(self.team.shares(loops))
                if shares and (idle := math.prod(self.team.size) - shares):
                    return refuted(f"{idle} idle threads do not reach a barrier", notes)
                if not self.team.is_steady(op):
                    return unverified("the way to a barrier depends on the iteration", notes)
        return PROVED


class _NoSharedScratch(Condition):
    kind = "race"
    way_out = "allocate or promote in front of the loop, or in another memory space"

    def __init__(self, team: Team) -> None:
        super().__init__(team.launch, "no thread's iteration allocates workgroup memory")
        self.team = team

    def decide(self, facts: Facts) -> Verdict:
        for op in self.op.walk():
            is_allocation = isinstance(op, memref.Alloc | memref.Alloca)
            is_shared = is_allocation and gpu.address_space_of(op.results[0].type) == "workgroup"
            if is_shared and any(plan.count > 1 for plan in self.team.loops_around(op)):
                notes = [("the allocation", op.location)]
                return unverified("all iterations would share that one buffer", notes)
        return PROVED


def conditions_of(team: Team, found: Findings) -> Iterator[Condition]:
    member, launch = team.member, team.launch
    if team.is_aware:
        old = launch.grid_size if team.is_grid else launch.block_size
        kind = Assumption if tuple(map(constant_int, old)) == team.size else Condition
        yield kind(
            launch, f"the code that reads {member} ids is meant for {list(team.size)} of them"
        )
    yield _Covered(team)
    if not team.is_grid:
        yield _Convergent(team)
        yield _NoSharedScratch(team)
    yield _Decided(
        team,
        f"what several {member}s repeat has the effect of running once",
        found.repeated,
        f"put the op in a loop that is mapped to {member}s",
    )
    yield _Decided(
        team,
        f"no two {member}s reach one element, one of them writing, with no barrier in between",
        found.unordered,
        "blocks cannot wait for each other: use a launch for each part"
        if team.is_grid
        else "keep `sync_after_distribute`; within a warp's loop, map the accesses to lanes",
    )
    yield _Decided(
        team,
        f"no {member} reads what another wrote to its own copy of a buffer",
        found.unshared,
        f"each {member} runs an allocation in the launch for itself: allocate "
        + (
            "outside it"
            if team.is_grid
            else "in `#gpu.address_space<workgroup>`, or at most 48 KiB of constant size"
        ),
    )
