"""Counts the floating-point operations of a function. A multiply-add is two."""

from __future__ import annotations

import math
from collections.abc import Sequence

from transformd.interpreter.analysis.loops import trip_counts
from transformd.ir.core import DYNAMIC, FloatType, Operation, Region, Symbols, Value
from transformd.ir.core.traits import Elementwise
from transformd.ir.core.types import element_of
from transformd.ir.dialects import arith, func, scf, vector
from transformd.ir.dialects import math as math_ops
from transformd.ir.dialects.linalg.loop_bounds import shape_of
from transformd.ir.dialects.linalg.structured import Structured
from transformd.ir.interfaces.destination_style import DestinationStyle


class _Unknown(Exception):
    pass


def flops(function: func.Func, shapes: Sequence[Sequence[int]]) -> int | None:
    """`shapes` are the arguments' sizes. None if the count is not known before the run."""
    known = dict(zip(function.body.entry.arguments, shapes, strict=True))
    try:
        return _Counter(known, function).region(function.body)
    except _Unknown:
        return None


class _Counter:
    def __init__(self, shapes: dict[Value, Sequence[int]], function: Operation) -> None:
        self._shapes = shapes
        self._symbols = Symbols()
        self._callees: dict[Operation, int | None] = {function: None}

    def region(self, region: Region) -> int:
        total = sum(self._op(op) for block in region.blocks for op in block)
        if total and len(region.blocks) > 1:
            raise _Unknown
        return total

    def _op(self, op: Operation) -> int:
        if isinstance(op, func.Call):
            return self._call(op)
        if isinstance(op, Structured):
            body = sum(map(self._op, op.payload))
            return body and body * _product(
                [self._shape(op.operands[n])[axis] for n, axis in op.loop_sources]
            )
        if op.regions:
            inside = sum(map(self.region, op.regions))
            if isinstance(op, scf.CountedLoop):
                return inside and inside * _product(trip_counts(op))
            if inside and not isinstance(op, vector.Mask | scf.ExecuteRegion):
                raise _Unknown
            return inside
        types = [*op.operand_types, *op.result_types]
        if not op.operands or not all(isinstance(element_of(t), FloatType) for t in types):
            return 0
        return self._arithmetic(op)

    def _arithmetic(self, op: Operation) -> int:
        if isinstance(op, vector.Contract):
            extents = {
                loop: size
                for map, operand in zip(op.indexing_maps[:2], op.operands, strict=False)
                for loop, size in zip(map.positions, shape_of(operand.type), strict=True)
            }
            return 2 * _product([*extents.values()])
        if isinstance(op, vector.OuterProduct | vector.FMA | math_ops.Fma):
            return (len(op.operands) - 1) * _product(self._shape(op.results[0]))
        if isinstance(op, vector.Reduction | vector.MultiReduction):
            return _product(self._shape(op.operands[0]))
        is_cast = isinstance(op, arith.ExtF | arith.TruncF | arith.Bitcast)
        return (
            _product(self._shape(op.results[0])) if Elementwise in op.traits and not is_cast else 0
        )

    def _call(self, op: func.Call) -> int:
        callee = self._symbols.lookup(op, op.callee)
        if not isinstance(callee, func.Func):
            return 0
        if callee not in self._callees:
            self._callees[callee] = None
            self._callees[callee] = self.region(callee.body)
        if (count := self._callees[callee]) is None:
            raise _Unknown
        return count

    def _shape(self, value: Value) -> Sequence[int]:
        while DYNAMIC in shape_of(value.type) and isinstance(value.op, DestinationStyle):
            value = value.op.operands[value.op.init_positions()[value.index]]
        shape = shape_of(value.type)
        return self._shapes.get(value, shape) if DYNAMIC in shape else shape


def _product(sizes: Sequence[int | None]) -> int:
    known = [size for size in sizes if size is not None and size != DYNAMIC]
    if len(known) < len(sizes):
        raise _Unknown
    return math.prod(known)
