"""Hints for what is right, yet ruins the speed of compiled code."""

from __future__ import annotations

import math
from collections.abc import Sequence

from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.engine.log import Log
from transformd.ir.core import (
    DYNAMIC,
    AffineMap,
    MemRefType,
    Operation,
    ShapedType,
    Value,
    VectorType,
)
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, arith, scf, tensor
from transformd.ir.dialects.linalg.structured import Structured
from transformd.ir.interfaces.subset import SubsetOp

_LARGEST_VECTOR_BYTES = 16 << 10  # eight times the registers of AVX-512
_LEAST_STRIDE_BYTES = 256
_LEAST_SPAN_BYTES = 64 << 10  # a shorter walk stays in L1 or close to it
_DEEPEST_INDEX = 4


def add_speed_hints(log: Log, root: Operation, *, is_compiled: bool) -> None:
    """A linalg op counts as loops only if it `is_compiled` as it stands."""
    largest: dict[object, tuple[int, VectorType, Operation]] = {}
    for op in root.walk():
        for result in op.results:
            if type(kind := result.type) is VectorType:
                size = math.prod(kind.shape) * _bytes(kind)
                if size > largest.get(op.parent, (_LARGEST_VECTOR_BYTES,))[0]:
                    largest[op.parent] = size, kind, op
        if op.regions:
            if isinstance(op, scf.For):
                _check_loop(log, op)
            elif is_compiled and isinstance(op, Structured):
                _check_structured(log, op)
    for size, kind, op in largest.values():
        log.hint(
            "huge-vector",
            f"a {kind} is {size >> 10:,} KiB, far more than the registers hold: LLVM unrolls it in "
            "full, which compiles slowly and runs from the stack",
            op.location,
            "tile to a few registers before vectorizing, such as 6x16 for f32 with AVX2",
        )


def _check_loop(log: Log, loop: scf.For) -> None:
    """A loop that works on whole rows or vectors uses the cache lines that it loads."""
    (trips,), step = trip_counts(loop), constant_int(loop.step)
    if not trips or not step or trips * step < 2:
        return
    accesses = []
    for op in loop.body.entry:
        is_vectorized = any(isinstance(each, VectorType) and each.shape for each in op.result_types)
        if is_vectorized or (op.regions and not isinstance(op, Structured)):
            return
        if access := SubsetOp.of(op):
            subset = access.subset()
            if subset is None or any(constant_int(size) != 1 for size in subset.sizes):
                return
            accesses.append((access, subset))
    for access, subset in accesses:
        slopes = [_slope(each, loop.induction_variable) for each in subset.offsets]
        moves = _through(subset.map, slopes) if subset.map else slopes
        _check_stride(log, access.op, access.container, [n * step for n in moves], trips)


def _check_structured(log: Log, op: Structured) -> None:
    """A copy that transposes has to stride."""
    extents = op.static_loop_ranges
    loops = [n for n, extent in enumerate(extents) if extent != 1]
    if loops and extents[loops[-1]] != DYNAMIC and op.payload.first is not op.payload.last:
        unit = [int(n == loops[-1]) for n in range(len(extents))]
        for operand, map in zip(op.operands, op.maps, strict=True):
            _check_stride(log, op, operand, _through(map, unit), extents[loops[-1]])


def _check_stride(log: Log, op: Operation, data: Value, moves: Sequence[int], trips: int) -> None:
    if not any(moves) or not isinstance(data.type, ShapedType):
        return
    pairs = zip(moves, _strides(data), strict=False)
    stride = abs(sum(move * each for move, each in pairs)) * _bytes(data.type)
    if stride >= _LEAST_STRIDE_BYTES and stride * trips >= _LEAST_SPAN_BYTES:
        log.hint(
            "strided-loop",
            f"the innermost loop steps {stride:,} bytes at a time through a {data.type}, so it "
            "uses one element of each cache line that it loads",
            op.location,
            "interchange the loops so that the innermost walks the last dimension, or pack",
        )


def _strides(data: Value) -> Sequence[int]:
    """In elements; 0 where one is not known. A slice of a tensor lies in its source's memory."""
    kind = data.type
    assert isinstance(kind, ShapedType)
    if isinstance(kind, MemRefType) and kind.layout:
        return [max(each, 0) for each in getattr(kind.layout, "strides", ())]
    whole = data.defined_by(tensor.ExtractSlice)
    if whole and len(whole.sizes) == len(kind.shape):
        return _strides(whole.source)
    inner = (kind.shape[axis + 1 :] for axis in range(len(kind.shape)))
    return [0 if DYNAMIC in sizes else math.prod(sizes) for sizes in inner]


def _slope(index: OpFoldResult, variable: Value, depth: int = _DEEPEST_INDEX) -> int:
    """How much `index` grows when `variable` grows by one; 0 if that is not plain."""
    op = index.op if isinstance(index, Value) else None
    if op is None or op.block is not variable.block or not depth:
        return int(index is variable)
    if not isinstance(op, affine.Apply | arith.AddI | arith.MulI):
        return 0
    slopes = [_slope(each, variable, depth - 1) for each in op.operands]
    if isinstance(op, affine.Apply):
        return _through(op.map, slopes)[0]
    if isinstance(op, arith.AddI):
        return sum(slopes)
    factors = [constant_int(each) or 0 for each in reversed(op.operands)]
    return sum(slope * factor for slope, factor in zip(slopes, factors, strict=True))


def _through(map: AffineMap, slopes: Sequence[int]) -> Sequence[int]:
    before, after = map.evaluate([0] * len(slopes)), map.evaluate(slopes)
    if before is None or after is None:
        return [0] * len(map.results)
    return [new - old for old, new in zip(before, after, strict=True)]


def _bytes(kind: ShapedType) -> int:
    return max(getattr(kind.element, "width", 8) // 8, 1)
