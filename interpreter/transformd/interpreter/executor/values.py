"""Scalars, vectors and tensors at run time.

Each is a NumPy array or scalar, or a `Partial` if some elements are undefined. An index may also
be a Python int. Integers are held sign-extended, and i1 as bool.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, NoReturn

import numpy as np

from transformd.interpreter.executor.faults import CannotRun, Fault, OutOfBounds, WrongSize
from transformd.ir.core import (
    DYNAMIC,
    F32,
    F64,
    I64,
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    OpaqueType,
    Type,
)
from transformd.ir.core.types import ContainerType, element_of

Array = Any
Datum = Any
"""What an SSA value holds."""
DType = np.dtype[Any]
Shape = tuple[int, ...]

_HIGHEST_RANK = 64
_FLOATS = {"f16": np.float16, "f32": np.float32, "f64": np.float64}


class Partial:
    """Data, and a mask of the same shape that is true where the data means nothing."""

    __slots__ = ("__weakref__", "data", "undefined")

    def __init__(self, data: Array, undefined: Array) -> None:
        self.data, self.undefined = data, undefined

    @property
    def shape(self) -> Shape:
        return np.shape(self.data)

    @property
    def size(self) -> int:
        return np.size(self.data)

    def __getitem__(self, index: Any) -> Datum:
        return partial(self.data[index], self.undefined[index])

    def copy(self) -> Partial:
        return Partial(np.array(self.data, order="C"), np.array(self.undefined, order="C"))

    def __index__(self) -> NoReturn:
        raise Fault("takes an index, a size or a condition from an undefined value")

    __bool__ = __index__


def native_dtype(type: Type) -> DType:
    found: Any = None
    if isinstance(type, IntegerType | IndexType) and 0 < type.width <= 64:
        found = bool if type.width == 1 else f"int{max(8, 1 << (type.width - 1).bit_length())}"
    elif isinstance(type, FloatType):
        found = _FLOATS.get(type.name) or _small_float(type)
    elif isinstance(type, ComplexType):
        found = {F32: np.complex64, F64: np.complex128}.get(type.element)  # type: ignore[call-overload]
    if found is None:
        raise CannotRun(f"uses the element type {type}, which the executor does not have")
    dtype: DType = np.dtype(found)
    return dtype


def runnable_type(type: Type) -> Type:
    """A value of an unknown type is held as an integer that only tells it from others."""
    if not isinstance(element_of(type), OpaqueType):
        return type
    return type.with_element(I64) if isinstance(type, ContainerType) else I64


def broadcast_shape(*arrays: Array) -> Shape:
    """NumPy's own functions for this stop at rank 32."""
    shapes = [np.shape(each) for each in arrays]
    if shapes.count(shapes[0]) == len(shapes):
        return shapes[0]
    columns = zip_longest(*map(reversed, shapes), fillvalue=1)
    return tuple(max(sizes) if all(sizes) else 0 for sizes in columns)[::-1]


def broadcast_size(*arrays: Array) -> int:
    return math.prod(broadcast_shape(*arrays))


def _small_float(type: FloatType) -> object:
    import ml_dtypes  # takes longer to load than most checks take to run

    name = "bfloat16" if type.name == "bf16" else f"float{type.width}_{type.name[2:].lower()}"
    return getattr(ml_dtypes, name, None)


def partial(data: Array, undefined: Array) -> Datum:
    if not np.count_nonzero(undefined):
        return data
    if np.shape(undefined) == np.shape(data):
        return Partial(data, undefined)
    shape = broadcast_shape(data, undefined)
    return Partial(np.broadcast_to(data, shape), np.broadcast_to(undefined, shape))


def undefined(shape: Sequence[int], dtype: DType) -> Partial:
    return Partial(np.broadcast_to(np.zeros((), dtype), shape), np.broadcast_to(True, shape))


def data_of(value: Datum) -> Array:
    return value.data if type(value) is Partial else value


def mask_of(value: Datum) -> Array:
    return value.undefined if type(value) is Partial else np.broadcast_to(False, np.shape(value))


def defined(value: Datum) -> Array:
    """The data of something that steers the program, such as indices or a mask."""
    if type(value) is Partial and np.any(value.undefined):
        value.__index__()
    return data_of(value)


def rearrange(move: Callable[..., Array], *values: Datum) -> Datum:
    """Applies a function that only moves elements about, so that undefinedness moves with them."""
    if Partial not in map(type, values):
        return move(*values)
    return partial(move(*map(data_of, values)), move(*map(mask_of, values)))


def expand(value: Datum, shape: Sequence[int]) -> Datum:
    if np.shape(value) == shape:
        return value
    return rearrange(lambda array: np.broadcast_to(array, shape), value)


def reshape(value: Datum, shape: Sequence[int]) -> Datum:
    return rearrange(lambda array: np.reshape(array, shape), value)


def transpose(value: Datum, order: Sequence[int]) -> Datum:
    return rearrange(lambda array: np.transpose(array, order), value)


def choose(condition: Datum, if_true: Datum, if_false: Datum) -> Datum:
    chosen = rearrange(
        lambda x, y: np.asarray(np.where(data_of(condition), x, y))[()], if_true, if_false
    )
    return taint(chosen, condition.undefined) if type(condition) is Partial else chosen


def taint(value: Datum, where: Array) -> Datum:
    return partial(data_of(value), mask_of(value) | where)


def copy_of(value: Datum) -> Datum:
    return value.copy() if type(value) is Partial else np.array(value, order="C")


def assign(owned: Datum, index: Any, source: Datum) -> Datum:
    """Writes into a value that nothing else can see, and returns it."""
    if type(source) is Partial and type(owned) is not Partial:
        owned = Partial(owned, np.zeros(owned.shape, bool))
    if type(owned) is Partial:
        owned.data[index] = data_of(source)
        owned.undefined[index] = source.undefined if type(source) is Partial else False
    else:
        owned[index] = source
    return owned


def spell_shape(shape: Sequence[int]) -> str:
    return "x".join("?" if size == DYNAMIC else str(size) for size in shape) or "a scalar"


def require_shape(found: Sequence[int], wanted: Sequence[int]) -> None:
    if found == wanted:
        return
    for axis, (size, other) in enumerate(zip(found, wanted, strict=False)):
        if other not in (size, DYNAMIC):
            message = f"needs the shape {spell_shape(wanted)}, and has {spell_shape(found)}"
            raise WrongSize(message, size, other, axis)
    if len(found) != len(wanted):
        raise Fault(f"needs rank {len(wanted)}, and has rank {len(found)}")


def require_rank(rank: int) -> None:
    if rank > _HIGHEST_RANK:
        raise CannotRun(f"has rank {rank}, and the executor holds at most {_HIGHEST_RANK}")


def require_sizes(sizes: Sequence[int]) -> Shape:
    if any(size < 0 for size in sizes):
        raise OutOfBounds(f"has the negative size {min(sizes)}")
    return tuple(sizes)


def require_within(first: int, last: int, size: int, axis: int) -> None:
    if first < 0:
        raise OutOfBounds(f"reaches index {first} of axis {axis}")
    if last >= size:
        message = f"reaches index {last} of axis {axis}, whose size is {size}"
        raise WrongSize(message, size, last + 1, axis)


def point_in(shape: Sequence[int], indices: Sequence[Datum]) -> tuple[Any, ...]:
    """Checks indices, which are arrays where a linalg body runs on all its points at once."""
    for axis, index in enumerate(indices):
        if type(index) is int:
            require_within(index, index, shape[axis], axis)
        elif np.size(index):
            index = defined(index)
            require_within(int(np.min(index)), int(np.max(index)), shape[axis], axis)
    return tuple(map(data_of, indices))


def box_in(
    shape: Sequence[int], offsets: Sequence[int], sizes: Sequence[int], strides: Sequence[int]
) -> tuple[Any, ...]:
    """Checks a strided box, and gives the index that selects it."""
    if 0 in sizes:
        require_sizes(sizes)
        return np.ix_(*(np.zeros(size, np.intp) for size in sizes))
    index = []
    for axis, (offset, size, stride) in enumerate(zip(offsets, sizes, strides, strict=True)):
        last = offset + (size - 1) * stride
        if not (size > 0 and stride > 0 and offset >= 0 and last < shape[axis]):
            require_sizes(sizes)
            require_within(min(offset, last), max(offset, last), shape[axis], axis)
            if stride == 0 and size > 1:
                raise CannotRun("has a stride of zero")
        stop = last + (1 if stride >= 0 else -1)
        index.append(slice(offset, stop if stop >= 0 else None, stride or 1))
    return (*index, ...)
