"""Whether a loop may carry a vector from a transfer that has lanes outside its tensor.

Each read gave those lanes the padding. Once the read has left the loop, they keep whatever the
iteration before left there.
"""

from __future__ import annotations

from transformd.interpreter.analysis.constants import is_poison
from transformd.interpreter.analysis.formulas import Formula, all_of, at_most
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.conditions import PROVED, Verdict, unverified
from transformd.interpreter.legality.extents import Bounded
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.legality.speculation import may_trap
from transformd.interpreter.models.bounds.vector import lanes
from transformd.ir.core import Operation, Value
from transformd.ir.core.traits import Elementwise
from transformd.ir.dialects import vector
from transformd.ir.dialects.vector import extents_of
from transformd.ir.interfaces.reduction import Accumulating
from transformd.ir.interfaces.region_branch import RegionBranch


class SpareLanesUnused(Bounded):
    way_out = "mark the transfers `in_bounds`, or pad the tensor"

    def __init__(self, read: vector.TransferRead, write: Operation) -> None:
        claim = "no result depends on the lanes of a hoisted transfer that are padding"
        super().__init__(read, claim, self._is_inside, "")
        self.read, self.write = read, write

    def decide(self, facts: Facts) -> Verdict:
        read = self.read
        if is_poison(read.padding) or _stays_in_lanes(read.result, self.write):
            return PROVED
        verdict = None if read.mask else super().decide(facts)
        if verdict and verdict.outcome == "proved":
            return verdict
        return unverified("the loop may move a value from one lane of the vector to another")

    def _is_inside(self, reader: BoundsReader) -> tuple[Formula, list[Form]]:
        read, sizes = self.read, reader.sizes(self.read.base)
        rows = zip(read.axes, extents_of(read.vector_type), read.in_bounds, strict=False)
        return all_of(
            at_most(reader.form(read.indices[axis]) + lanes(reader, extent), sizes[axis])
            for axis, extent, is_marked in rows
            if axis is not None and not is_marked
        ), []


def _stays_in_lanes(start: Value, write: Operation) -> bool:
    """Whether each lane of `start` reaches only the same lane of `write`."""
    values = [start]
    for value in values:
        for user in value.uses:
            onward = [] if user is write and write.operands[0] is value else _lanewise(user, value)
            if onward is None:
                return False
            values += [each for each in onward if each not in values]
    return True


def _lanewise(user: Operation, value: Value) -> list[Value] | None:
    positions = [at for at, each in enumerate(user.operands) if each is value]
    if Elementwise in user.traits:
        return None if may_trap(user) else user.results
    if accumulating := Accumulating.of(user):
        return user.results if all(map(accumulating.kind_at, positions)) else None
    if isinstance(user, vector.Yield) and user.parent:
        return [user.parent.results[at] for at in positions]
    flows = RegionBranch.of(user) or RegionBranch.of(user.parent)
    edges = [edge for edge in (flows.edges() if flows else ()) if edge.origin is user]
    sent = [(edge, at) for edge in edges for at in positions if at in edge.positions]
    return [edge.inputs[edge.positions.index(at)] for edge, at in sent] or None
