"""What like ops have in common, so that work on one of them serves the others."""

from __future__ import annotations

from transformd.ir.core import Operation

Signature = tuple[object, ...]
"""An op's kind, types and attributes."""


def signature_of(op: Operation) -> Signature:
    parts: list[object] = [type(op), len(op.operands)]
    for region in op.regions:
        parts.append(region.deferred)
    for value in op.operands:
        parts.append(value.type)
    for value in op.results:
        parts.append(value.type)
    for key, attribute in op.attributes.items():
        parts.append(key)
        parts.append(attribute)
    return tuple(parts)


def with_region_ends(signature: Signature, op: Operation) -> Signature:
    """Adds what enters and leaves each block: its argument types, and its terminator's."""
    parts: list[object] = [signature]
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
    return tuple(parts)
