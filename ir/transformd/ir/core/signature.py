"""What like ops have in common, so that work on one of them serves the others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from transformd.ir.core.blocks import Region
from transformd.ir.core.location import UNKNOWN, Location
from transformd.ir.core.operation import Operation
from transformd.ir.core.uniquer import Recent
from transformd.ir.core.value import Value

_signatures: Final[Recent[Signature]] = Recent(20_000)


class Signature:
    """An op's kind, types and attributes. Like ops get the same object, while it is remembered."""

    __slots__ = (
        "attributes",
        "bodies",
        "is_valid",
        "kind",
        "operand_types",
        "result_types",
        "valid_ends",
    )

    def __init__(self, op: Operation) -> None:
        self.kind = type(op)
        self.operand_types = tuple(op.operand_types)
        self.result_types = tuple(op.result_types)
        self.attributes = op.frozen_attributes()
        self.bodies = tuple([region.deferred for region in op.regions])
        self.is_valid = False
        """Whether such an op has passed the verifier."""
        self.valid_ends: list[object] | None = None
        """The `region_ends` of the last one that did."""

    def create(
        self, operands: Sequence[Value], regions: Sequence[Region], location: Location = UNKNOWN
    ) -> Operation:
        """Another such op, detached."""
        op = self.kind(operands, self.result_types, None, regions, (), location)
        op.share_attributes(self.attributes)
        op.last_signature = self
        return op

    def fits(self, op: Operation) -> bool:
        """For an op of the same kind."""
        operands, results, regions = op.operands, op.results, op.regions
        if len(operands) != len(self.operand_types) or len(results) != len(self.result_types):
            return False
        for at in range(len(operands)):
            if operands[at].type is not self.operand_types[at]:
                return False
        for at in range(len(results)):
            if results[at].type is not self.result_types[at]:
                return False
        if len(regions) != len(self.bodies):
            return False
        for at in range(len(regions)):
            if regions[at].deferred is not self.bodies[at]:
                return False
        attributes = op.peek_attributes()
        return attributes is self.attributes or attributes == self.attributes


def signature_of(op: Operation) -> Signature:
    # Checking the last answer is quicker than a lookup, and no change has to report itself.
    found = op.last_signature
    if found is not None and found.fits(op):
        return found
    parts: list[object] = [type(op), len(op.operands)]
    for region in op.regions:
        parts.append(region.deferred)
    for value in op.operands:
        parts.append(value.type)
    for value in op.results:
        parts.append(value.type)
    for name, attribute in op.peek_attributes().items():
        parts.append(name)
        parts.append(attribute)
    key = tuple(parts)
    found = _signatures.get(key)
    if found is None:
        found = _signatures.add(key, Signature(op))
    op.last_signature = found
    return found


def region_ends(op: Operation) -> list[object]:
    """What enters and leaves each block: its argument types, and its terminator's."""
    parts: list[object] = []
    for region in op.regions:
        parts.append(len(region.blocks))
        for block in region.blocks:
            for value in block.arguments:
                parts.append(value.type)
            parts.append(type(block.last))
            if block.last is not None:
                for value in block.last.operands:
                    parts.append(value.type)
            parts.append(None)
    return parts
