"""Slices that leave their source, but from which nothing is read.

A tile of a convolution with no rows still slices its image, past the end or by a negative size.
So where a slice only feeds structured ops, its fault waits for one of them to have an iteration.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from transformd.interpreter.executor.faults import OutOfBounds
from transformd.interpreter.executor.rules import Run
from transformd.interpreter.executor.values import Datum, Shape
from transformd.ir.core import Operation, Value
from transformd.ir.dialects import linalg, memref, tensor


class StraySlice(NamedTuple):
    shape: Shape
    fault: OutOfBounds


def may_stray(
    op: tensor.ExtractSlice | memref.SubView, box: Callable[[], Sequence[Sequence[int]]], run: Run
) -> Run:
    """`run`, which gives a `StraySlice` for a fault if every user of `op` knows of those."""
    if not _feeds_only_tiles(op):
        return run
    dropped = op.dropped_dims

    def lenient(source: Datum, *dynamic: Datum) -> Datum:
        if type(source) is StraySlice:
            fault = source.fault
        else:
            try:
                return run(source, *dynamic)
            except OutOfBounds as found:
                fault, found.op = found, op
        _, sizes, _ = box()
        return StraySlice(tuple(n for axis, n in enumerate(sizes) if axis not in dropped), fault)

    return lenient


def _feeds_only_tiles(op: Operation) -> bool:
    part = op.results[0]
    readers = [user for user in part.users if not isinstance(user, tensor.Dim | memref.Dim)]
    return bool(readers) and all(_is_tile(user, part) for user in readers)


def _is_tile(user: Operation, part: Value) -> bool:
    if isinstance(user, linalg.Structured):
        return part not in user.inits
    return isinstance(user, tensor.ExtractSlice | memref.SubView) and _feeds_only_tiles(user)
