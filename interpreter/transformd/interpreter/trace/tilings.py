"""Describes each tiling that a run made: the space, the tile, and the bytes that a tile touches."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING

from transformd.interpreter.analysis import dlti
from transformd.interpreter.analysis.bounds import constant_upper_bound
from transformd.interpreter.analysis.value_bounds import Size
from transformd.interpreter.engine import Silenceable, Step, Tiles
from transformd.interpreter.engine.interpreter import Observer
from transformd.interpreter.trace.records import TiledLoop, TilingRecord
from transformd.interpreter.transforms.tiling import tiling_of
from transformd.interpreter.tuning.target import cache_levels
from transformd.ir.core import (
    DYNAMIC,
    ComplexType,
    DiagnosticError,
    Location,
    Operation,
    ShapedType,
    Type,
    Value,
    VectorType,
)
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, arith, linalg, scf, tensor, vector
from transformd.ir.dialects.linalg.loop_bounds import shape_of
from transformd.ir.dialects.loop_like import CountedLoop
from transformd.ir.interfaces.destination_style import DestinationStyle

if TYPE_CHECKING:
    from transformd.interpreter.trace.tracer import Tracer

_MOST_RECORDS = 1_000


@dataclass(frozen=True)
class _Untiled:
    name: str
    location: Location
    iterators: Sequence[str]
    extents: list[int | None]
    is_static: list[bool]
    parent: Operation | None


class TilingRecorder(Observer):
    """Reads the ops before and after each tiling step, so the transforms need not report."""

    def __init__(self, tracer: Tracer | None = None) -> None:
        self.records: list[TilingRecord] = []
        self._tracer = tracer
        self._counts: list[int] = []
        """For each running step, how many records there were when it began."""
        self._steps_started = 0
        self._targets: list[_Untiled | None] = []

    def started(self, step: Step) -> None:
        self._steps_started += 1
        self._counts.append(len(self.records))
        is_wanted = Tiles in step.op.traits and len(self.records) < _MOST_RECORDS
        self._targets = [
            _Untiled(
                op.name, op.location, tiling.iterators(), _extents(op), _is_static(op), op.parent
            )
            if _space(op) and (tiling := tiling_of(op))
            else None
            for op in (step.ops(step.op.operands[0]) if is_wanted else ())
        ]

    def finished(self, step: Step, failure: DiagnosticError | None) -> None:
        targets, self._targets = self._targets, []
        self._counts.pop()
        owner = step.op.parent
        if isinstance(failure, Silenceable) and owner and owner.name == "transform.alternatives":
            del self.records[self._counts[-1] :]  # the region is undone
        if failure or not targets:
            return
        for column in step.results.values():  # the one that holds the tiles, among loops and fills
            pairs = [(before, op) for before, op in zip(targets, column, strict=False) if before]
            if len(column) == len(targets) and all(_is_tile_of(*pair) for pair in pairs):
                self.records += [self._describe(step, *pair) for pair in pairs][
                    : _MOST_RECORDS - len(self.records)
                ]
                return

    def _describe(self, step: Step, before: _Untiled, op: Operation) -> TilingRecord:
        target, scope = step.interpreter.target, next(dlti.scopes(op), None)
        caches = (cache_levels(target.attribute) if target else {}) or (
            cache_levels(scope.attribute) if scope else {}
        )
        touched = [*op.operands, *(op.results if isinstance(op, tensor.Pad) else ())]
        sizes, tracer = _extents(op), self._tracer
        loops = _loops(op, before, sizes)
        for loop in loops:
            # The extent bounds every tile, and so says nothing of one that is sized at run time.
            is_whole = sizes[loop.dimension] == before.extents[loop.dimension]
            if loop.is_scalable or (loop.step is None and is_whole):
                sizes[loop.dimension] = None
        parts = [_bytes(value) for value in dict.fromkeys(touched)]
        total = None if None in [*sizes, *parts] else sum(filter(None, parts))
        fitting = (level for level, size in caches.items() if total is not None and total <= size)
        return TilingRecord(
            op=before.name,
            location=before.location,
            step=(tracer.steps_begun if tracer else self._steps_started) - 1,
            step_location=step.op.location,
            iterators=list(before.iterators),
            extents=before.extents,
            is_static=before.is_static,
            sizes=sizes,
            loops=loops,
            tile_bytes=total,
            fits=next(fitting, None),
            caches=caches,
            input_op=tracer.camera.inputs.number(before.location) if tracer else None,
        )


def _is_tile_of(before: _Untiled, op: object) -> bool:
    return (
        isinstance(op, Operation)
        and op.parent is not before.parent
        and len(_space(op)) == len(before.iterators)
    )


def _space(op: Operation) -> list[Size]:
    """For each dimension that can be tiled, an axis of its extent."""
    if isinstance(op, linalg.Structured):
        return [Size(op.operands[number], axis) for number, axis in op.loop_sources]
    if isinstance(op, linalg.Pack):
        return [Size(op.dest, axis) for axis in range(op.source.type.rank)]
    if isinstance(op, linalg.Softmax | linalg.UnPack | tensor.Pad):
        whole = op.result if isinstance(op, tensor.Pad) else op.operands[1]
        return [Size(whole, axis) for axis in range(len(shape_of(whole.type)))]
    return []


def _extents(op: Operation) -> list[int | None]:
    return [constant_upper_bound(size) for size in _space(op)]


def _is_static(op: Operation) -> list[bool]:
    types = [(value.type, axis) for value, axis in _space(op)]
    return [isinstance(type, ShapedType) and type.shape[axis] != DYNAMIC for type, axis in types]


def _bytes(value: Value) -> int | None:
    type = value.type
    if not isinstance(type, ShapedType) or isinstance(type, VectorType):
        return 0  # it lives in registers
    factors = [
        _bits(type.element),
        *(constant_upper_bound(Size(value, axis)) for axis in range(type.rank)),
    ]
    return None if None in factors else math.prod(each or 0 for each in factors) // 8


def _bits(element: Type) -> int | None:
    """As stored: a whole number of bytes."""
    if isinstance(element, ComplexType | VectorType):
        each = _bits(element.element)
        return each and each * (element.count if isinstance(element, VectorType) else 2)
    width: int | None = getattr(element, "width", None)
    return width and math.ceil(width / 8) * 8


def _destination(value: Value) -> Value:
    """A fused producer's tile lies where the slice that it writes into does."""
    while isinstance(value.op, DestinationStyle):
        value = value.op.inits[value.index]
    return value


def _loops(op: Operation, before: _Untiled, sizes: Sequence[int | None]) -> list[TiledLoop]:
    """The new loops around a tile, outermost first, each with the dimension that it walks."""
    dimensions: dict[Value, int] = {}
    around = [*takewhile(lambda each: each is not before.parent, op.ancestors())]
    nest = [each for each in around if isinstance(each, CountedLoop)]
    # These may work on other slices than the tile, so only its insertion shows where that lies.
    body = nest[0].walk() if nest and isinstance(op, linalg.UnPack | tensor.Pad) else ()
    insertion = next((each for each in body if isinstance(each, tensor.Insertion)), None)
    for dimension, (value, axis) in enumerate(_space(op)):
        offsets = getattr(insertion or _destination(value).op, "offsets", None)
        offset = offsets[axis] if offsets and axis < len(offsets) else None
        if isinstance(offset, Value):
            dimensions |= dict.fromkeys(_terms(offset, nest), dimension)
    return [
        _describe_loop(loop, each.index, dimensions[each], before, sizes)
        for loop in reversed(nest)
        for each in loop.induction_variables
        if each in dimensions
    ]


def _terms(offset: OpFoldResult, nest: Sequence[CountedLoop]) -> list[Value]:
    """What an offset is computed from. A loop may start where a thread's number says."""
    if not isinstance(offset, Value):
        return []
    if isinstance(offset.op, affine.Apply):
        return [term for each in offset.op.operands for term in _terms(each, nest)]
    loop = next((each for each in nest if offset in each.induction_variables), None)
    return [offset, *(_terms(loop.lower_bounds[offset.index], nest) if loop else ())]


def _describe_loop(
    loop: CountedLoop, at: int, dimension: int, before: _Untiled, sizes: Sequence[int | None]
) -> TiledLoop:
    lower, upper, step = (
        constant_int(each[at]) for each in (loop.lower_bounds, loop.upper_bounds, loop.steps)
    )
    factor = _vscale_factor(loop.steps[at])
    trips = -((lower - upper) // step) if lower is not None and upper is not None and step else None
    extent, size = before.extents[dimension], sizes[dimension]
    idle = max(0, trips + extent // -size) if trips and extent and size else 0
    ids = loop.mapping if isinstance(loop, scf.Forall) else None
    mapping = str(ids[at]) if ids and at < len(ids) else None
    return TiledLoop(loop.name, dimension, factor or step, factor is not None, trips, idle, mapping)


def _vscale_factor(step: OpFoldResult) -> int | None:
    product = step.defined_by(arith.MulI) if isinstance(step, Value) else None
    return constant_int(product.lhs) if product and product.rhs.defined_by(vector.VScale) else None
