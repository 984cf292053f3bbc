"""Describes each tiling that a run made: the space, the tile, and the bytes that a tile touches."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from transformd.interpreter.analysis import dlti
from transformd.interpreter.analysis.bounds import Size, constant_upper_bound
from transformd.interpreter.engine import Step
from transformd.interpreter.engine.interpreter import Observer
from transformd.interpreter.trace.records import TiledLoop, TilingRecord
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
from transformd.ir.dialects import affine, linalg
from transformd.ir.dialects.loop_like import CountedLoop

_TILING_OPS = {
    f"transform.structured.{name}"
    for name in (
        "fuse",
        "scalarize",
        "tile_reduction_using_for",
        "tile_reduction_using_forall",
        "tile_using_for",
        "tile_using_forall",
    )
}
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

    def __init__(self) -> None:
        self.records: list[TilingRecord] = []
        self._steps_started = 0
        self._targets: list[_Untiled | None] = []

    def started(self, step: Step) -> None:
        self._steps_started += 1
        is_wanted = step.op.name in _TILING_OPS and len(self.records) < _MOST_RECORDS
        self._targets = [
            _Untiled(op.name, op.location, op.iterators, _extents(op), _is_static(op), op.parent)
            if isinstance(op, linalg.Structured)
            else None
            for op in (step.ops(step.op.operands[0]) if is_wanted else ())
        ]

    def finished(self, step: Step, failure: DiagnosticError | None) -> None:
        targets, self._targets = self._targets, []
        if failure or not targets:
            return
        for column in step.results.values():  # the one that holds the tiles, among loops and fills
            pairs = [(before, op) for before, op in zip(targets, column, strict=False) if before]
            if len(column) == len(targets) and all(_is_tile_of(*pair) for pair in pairs):
                self.records += [self._describe(step, *pair) for pair in pairs][
                    : _MOST_RECORDS - len(self.records)
                ]
                return

    def _describe(self, step: Step, before: _Untiled, op: linalg.Structured) -> TilingRecord:
        target, scope = step.interpreter.target, next(dlti.scopes(op), None)
        caches = (cache_levels(target.attribute) if target else {}) or (
            cache_levels(scope.attribute) if scope else {}
        )
        sizes = [_bytes(value) for value in dict.fromkeys(op.operands)]
        total = None if None in sizes else sum(filter(None, sizes))
        fitting = (level for level, size in caches.items() if total is not None and total <= size)
        return TilingRecord(
            op=before.name,
            location=before.location,
            step=self._steps_started - 1,
            step_location=step.op.location,
            iterators=list(before.iterators),
            extents=before.extents,
            is_static=before.is_static,
            sizes=_extents(op),
            loops=_loops(op, before.parent),
            tile_bytes=total,
            fits=next(fitting, None),
            caches=caches,
        )


def _is_tile_of(before: _Untiled, op: object) -> bool:
    return (
        isinstance(op, linalg.Structured)
        and op.parent is not before.parent
        and len(op.iterators) == len(before.iterators)
    )


def _extents(op: linalg.Structured) -> list[int | None]:
    return [
        constant_upper_bound(Size(op.operands[number], axis)) for number, axis in op.loop_sources
    ]


def _is_static(op: linalg.Structured) -> list[bool]:
    types = [(op.operands[number].type, axis) for number, axis in op.loop_sources]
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


def _loops(op: linalg.Structured, outside: Operation | None) -> list[TiledLoop]:
    """The new loops around a tile, outermost first, each with the dimension that it walks."""
    dimensions: dict[Value, int] = {}
    for dimension, (number, axis) in enumerate(op.loop_sources):
        offsets = getattr(op.operands[number].op, "offsets", None)
        offset = offsets[axis] if offsets and axis < len(offsets) else None
        if isinstance(offset, Value):
            dimensions |= dict.fromkeys(
                offset.op.operands if isinstance(offset.op, affine.Apply) else [offset], dimension
            )
    loops: list[TiledLoop] = []
    for loop in op.ancestors():
        if loop is outside or not isinstance(loop, CountedLoop):
            break
        loops[:0] = [
            TiledLoop(loop.name, dimensions[each])
            for each in loop.induction_variables
            if each in dimensions
        ]
    return loops
