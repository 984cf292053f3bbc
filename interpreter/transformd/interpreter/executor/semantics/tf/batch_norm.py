"""Batch normalization and its gradient. The reserve spaces hold the mean and the variance."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.analysis import tf_ops
from transformd.interpreter.executor.semantics.tf.common import formula, relaid
from transformd.interpreter.executor.values import Array, require_shape
from transformd.ir.core import Operation, Type

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


class _Samples:
    """A tensor as a matrix, with a row for each point and a column for each channel."""

    def __init__(self, op: Operation, machine: Machine, x: Array) -> None:
        self.format = tf_ops.data_format(op)
        self.order = self.format.replace("C", "") + "C"
        moved = relaid(x, self.format, self.order)
        self.shape, self.channels = moved.shape, moved.shape[-1]
        self.count = math.prod(self.shape[:-1])
        self.rows = moved.reshape(self.count, self.channels)
        machine.note_reduction(self.count)
        machine.meter.allocate(op, x.size, effort=8)

    def restored(self, rows: Array) -> Array:
        return relaid(rows.reshape(self.shape), self.order, self.format)

    def require_per_channel(self, *vectors: Array) -> None:
        for vector in vectors:
            require_shape(vector.shape, (self.channels,))


def _inverse_deviation(op: Operation, variance: Array) -> Array:
    return 1 / np.sqrt(variance + tf_ops.number(op, "epsilon", 1e-4))


def _unused(machine: Machine, type: Type) -> Array:
    """A result that is there only to be passed on."""
    shape = [max(size, 0) for size in getattr(type, "shape", ())]
    return np.broadcast_to(np.zeros((), machine.dtype(type)), shape)


@formula("tf.FusedBatchNormV3")
def normalize(
    op: Operation, machine: Machine, x: Array, scale: Array, offset: Array, *running: Array
) -> list[Array]:
    samples = _Samples(op, machine, x)
    samples.require_per_channel(scale, offset)
    if tf_ops.flag(op, "is_training", True):
        mean = samples.rows.sum(0) / samples.count
        variance = np.square(samples.rows - mean).sum(0) / samples.count
        updated = [mean, variance * samples.count / max(samples.count - 1, 1)]
        if (weight := tf_ops.number(op, "exponential_avg_factor", 1)) != 1:
            samples.require_per_channel(*running)
            pairs = zip(running, updated, strict=True)
            updated = [(1 - weight) * old + weight * new for old, new in pairs]
    else:
        samples.require_per_channel(*running)
        mean, variance = updated = list(running)
    y = (samples.rows - mean) * _inverse_deviation(op, variance) * scale + offset
    return [samples.restored(y), *updated, mean, variance, _unused(machine, op.result_types[5])]


@formula("tf.FusedBatchNormGradV3")
def gradient(
    op: Operation, machine: Machine, y_gradient: Array, x: Array, scale: Array, *reserved: Array
) -> list[Array]:
    require_shape(y_gradient.shape, x.shape)
    mean, variance, _ = reserved
    samples, incoming = _Samples(op, machine, x), _Samples(op, machine, y_gradient).rows
    samples.require_per_channel(scale, mean, variance)
    inverse = _inverse_deviation(op, variance)
    normalized = (samples.rows - mean) * inverse
    by_scale, by_offset = (incoming * normalized).sum(0), incoming.sum(0)
    if tf_ops.flag(op, "is_training", True):  # the statistics depend on x too
        incoming = incoming - (by_offset + normalized * by_scale) / samples.count
    by_x = samples.restored(incoming * scale * inverse)
    return [by_x, by_scale, by_offset, *(_unused(machine, type) for type in op.result_types[3:])]
