"""What the members of a team have in common at each op of a launch that is being mapped."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from transformd.interpreter.analysis.aliases import Aliases
from transformd.interpreter.analysis.buffer_flow import Fate
from transformd.interpreter.analysis.formulas import Formula, all_equal, all_of, any_of, equal, less
from transformd.interpreter.analysis.linear_forms import Form, unknown
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.transforms.gpu.distribution import Distribution, Point
from transformd.ir.core import AffineMap, Operation, Value
from transformd.ir.core.affine_expr import AffineExpr, Dim
from transformd.ir.core.traits import Pure
from transformd.ir.dialects import gpu, memref
from transformd.ir.interfaces.effects import Effect
from transformd.ir.interfaces.loop_like import LoopLike


class Team:
    def __init__(
        self, launch: gpu.Launch, size: Point, plans: Sequence[Distribution], *, is_grid: bool
    ) -> None:
        self.launch, self.size, self.is_grid = launch, size, is_grid
        self.plans: dict[Operation, Distribution] = {plan.loop: plan for plan in plans}
        self.member = "block" if is_grid else "thread"
        self.is_aware = launch.reads_ids(of_blocks=is_grid)
        """Whether the code was written with its members in mind."""

    def holders(self, op: Operation) -> Iterator[Operation]:
        """The ops around it and within the launch, innermost first."""
        for each in op.ancestors():
            if each is self.launch:
                return
            yield each

    def loops_around(self, op: Operation) -> list[Distribution]:
        return [self.plans[each] for each in self.holders(op) if each in self.plans]

    @staticmethod
    def shares(loops: Sequence[Distribution]) -> list[tuple[Point | None, ...]]:
        """For each member that runs the innermost of these nested loops, its iteration of each."""
        rows = zip(*(plan.iterations for plan in loops), strict=True)
        return [row for row in rows if None not in row]

    def is_exclusive(self, loops: Sequence[Distribution]) -> bool:
        """Whether no two members run the same iterations of all these loops."""
        if not loops:
            return math.prod(self.size) == 1
        shares = self.shares(loops)
        return len(set(shares)) == len(shares)

    def is_convergent(self, op: Operation) -> bool:
        """Whether all members reach it together."""
        return not any(plan.idle for plan in self.loops_around(op)) and self.is_steady(op)

    def is_steady(self, op: Operation) -> bool:
        """Whether the loops and branches around it, but the mapped ones, go one way for all."""
        holders = [each for each in self.holders(op) if each not in self.plans]
        return not self.varies([v for each in (*holders, self.launch) for v in _controls(each)])

    def varies(self, values: list[Value]) -> bool:
        """Whether one of them may differ between the threads of a block."""
        seen = set(values)
        while values:
            value = values.pop()
            op = value.op or (value.block.parent if value.block else None)
            if (
                isinstance(op, gpu.THREAD_IDS)
                or value in self.launch.thread_ids
                or op in self.plans
            ):
                return True
            if op is None or op is self.launch or not self.launch.contains(op):
                continue
            if not (self.is_aware or self.loops_around(op)):
                continue
            loop = LoopLike.of(op)
            is_counter = loop and any(value is each.variable for each in loop.ranges() or ())
            if not is_counter and (op.regions or Pure not in op.traits):
                return True
            sources = _controls(op) if is_counter else op.operands
            values += [each for each in sources if each not in seen]
            seen.update(sources)
        return False

    def own_buffers(self, aliases: Aliases, effect: Effect) -> list[Value]:
        """The allocations that may lie behind an effect, and of which each member has a copy."""
        origins = aliases.origins(effect.target)
        if None in origins and effect.target is not None:  # it may have been loaded from memory
            made = [op.memref for op in self.launch.walk() if isinstance(op, memref.AllocLike)]
            origins = origins | {v for v in made if Fate(v, aliases.landmarks.symbols).is_stored}
        own = [each for each in origins if isinstance(each, Value) and self._is_own(each)]
        return sorted(own, key=lambda each: (each.location.index, each.index))

    def may_share(self, aliases: Aliases, effect: Effect) -> bool:
        """Whether an effect may be on memory that the members have in common."""
        origins = aliases.origins(effect.target)
        return not all(isinstance(each, Value) and self._is_own(each) for each in origins)

    def _is_own(self, origin: Value) -> bool:
        space = gpu.address_space_of(origin.type)
        if space == "workgroup" or origin in self.launch.workgroup_buffers:
            return self.is_grid
        return space == "private" or self.launch.defines_inside(origin)

    def any_member(self) -> list[Form]:
        return [Form(0) if n == 1 else unknown([Form(0)], [Form(n - 1)]) for n in self.size]

    def runs(self, reader: BoundsReader, op: Operation, member: Sequence[Form]) -> Formula:
        """When it is `member` that runs the iterations around `op` which `reader` describes."""
        return all_of(_takes(reader, plan, member) for plan in self.loops_around(op))


def _takes(reader: BoundsReader, plan: Distribution, member: Sequence[Form]) -> Formula:
    ids: list[AffineExpr] = [Dim(axis) for axis in range(len(member))]
    point = reader.forms(plan.loop.induction_variables)

    def read(exprs: Sequence[AffineExpr]) -> list[Form]:
        return reader.results(AffineMap(len(ids), 0, tuple(exprs)), member)

    if plan.masked_units is None:
        place = read(plan.place(ids))
        is_busy = all_of(map(less, place, plan.basis))
        return all_of([is_busy, all_equal(point, [place[id.axis] for id in plan.ids])])
    [unit], options = read([plan.unit(plan.linear_id(ids))]), []
    for rank, active in enumerate(plan.masked_units[: plan.count]):
        own = [Form(plan.digits(rank)[id.axis]) for id in plan.ids]
        options.append(all_of([equal(unit, active), all_equal(point, own)]))
    return any_of(options)


def _controls(op: Operation) -> list[Value]:
    """The values that decide which of its blocks run, and how often."""
    loop = LoopLike.of(op)
    if loop and (ranges := loop.ranges()):
        bounds = [v for each in ranges for v in (*each.lower[1], *each.upper[1], each.step)]
        return [each for each in bounds if isinstance(each, Value)]
    ends = [block.last for region in op.regions for block in region.blocks if block.last]
    deciding = [end for end in ends if loop or len(end.successors) > 1]
    return [*op.operands, *(value for end in deciding for value in end.operands[:1])]
