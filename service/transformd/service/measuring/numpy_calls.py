"""Finds the NumPy calls that compute what a function does, if it is that simple."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.analysis.structured import contraction_dims
from transformd.interpreter.executor.values import native_dtype
from transformd.ir.core import F32, F64, Operation, Value
from transformd.ir.dialects import arith, func, tensor
from transformd.ir.dialects.linalg.loop_bounds import scalar_of
from transformd.ir.dialects.linalg.structured import PARALLEL, Structured
from transformd.service.measuring.runner import NumPyStep

_UFUNCS = {
    "arith.addf": "add",
    "arith.subf": "subtract",
    "arith.mulf": "multiply",
    "arith.divf": "divide",
    "arith.negf": "negative",
    "arith.maximumf": "maximum",
    "arith.minimumf": "minimum",
    "arith.maxnumf": "fmax",
    "arith.minnumf": "fmin",
    "math.absf": "absolute",
    "math.exp": "exp",
    "math.log": "log",
    "math.sqrt": "sqrt",
    "math.tanh": "tanh",
}
_NEUTRAL = {"add": 0, "multiply": 1} | {
    name: float(sign + "inf")
    for sign, names in (("-", ("maximum", "fmax")), ("+", ("minimum", "fmin")))
    for name in names
}


class _NoCounterpart(Exception):
    pass


def numpy_calls(function: func.Func) -> list[NumPyStep] | None:
    try:
        steps = _Translation(function).steps
    except _NoCounterpart:
        return None
    return steps if names_of(steps[-1:]) else None


def names_of(steps: Sequence[NumPyStep]) -> list[str]:
    return [step.name for step in steps if step.name not in ("constant", "view")]


class _Translation:
    def __init__(self, function: func.Func) -> None:
        block = function.body.entry
        self.steps: list[NumPyStep] = []
        self._first = len(block.arguments)
        self._places = {value: n for n, value in enumerate(block.arguments)}
        for op in block.without_terminator():
            if isinstance(op, Structured):
                self._structured(op)
            elif not isinstance(op, tensor.Empty | arith.Constant):
                raise _NoCounterpart
        returned = [self._places.get(each) for each in block.terminator.operands]
        if returned != [self._first + len(self.steps) - 1]:
            raise _NoCounterpart

    def _add(self, name: str, *operands: int, **options: Any) -> int:
        self.steps.append(NumPyStep(name, operands, options))
        return self._first + len(self.steps) - 1

    def _place(self, value: Value) -> int:
        if value in self._places:
            return self._places[value]
        if scalar := constant_scalar(value):
            dtype = native_dtype(scalar_of(value.type))
            return self._add("constant", value=dtype.type(scalar.value))
        raise _NoCounterpart

    def _constant(self, place: int) -> Any:
        return (
            self.steps[place - self._first].options.get("value") if place >= self._first else None
        )

    def _view(self, op: Structured, number: int, loops: Sequence[int]) -> int:
        """An operand, with an axis for each of `loops`."""
        place, own = self._place(op.operands[number]), op.maps[number].positions
        if self._constant(place) is not None or not own or [*own] == [*loops]:
            return place
        if not op.maps[number].is_projected_permutation or not {*own} <= {*loops}:
            raise _NoCounterpart
        axes = [own.index(loop) for loop in loops if loop in own]
        index = tuple(slice(None) if loop in own else None for loop in loops)
        return self._add("view", place, axes=axes, index=index)

    def _structured(self, op: Structured) -> None:
        if len(op.results) != 1 or scalar_of(op.results[0].type) not in (F32, F64):
            raise _NoCounterpart
        output = [loop for loop in op.maps[-1].positions if loop is not None]
        if {*op.iterators} <= {PARALLEL}:
            place = self._body(op, output, op.payload.without_terminator(), op.payload.terminator)
        else:
            place = self._reduction(op, output)
        self._places[op.results[0]] = place

    def _body(
        self, op: Structured, loops: Sequence[int], ops: Sequence[Operation], last: Operation
    ) -> int:
        """The place of the operand of `last` that is not the running value."""
        wanted = [each for each in last.operands if each is not op.payload.arguments[-1]]
        used = {*wanted, *(value for inner in ops for value in inner.operands)}
        for argument in op.payload.arguments:
            if argument in used:
                self._places[argument] = self._view(op, argument.index, loops)
        for inner in ops:
            if not isinstance(inner, arith.Constant):
                operands = map(self._place, inner.operands)
                self._places[inner.results[0]] = self._add(_ufunc(inner), *operands)
        if len(wanted) != 1:
            raise _NoCounterpart
        return self._place(wanted[0])

    def _reduction(self, op: Structured, output: list[int]) -> int:
        *terms, combiner = op.payload.without_terminator() or [op]
        name, dims = _ufunc(combiner), contraction_dims(op) if op.num_inputs == 2 else None
        summed = [loop for loop in range(len(op.iterators)) if loop not in output]
        if [*map(_ufunc, terms), name] == ["multiply", "add"] and op.num_inputs == 2:
            if not dims or max(map(len, (dims.m, dims.n))) > 1 or len(summed) != 1:
                raise _NoCounterpart
            left = self._view(op, 0, [*dims.batch, *dims.m, *summed])
            right = self._view(op, 1, [*dims.batch, *summed, *dims.n])
            place = self._add("matmul", left, right)
        else:
            loops = sorted([*output, *summed])
            term = self._body(op, loops, terms, combiner)
            place = self._add(f"{name}.reduce", term, axis=tuple(summed))
        start = self._place(op.operands[-1])
        is_neutral = name in _NEUTRAL and self._constant(start) == _NEUTRAL[name]
        return place if is_neutral else self._add(name, place, start)


def _ufunc(op: Operation) -> str:
    if op.name not in _UFUNCS:
        raise _NoCounterpart
    return _UFUNCS[op.name]
