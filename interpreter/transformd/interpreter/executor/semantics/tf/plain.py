"""TensorFlow ops that have no window and no statistics."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.analysis import tf_ops
from transformd.interpreter.executor.constants import constant
from transformd.interpreter.executor.faults import CannotRun, Fault, WrongSize
from transformd.interpreter.executor.meter import MULTIPLY_ADDS_PER_UNIT
from transformd.interpreter.executor.semantics.tf.common import formula
from transformd.interpreter.executor.values import Array, box_in, require_shape, require_sizes
from transformd.ir.core import Operation

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

_FORMATS = ("NHWC", "NCHW")
_ARITHMETIC: dict[str, np.ufunc] = {
    "tf.Add": np.add,
    "tf.AddV2": np.add,
    "tf.Mul": np.multiply,
    "tf.Sub": np.subtract,
}


@formula("tf.Const")
def const(op: Operation, machine: Machine) -> Array:
    value = tf_ops.attribute(op, "value")
    if value is None:
        raise Fault("requires attribute 'value'")
    return constant(machine, value)


@formula("tf.Identity", "tf.Cast")
def identity(op: Operation, machine: Machine, x: Array) -> Array:
    """A cast is the rounding that every result gets."""
    if tf_ops.flag(op, "Truncate", False):
        raise CannotRun("truncates, which the executor does not")
    machine.has_narrowed |= op.name == "tf.Cast"
    return x


@formula("tf.Transpose")
def transpose(op: Operation, machine: Machine, x: Array, order: Array) -> Array:
    if order.ndim != 1 or sorted(order % max(x.ndim, 1)) != [*range(x.ndim)]:
        raise Fault(f"needs a permutation of {x.ndim} axes")
    return x.transpose(order)


@formula("tf.DataFormatVecPermute")
def permute_sizes(op: Operation, machine: Machine, sizes: Array) -> Array:
    old = tf_ops.word(op, "src_format", _FORMATS, "NHWC")
    new = tf_ops.word(op, "dst_format", _FORMATS, "NCHW")
    if len(sizes) == 2:  # height and width, which keep their order
        return sizes
    by_axis = dict(zip(old, sizes, strict=True))
    return np.array([by_axis[axis] for axis in new])


@formula("tf.Shape")
def shape(op: Operation, machine: Machine, x: Array) -> Array:
    return np.array(x.shape, np.int64)


@formula("tf.Reshape")
def reshape(op: Operation, machine: Machine, x: Array, sizes: Array) -> Array:
    return x.reshape(sizes)


@formula("tf.Slice")
def slice_of(op: Operation, machine: Machine, x: Array, starts: Array, sizes: Array) -> Array:
    lengths = np.where(sizes == -1, x.shape - starts, sizes).tolist()
    return x[box_in(x.shape, starts.tolist(), lengths, [1] * x.ndim)]


@formula("tf.Pad")
def pad(op: Operation, machine: Machine, x: Array, widths: Array) -> Array:
    require_shape(widths.shape, (x.ndim, 2))
    require_sizes(widths.ravel().tolist())
    pairs = zip(x.shape, widths.tolist(), strict=True)
    machine.meter.allocate(op, math.prod(size + sum(pair) for size, pair in pairs))
    return np.pad(x, widths)


@formula("tf.Relu", "tf.Relu6")
def relu(op: Operation, machine: Machine, x: Array) -> Array:
    return np.clip(x, 0, 6 if op.name == "tf.Relu6" else None)


@formula("tf.ReluGrad")
def relu_gradient(op: Operation, machine: Machine, gradient: Array, x: Array) -> Array:
    require_shape(gradient.shape, x.shape)
    return np.where(x > 0, gradient, 0)


@formula("tf.AddN")
def add_all(op: Operation, machine: Machine, first: Array, *others: Array) -> Array:
    for other in others:
        require_shape(other.shape, first.shape)
    return sum(others, first)


@formula(*_ARITHMETIC)
def arithmetic(op: Operation, machine: Machine, x: Array, y: Array) -> Array:
    for axis, (size, other) in enumerate(zip(x.shape[::-1], y.shape[::-1], strict=False)):
        if size != other and 1 not in (size, other):
            raise WrongSize(f"cannot broadcast the size {size} to {other}", size, other, axis)
    machine.meter.allocate(op, math.prod(np.broadcast_shapes(x.shape, y.shape)))
    return _ARITHMETIC[op.name](x, y)


def _channel_axis(op: Operation, x: Array) -> int:
    return 1 if tf_ops.data_format(op) == "NCHW" else int(x.ndim) - 1


@formula("tf.BiasAddGrad")
def bias_gradient(op: Operation, machine: Machine, gradient: Array) -> Array:
    machine.note_reduction(gradient.size)
    channels = _channel_axis(op, gradient)
    return gradient.sum(tuple(axis for axis in range(gradient.ndim) if axis != channels))


@formula("tf.BiasAdd")
def bias_add(op: Operation, machine: Machine, x: Array, bias: Array) -> Array:
    channels = _channel_axis(op, x)
    require_shape(bias.shape, (x.shape[channels],))
    return x + np.expand_dims(bias, tuple(range(1, x.ndim - channels)))


@formula("tf.Mean")
def mean(op: Operation, machine: Machine, x: Array, axes: Array) -> Array:
    reduced = tuple(axes.ravel().tolist())
    count = math.prod(x.shape[axis] for axis in reduced)
    machine.note_reduction(count)
    return x.sum(reduced, keepdims=tf_ops.flag(op, "keep_dims", False)) / count


@formula("tf.MatMul")
def matmul(op: Operation, machine: Machine, a: Array, b: Array) -> Array:
    a = a.T if tf_ops.flag(op, "transpose_a", False) else a
    b = b.T if tf_ops.flag(op, "transpose_b", False) else b
    (rows, depth), (_, columns) = a.shape, b.shape
    require_shape(b.shape, (depth, columns))
    machine.note_reduction(depth)
    machine.meter.allocate(op, rows * columns)
    machine.meter.charge(a.size * columns // (MULTIPLY_ADDS_PER_UNIT if a.dtype.kind == "f" else 1))
    return a @ b


@formula("tf.Softmax")
def softmax(op: Operation, machine: Machine, x: Array) -> Array:
    machine.meter.allocate(op, x.size, effort=10)
    powers = np.exp(x - x.max(-1, keepdims=True, initial=-np.inf))
    return powers / powers.sum(-1, keepdims=True)
