"""Structured ops keep their form, and lose their results."""

from __future__ import annotations

from transformd.interpreter.transforms.bufferization.interface import Insertion, WritesInits
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.ir.core import Operation, Region, ShapedType
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import linalg


class _OnBuffers(WritesInits):
    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        operands = [b.buffer(value) for value in op.operands]
        regions = [Region(deferred=region.deferred) for region in op.regions]
        new = b.rewriter.insert(
            type(op)(operands, (), op.attributes.copy(), regions, (), op.location)
        )
        for old, region in zip(op.regions, regions, strict=True):
            region.is_implied = old.is_implied
            if not old.deferred:
                b.rewriter.inline_region(old, region)
        b.replace(op, [new.operands[position] for position in op.init_positions()])


@model_for(linalg.Structured)
class Structured(_OnBuffers):
    op: linalg.Structured

    def reads(self, position: int) -> bool:
        op = self.op
        return _body_uses(op, position) or (position >= op.num_inputs and not _covers(op, position))

    def is_elementwise(self, read: int, write: int) -> bool:
        op = self.op
        if any(kind != linalg.PARALLEL for kind in op.iterators):
            return False
        return op.maps[read].is_identity and op.maps[write].is_identity

    def repeats(self, region: Region) -> bool:
        return True

    def insertion(self) -> Insertion | None:
        op = self.op
        return Insertion(op) if isinstance(op, linalg.Copy) and len(op.operands) == 2 else None


_used_by_formula: dict[tuple[type[Operation], int, int], bool] = {}


def _body_uses(op: linalg.Structured, position: int) -> bool:
    """A named op's body is not built for this: ops of one kind use the same operands."""
    if not op.regions[0].deferred:
        return op.payload_uses(position)
    key = type(op), len(op.operands), position
    if key not in _used_by_formula:
        _used_by_formula[key] = op.payload_uses(position)
    return _used_by_formula[key]


def _covers(op: linalg.Structured, position: int) -> bool:
    """Whether it is sure to write every element of an init."""
    map, type = op.maps[position], op.operands[position].type
    if map.is_permutation or not isinstance(type, ShapedType):
        return True
    loops = [loop for loop in map.positions if loop is not None]
    pairs = zip(map.positions, type.shape, strict=True)
    if len(set(loops)) < len(loops) or any(loop is None and size != 1 for loop, size in pairs):
        return False
    return all(size > 0 for loop, size in enumerate(op.static_loop_ranges) if loop not in loops)


@model_for(linalg.Softmax)
class Softmax(_OnBuffers):
    def reads(self, position: int) -> bool:
        return position == 0
