"""Lifts a formula on numbers to scalars, vectors, tensors and whole linalg bodies.

A formula sees integers as sign-extended int64, and floats as f32 or f64. Its result is wrapped or
rounded to the result type. It returns a `Partial` where some results are poison.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.rules import Run
from transformd.interpreter.executor.values import (
    Array,
    Datum,
    DType,
    Partial,
    broadcast_size,
    data_of,
    partial,
    require_shape,
)
from transformd.ir.core import IndexType, IntegerType, Operation, ShapedType, Type
from transformd.ir.core.types import element_of

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

Formula = Callable[..., Datum]


def width_of(type: Type) -> int:
    width: int = element_of(type).width  # type: ignore[attr-defined]
    return width


def unsigned(x: Array, width: int) -> Array:
    return x.astype(np.uint64) & np.uint64((1 << width) - 1)


def wrap(x: Array, width: int) -> Array:
    """The low bits, sign-extended."""
    spare = 64 - width
    return x.astype(np.int64) << spare >> spare


def working_dtype(dtype: DType) -> DType:
    """What arithmetic on a float type is carried out in."""
    return dtype if dtype.itemsize >= 4 else np.dtype(np.float32)


def loader(machine: Machine, type: Type) -> Callable[[Array], Array]:
    dtype = machine.dtype(type)
    if dtype.kind == "b":
        return lambda x: -np.asarray(x, np.int64)
    working = np.int64 if dtype.kind == "i" else working_dtype(dtype)
    return lambda x: np.asarray(x, working)


def storer(machine: Machine, type: Type) -> Callable[[Array], Array]:
    dtype, element = machine.dtype(type), element_of(type)
    if dtype.kind == "b":
        return lambda x: x if x.dtype.kind == "b" else (x & 1).astype(bool)
    if isinstance(type, IndexType):
        return lambda x: x.astype(dtype, copy=False) if x.ndim else int(x.astype(dtype))
    if isinstance(element, IntegerType) and element.width != 8 * dtype.itemsize:
        return lambda x: wrap(x, element.width).astype(dtype)
    return lambda x: x.astype(dtype, copy=False)


def lift(
    machine: Machine, formula: Formula, inputs: Sequence[Type], output: Type, effort: int = 1
) -> Run:
    """`effort` is the work that an element takes."""
    loaders, store = [loader(machine, type) for type in inputs], storer(machine, output)
    dtype, allocate = machine.dtype(output), machine.meter.allocate
    itemsize = 8 if dtype.kind in "ib" else max(dtype.itemsize, 4)
    effort += 4 * (dtype.kind not in "ib" and dtype.itemsize < 4)
    is_dynamic = not isinstance(output, ShapedType) or not output.is_static
    checks_shapes = is_dynamic and element_of(output) is not output

    def run(*operands: Datum) -> Datum:
        masks = [each.undefined for each in operands if type(each) is Partial]
        arrays = [*map(data_of, operands)] if masks else operands
        if checks_shapes:
            for each in arrays[1:]:
                require_shape(np.shape(each), np.shape(arrays[0]))
        if (count := broadcast_size(*arrays)) > 1:
            allocate(run, count, itemsize, effort + 2 * len(masks))
        numbers = [load(each) for load, each in zip(loaders, arrays, strict=True)]
        if masks and dtype.kind in "ib":  # what is undefined must not look like a zero divisor
            numbers = [
                np.where(each.undefined, 1, number) if type(each) is Partial else number
                for each, number in zip(operands, numbers, strict=True)
            ]
        result = formula(*numbers)
        if type(result) is Partial:
            masks.append(result.undefined)
            result = result.data
        return partial(store(result), reduce(np.logical_or, masks)) if masks else store(result)

    return run


def lift_op(op: Operation, machine: Machine, formula: Formula, effort: int = 1) -> Run:
    return lift(machine, formula, op.operand_types, op.results[0].type, effort)


def lift_each(op: Operation, machine: Machine, *formulas: Formula) -> Run:
    """For an op with a formula for each result."""
    pairs = zip(formulas, op.result_types, strict=True)
    runs = [lift(machine, formula, op.operand_types, type, 50) for formula, type in pairs]
    return lambda *operands: [run(*operands) for run in runs]
