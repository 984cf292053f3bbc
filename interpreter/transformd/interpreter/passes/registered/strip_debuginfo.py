"""The strip-debuginfo pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.ir.core import BlockArgument, Location, Operation
from transformd.ir.core.location_attributes import UNKNOWN_LOC


def _stripped(location: Location) -> Location:
    """A diagnostic can still point at the text."""
    return Location(location.source, location.index, UNKNOWN_LOC)


class StripDebugInfo(Pass, name="strip-debuginfo"):
    """Gives every op and block argument the unknown location."""

    def run(self, step: Step, op: Operation) -> None:
        for each in op.walk():
            each.location = _stripped(each.location)
            for block in [block for region in each.regions for block in region.blocks]:
                for argument in block.arguments:
                    assert isinstance(argument, BlockArgument)
                    argument.relocate(_stripped(argument.location))
            step.rewriter.modified(each)
