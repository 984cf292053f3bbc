"""Attributes and bit patterns as run-time values."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.elementwise import storer, unsigned, width_of
from transformd.interpreter.executor.faults import CannotRun
from transformd.interpreter.executor.values import Array, Datum, native_dtype
from transformd.ir.core import (
    Attribute,
    ComplexType,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    Type,
)
from transformd.ir.core.elements import (
    DenseElementsAttr,
    DenseResourceAttr,
    SparseElementsAttr,
    element_bytes,
)
from transformd.ir.core.types import element_of

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


def from_bits(machine: Machine, bits: Array, type: Type) -> Array:
    element = element_of(type)
    if not isinstance(element, FloatType | ComplexType):
        return storer(machine, element)(bits.astype(np.int64))
    native = native_dtype(element)
    return bits.astype(f"u{native.itemsize}").view(native).astype(machine.dtype(element))


def to_bits(array: Array, type: Type) -> Array:
    """As uint64."""
    element = element_of(type)
    if not isinstance(element, FloatType | ComplexType):
        return unsigned(np.asarray(array, np.int64), width_of(element))
    native = native_dtype(element)
    return np.asarray(array).astype(native).view(f"u{native.itemsize}").astype(np.uint64)


def constant(machine: Machine, value: Attribute) -> Datum:
    if isinstance(value, IntegerAttr):
        if isinstance(value.type, IndexType):
            return value.signed
        return storer(machine, value.type)(np.int64(value.signed if value.type.width <= 64 else 0))
    if isinstance(value, FloatAttr):
        native_dtype(value.type)
        return from_bits(machine, np.uint64(value.bits), value.type)
    if isinstance(value, SparseElementsAttr):
        return _scattered(machine, value)
    if isinstance(value, DenseResourceAttr):
        if value.resource.data is None and machine.stand_ins:
            shape = machine.shape(value.type)
            return machine.stand_ins.contents(machine, value.resource.name, value.type, shape)
        value = value.dense() or value
    if not isinstance(value, DenseElementsAttr):
        raise CannotRun("holds a constant whose data is not in the file")
    element, shape = value.type.element, machine.shape(value.type)
    dtype, size = machine.dtype(element), element_bytes(element)
    machine.meter.allocate(value, len(value.data) // size, 8)
    if isinstance(element, FloatType | ComplexType):
        flat = np.frombuffer(value.data, native_dtype(element)).astype(dtype, copy=False)
    else:
        raw = np.frombuffer(value.data, np.uint8).reshape(-1, size)
        flat = from_bits(machine, np.pad(raw, [(0, 0), (0, 8 - size)]).view("<u8")[:, 0], element)
    return np.broadcast_to(flat[0], shape) if value.is_splat else flat.reshape(shape)


def _scattered(machine: Machine, sparse: SparseElementsAttr) -> Array:
    machine.meter.allocate(sparse, sparse.type.count, 8)
    whole = np.zeros(sparse.type.shape, machine.dtype(sparse.type))
    if sparse.indices.type.count:
        points = constant(machine, sparse.indices).reshape(-1, whole.ndim)
        whole[tuple(points.T)] = constant(machine, sparse.values)
    return whole
