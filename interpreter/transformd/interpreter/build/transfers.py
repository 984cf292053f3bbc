"""What the rules and transforms ask of a vector transfer."""

from __future__ import annotations

from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import vector
from transformd.ir.dialects.vector import Extent, extents_of


def is_unmasked(op: vector.Transfer) -> bool:
    return op.mask is None and not op.is_masked


def starts_at_origin(op: vector.Transfer) -> bool:
    return all(constant_int(index) == 0 for index in op.indices)


def box_extents(op: vector.Transfer) -> list[Extent]:
    """How far the transfer reaches along each axis of its base."""
    moved = dict(zip(op.axes, extents_of(op.vector_type), strict=False))
    return [moved.get(axis, Extent(1)) for axis in range(len(op.indices))]
