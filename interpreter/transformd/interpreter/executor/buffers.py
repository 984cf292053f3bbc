"""Memrefs at run time, and the watch for races on them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from transformd.interpreter.executor.faults import Fault, Race, WrongSize
from transformd.interpreter.executor.meter import ARRAY_OP, Meter
from transformd.interpreter.executor.values import (
    Array,
    Datum,
    Partial,
    Shape,
    data_of,
    partial,
)
from transformd.ir.core import Operation

_SEVERAL = -1


@dataclass(eq=False)
class Allocation:
    """Memory from the heap, which someone must free. It outlives the contents."""

    op: Operation
    is_settled: bool = False
    """Whether it was freed, or handed to someone else."""


@dataclass(eq=False)
class Frame:
    """The stack memory of one call, or of one `memref.alloca_scope`."""

    is_over: bool = False


@dataclass(eq=False)
class Storage:
    """One allocation. The first axis counts elements; any others are the lanes of a vector."""

    data: Array
    undefined: Array
    watches: list[RaceWatch]
    """The parallel loops now running, outermost first. All storage of one run shares the list."""
    parent: Storage | None = None
    is_freed: bool = False
    is_constant: bool = False
    frame: Frame | None = None
    allocation: Allocation | None = None
    retyped: dict[object, Storage] = field(default_factory=dict)
    on_access: Callable[[], None] | None = None
    """Notes a hazard, if a read or a write is one."""

    def __post_init__(self) -> None:
        self.private_to: list[RaceWatch] = [
            *(self.parent.private_to if self.parent else self.watches)
        ]

    @property
    def end(self) -> str | None:
        """What this memory is, if it may no longer be used."""
        if self.is_freed:
            return "memory that was freed"
        if self.frame and self.frame.is_over:
            return "stack memory whose scope has ended"
        return self.parent.end if self.parent else None

    def require_alive(self) -> None:
        if self.is_freed:
            raise Fault("uses memory that was freed")
        if self.on_access:
            self.on_access()
        if self.parent:
            self.parent.require_alive()

    def hand_over(self) -> None:
        if self.parent:
            self.parent.hand_over()
        elif self.allocation:
            self.allocation.is_settled = True

    def free(self) -> None:
        if self.parent:
            return self.parent.free()
        if self.is_freed:
            raise Fault("frees memory twice")
        if self.frame:
            raise Fault("frees memory that is on the stack")
        self.is_freed = True
        return self.hand_over()


def row_major(shape: Sequence[int]) -> Shape:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def has_gaps(shape: Sequence[int], strides: Sequence[int]) -> bool:
    """Whether the elements lie otherwise than one after another, row by row."""
    rows = zip(shape, strides, row_major(shape), strict=True)
    return 0 not in shape and any(size > 1 and own != dense for size, own, dense in rows)


def reach(offset: int, shape: Sequence[int], strides: Sequence[int]) -> tuple[int, int]:
    """The least and greatest position of a strided box that is not empty."""
    spans = [(size - 1) * stride for size, stride in zip(shape, strides, strict=True)]
    return offset + sum(s for s in spans if s < 0), offset + sum(s for s in spans if s > 0)


@dataclass(eq=False)
class Buffer:
    storage: Storage
    offset: int
    shape: Shape
    strides: Shape

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def data(self) -> Array:
        if self.size:
            first, last = reach(self.offset, self.shape, self.strides)
            if first < 0 or last >= len(self.storage.data):
                message = "uses a view that reaches outside its allocation"
                # Twice the need, since a loop tends to ask for a little more each time.
                raise WrongSize(message, len(self.storage.data), 2 * (last + 1))
        return self.window(self.storage.data)

    @cached_property
    def undefined(self) -> Array:
        return self.window(self.storage.undefined)

    def window(self, flat: Array) -> Array:
        """This view of an array that has an entry for each element of the storage."""
        shape = (*self.shape, *flat.shape[1:])
        strides = (*(stride * flat.strides[0] for stride in self.strides), *flat.strides[1:])
        if flat.flags.c_contiguous and self.size:
            return np.ndarray(shape, flat.dtype, flat, self.offset * flat.strides[0], strides)
        return strided(flat[self.offset :], shape, strides)

    def __getitem__(self, index: Any) -> Datum:
        """Reads. What it returns may be a view, which later writes would change."""
        self._notify(index, None)
        return partial(self.data[index], self.undefined[index])

    def __setitem__(self, index: Any, value: Datum) -> None:
        if self.storage.is_constant:
            raise Fault("writes to a constant")
        self._notify(index, data_of(value))
        self.data[index] = data_of(value)
        self.undefined[index] = type(value) is Partial and value.undefined

    def _notify(self, index: Any, written: Array | None) -> None:
        storage = self.storage
        storage.require_alive()
        for watch in storage.watches:
            if watch not in storage.private_to:
                watch.access(self, index, written)


def strided(array: Array, shape: Sequence[int], byte_strides: Sequence[int]) -> Array:
    """`as_strided`, which by itself loses the dtypes of ml_dtypes."""
    raw = array.view(f"V{array.itemsize}")
    return as_strided(raw, shape, byte_strides).view(array.dtype)


class RaceWatch:
    """Notes which iteration of one parallel loop read and wrote each element."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.iteration = 0
        self._marks: dict[Storage, tuple[Array, Array]] = {}

    def access(self, buffer: Buffer, index: Any, written: Array | None) -> None:
        storage, me = buffer.storage, self.iteration
        if storage not in self._marks:
            shape = storage.data.shape
            with self.meter.once():
                self.meter.allocate((len(storage.watches), len(self._marks)), math.prod(shape), 8)
            self._marks[storage] = np.zeros(shape, np.int32), np.zeros(shape, np.int32)
        current = buffer.data[index]
        self.meter.charge(4 * ARRAY_OP + 4 * current.size)
        readers, writers = map(buffer.window, self._marks[storage])
        reader, writer = readers[index], writers[index]
        is_read, is_written = (reader != 0) & (reader != me), (writer != 0) & (writer != me)
        if written is None:
            if is_written.any():
                raise Race("reads an element that another iteration of a parallel loop writes")
            readers[index] = np.where(is_read, _SEVERAL, me)
            return
        if is_read.any():
            raise Race("writes an element that another iteration of a parallel loop reads")
        if is_written.any() and np.any(is_written & differs(current, written)):
            raise Race("writes an element that another iteration of a parallel loop writes too")
        writers[index] = me


def differs(first: Array, second: Array) -> Array:
    return (first != second) & ((first == first) | (second == second))
