"""Masks. A maskable op looks up the mask around it for itself."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.semantics.func import as_results
from transformd.interpreter.executor.values import Array, Datum, Shape, choose
from transformd.ir.core import Operation
from transformd.ir.dialects import vector

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


def enclosing_mask(op: Operation, machine: Machine) -> Callable[[], Datum | None]:
    parent = op.parent
    if isinstance(parent, vector.Mask):
        mask = parent.mask
        return lambda: machine.values[mask]
    return lambda: None


def _corner(shape: Shape, sizes: Sequence[int]) -> Array:
    """True in the box of these sizes at the origin."""
    if not shape:
        return np.asarray(sizes[0] > 0)
    mask = np.zeros(shape, bool)
    mask[tuple(slice(max(size, 0)) for size in sizes)] = True
    return mask


@rule(vector.CreateMask)
def create_mask(op: vector.CreateMask, machine: Machine) -> Run:
    shape = machine.shape(op.result.type)
    return lambda *sizes: _corner(shape, [*map(int, sizes)])


@rule(vector.ConstantMask, cost=100)
def constant_mask(op: vector.ConstantMask, machine: Machine) -> Run:
    written, shape = op.result.type.shape, machine.shape(op.result.type)
    scaled = [
        size * full // base for size, full, base in zip(op.sizes, shape, written, strict=False)
    ]
    mask = _corner(shape, scaled or op.sizes)
    return lambda: mask


@rule(vector.Mask)
def mask(op: vector.Mask, machine: Machine) -> Run:
    body = machine.region(op.body)
    if op.passthru is None:
        return lambda mask: as_results(body())
    return lambda mask, passthru: choose(mask, body()[0], passthru)
