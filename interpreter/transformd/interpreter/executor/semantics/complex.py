"""Complex numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

import transformd.interpreter.executor.semantics.arith  # noqa: F401 (has complex.bitcast)
from transformd.interpreter.executor.constants import constant
from transformd.interpreter.executor.elementwise import Formula, lift_op
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.values import Array, broadcast_shape
from transformd.ir.core import Operation
from transformd.ir.dialects import complex

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


def _create(real: Array, imaginary: Array) -> Array:
    result = np.empty(broadcast_shape(real, imaginary), np.complex128)
    result.real, result.imag = real, imaginary
    return result[()]


_AS_IN_NUMPY = ("abs", "add", "angle", "conj", "cos", "exp", "expm1", "log", "log1p", "sign", "sin")
_FORMULAS: dict[str, Formula] = {
    **{name: getattr(np, name) for name in (*_AS_IN_NUMPY, "sqrt", "tan", "tanh")},
    "atan2": lambda y, x: -1j * np.log((x + 1j * y) / np.sqrt(x * x + y * y)),
    "create": _create,
    "div": np.divide,
    "eq": np.equal,
    "im": np.imag,
    "mul": np.multiply,
    "neg": np.negative,
    "neq": np.not_equal,
    "pow": np.power,
    "powi": np.power,
    "re": np.real,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sub": np.subtract,
}


@rule(*(f"complex.{name}" for name in _FORMULAS), pointwise=True)
def arithmetic(op: Operation, machine: Machine) -> Run:
    formula = _FORMULAS[op.name.removeprefix("complex.")]
    return lift_op(op, machine, lambda *xs: formula(*xs).copy(), 10)


@rule(complex.Constant, pointwise=True)
def constant_op(op: complex.Constant, machine: Machine) -> Run:
    dtype = machine.dtype(op.result.type)
    value = _create(*(constant(machine, part) for part in op.value)).astype(dtype)
    return lambda: value
