"""Convolutions, their gradients, and poolings: in NHWC, one tap of the window at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from transformd.interpreter.analysis import tf_ops
from transformd.interpreter.executor.faults import CannotRun, Fault, WrongSize
from transformd.interpreter.executor.meter import ARRAY_OP, MULTIPLY_ADDS_PER_UNIT
from transformd.interpreter.executor.semantics.tf.common import formula, relaid
from transformd.interpreter.executor.values import Array, Shape, require_shape, require_sizes
from transformd.ir.core import Operation

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


class _Axis(NamedTuple):
    """How a window moves along the height or the width."""

    size: int
    taps: int
    stride: int
    dilation: int
    before: int
    after: int

    @property
    def reach(self) -> int:
        return (self.taps - 1) * self.dilation + 1

    @property
    def padded(self) -> int:
        return self.before + self.size + self.after

    @property
    def positions(self) -> int:
        return (self.padded - self.reach) // self.stride + 1

    def under(self, tap: int) -> slice:
        """What one tap meets of the padded axis, over all positions."""
        first = tap * self.dilation
        return slice(first, first + self.positions * self.stride, self.stride)


def _axes(op: Operation, sizes: Sequence[int], taps: Sequence[int]) -> Iterator[_Axis]:
    format, strides, dilations = tf_ops.data_format(op), tf_ops.strides(op), tf_ops.dilations(op)
    mode = tf_ops.word(op, "padding", ("SAME", "VALID", "EXPLICIT"))
    paddings = tf_ops.integers(op, "explicit_paddings", [8]) if mode == "EXPLICIT" else [0] * 8
    if min(*strides, *dilations) < 1 or min(paddings) < 0:
        raise Fault("needs positive strides and dilations, and paddings that are not negative")
    for at in map(format.index, "NC"):
        if (strides[at], dilations[at], *paddings[2 * at : 2 * at + 2]) != (1, 1, 0, 0):
            raise Fault("has a stride, dilation or padding along the batch or the channels")
    for at, size, count in zip(map(format.index, "HW"), sizes, taps, strict=True):
        axis = _Axis(size, count, strides[at], dilations[at], *paddings[2 * at : 2 * at + 2])
        if count < 1:
            raise Fault("has an empty window")
        if mode == "SAME":
            last_start = (size - 1) // axis.stride * axis.stride
            lacking = max(last_start + axis.reach - size, 0)
            axis = axis._replace(before=lacking // 2, after=lacking - lacking // 2)
        elif axis.padded < axis.reach:
            message = f"has a window of {axis.reach} on an axis of {axis.padded}"
            raise WrongSize(message, size, size + axis.reach - axis.padded, at)
        yield axis


class _Window:
    """A window over an NHWC image of a given shape."""

    def __init__(self, op: Operation, machine: Machine, image: Shape, taps: Sequence[int]) -> None:
        batch, *sizes, channels = image
        self.axes = rows, columns = tuple(_axes(op, sizes, taps))
        self.positions = (batch, rows.positions, columns.positions)
        self.padded = (batch, rows.padded, columns.padded, channels)
        self.inside = (slice(None), *(slice(a.before, a.before + a.size) for a in self.axes))
        machine.meter.allocate(op, math.prod(self.padded))
        machine.meter.charge(
            math.prod(taps) * (4 * ARRAY_OP + math.prod(self.positions) * channels)
        )

    def pad(self, image: Array, filling: float = 0) -> Array:
        padded = np.full(self.padded, filling, image.dtype)
        padded[self.inside] = image
        return padded

    def taps(self) -> Iterator[tuple[tuple[int, int], tuple[Any, ...]]]:
        """Each tap, and the index of what it meets in the padded image."""
        rows, columns = self.axes
        for row, column in product(range(rows.taps), range(columns.taps)):
            yield (row, column), (slice(None), rows.under(row), columns.under(column))


class _Convolution(_Window):
    """Channels are split into groups, so that each tap is one batch of matrix products."""

    def __init__(self, op: Operation, machine: Machine, image: Shape, filter: Shape) -> None:
        if len(filter) != 4:
            raise Fault(f"needs a filter of rank 4, and has rank {len(filter)}")
        *taps, depth, features = filter
        channels = image[3]
        if not (channels and depth) or channels % depth or features % (channels // depth):
            message = f"has {channels} channels, which do not suit a filter of depth {depth}"
            raise WrongSize(message, channels, depth, "channels")
        super().__init__(op, machine, image, taps)
        self.groups = channels // depth
        self.output = (*self.positions, features)
        points = math.prod(self.positions)
        machine.note_reduction(max(points, math.prod(taps) * max(depth, features)))
        machine.meter.allocate((op, "filter"), math.prod(filter))
        machine.meter.allocate((op, "output"), points * features, effort=math.prod(taps))
        machine.meter.charge(points * math.prod(filter) // MULTIPLY_ADDS_PER_UNIT)

    def grouped(self, array: Array) -> Array:
        """As groups x everything else x the last axis's share of one group."""
        *others, last = array.shape
        return array.reshape(math.prod(others), self.groups, last // self.groups).swapaxes(0, 1)

    @staticmethod
    def joined(groups: Array, shape: Shape) -> Array:
        return groups.swapaxes(0, 1).reshape(shape)


def _image(op: Operation, array: Array) -> Array:
    return relaid(array, tf_ops.data_format(op), "NHWC")


def _result(op: Operation, image: Array) -> Array:
    return relaid(image, "NHWC", tf_ops.data_format(op))


def _listed(sizes: Array) -> Shape:
    require_shape(sizes.shape, (4,))
    return require_sizes(sizes.tolist())


@formula("tf.Conv2D")
def convolve(op: Operation, machine: Machine, input: Array, filter: Array) -> Array:
    image = _image(op, input)
    conv = _Convolution(op, machine, image.shape, filter.shape)
    padded = conv.pad(image)
    total = sum(conv.grouped(padded[met]) @ conv.grouped(filter[tap]) for tap, met in conv.taps())
    return _result(op, conv.joined(total, conv.output))


@formula("tf.Conv2DBackpropFilter")
def filter_gradient(
    op: Operation, machine: Machine, input: Array, sizes: Array, gradient: Array
) -> Array:
    image, gradient, shape = _image(op, input), _image(op, gradient), _listed(sizes)
    conv = _Convolution(op, machine, image.shape, shape)
    require_shape(gradient.shape, conv.output)
    padded, filter = conv.pad(image), np.zeros(shape, image.dtype)
    for tap, met in conv.taps():
        share = conv.grouped(padded[met]).swapaxes(1, 2) @ conv.grouped(gradient)
        filter[tap] = conv.joined(share, shape[2:])
    return filter


@formula("tf.Conv2DBackpropInput")
def input_gradient(
    op: Operation, machine: Machine, sizes: Array, filter: Array, gradient: Array
) -> Array:
    gradient = _image(op, gradient)
    if sizes.shape == (2,):  # only the height and the width
        shape = require_sizes([len(gradient), *sizes.tolist(), filter.shape[2]])
    else:
        shape = tuple(_listed(sizes)[tf_ops.data_format(op).index(axis)] for axis in "NHWC")
    conv = _Convolution(op, machine, shape, filter.shape)
    require_shape(gradient.shape, conv.output)
    padded = np.zeros(conv.padded, gradient.dtype)
    for tap, met in conv.taps():
        share = conv.grouped(gradient) @ conv.grouped(filter[tap]).swapaxes(1, 2)
        padded[met] += conv.joined(share, (*conv.positions, shape[3]))
    return _result(op, padded[conv.inside])


def _pooling(op: Operation, machine: Machine, image: Array) -> _Window:
    taps = dict(zip(tf_ops.data_format(op), tf_ops.integers(op, "ksize", [4]), strict=True))
    if (taps["N"], taps["C"]) != (1, 1) or image.dtype.kind != "f":
        raise CannotRun("pools integers, the batch or the channels, which the executor does not")
    return _Window(op, machine, image.shape, (taps["H"], taps["W"]))


@formula("tf.MaxPoolGrad")
def maximum_gradient(
    op: Operation, machine: Machine, input: Array, output: Array, gradient: Array
) -> Array:
    """All of it goes to the first of a window's maxima."""
    image, gradient = _image(op, input), _image(op, gradient)
    window = _pooling(op, machine, image)
    require_shape(gradient.shape, (*window.positions, image.shape[3]))
    padded, spread = window.pad(image, -np.inf), np.zeros(window.padded, image.dtype)
    maxima = reduce(np.maximum, (padded[met] for _, met in window.taps()))
    for _, met in window.taps():
        share = np.where(padded[met] == maxima, gradient, 0)
        spread[met] += share
        gradient = gradient - share
    return _result(op, spread[window.inside])


@formula("tf.MaxPool", "tf.AvgPool")
def pool(op: Operation, machine: Machine, input: Array) -> Array:
    image = _image(op, input)
    window = _pooling(op, machine, image)

    def reduced(combine: np.ufunc, values: Array, neutral: float) -> Array:
        padded = window.pad(values, neutral)
        return reduce(combine, (padded[met] for _, met in window.taps()))

    if op.name == "tf.MaxPool":
        return _result(op, reduced(np.maximum, image, -np.inf))
    # Padding does not count towards an average.
    return _result(op, reduced(np.add, image, 0) / reduced(np.add, np.ones_like(image), 0))
