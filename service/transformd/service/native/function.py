"""Calls a compiled function through MLIR's C interface. It needs only NumPy."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

Array = Any

SCALARS: dict[str, Any] = {
    "bool": ctypes.c_bool,
    "int8": ctypes.c_int8,
    "int16": ctypes.c_int16,
    "int32": ctypes.c_int32,
    "int64": ctypes.c_int64,
    "float32": ctypes.c_float,
    "float64": ctypes.c_double,
}

_free = ctypes.CDLL(None).free
_free.argtypes, _free.restype = [ctypes.c_void_p], None


class Parameter(NamedTuple):
    spelling: str
    dtype: np.dtype[Any]
    shape: tuple[int | None, ...] | None
    """None for a scalar, and in place of a dynamic size."""
    is_memref: bool = False
    is_writable: bool = False
    """A tensor whose memory the function may reuse."""

    @property
    def c_type(self) -> Any:
        """A descriptor is two pointers, an offset, the sizes and the strides."""
        if self.shape is None:
            return SCALARS[self.dtype.name]
        return ctypes.c_int64 * (3 + 2 * len(self.shape))


class Signature(NamedTuple):
    name: str
    arguments: list[Parameter]
    results: list[Parameter]


class Function:
    """Takes an array or a number for each argument, and returns a result, or a tuple of several.

    An array that is given for a memref is changed in place. One given for a tensor never is.
    """

    def __init__(self, library: str, signature: Signature) -> None:
        self.signature = signature
        self._entry = ctypes.CDLL(library)[f"_mlir_ciface_{signature.name}"]
        results = signature.results
        fields = [(f"r{n}", each.c_type) for n, each in enumerate(results)]
        self._results = type("Results", (ctypes.Structure,), {"_fields_": fields})
        self._returns_scalar = len(results) == 1 and results[0].shape is None
        self._entry.restype = results[0].c_type if self._returns_scalar else None

    def __call__(self, *arguments: Array) -> Any:
        results = self.call(arguments)
        return results[0] if len(results) == 1 else tuple(results) or None

    def call(self, arguments: Sequence[Array]) -> list[Array]:
        held, block, passed = self._bind(arguments)
        returned = self._entry(*passed)
        results, owned = self.signature.results, _addresses(held)
        if self._returns_scalar:
            taken = [results[0].dtype.type(returned)]
        else:
            taken = [_taken(getattr(block, f"r{n}"), each, owned) for n, each in enumerate(results)]
        for number, wanted in enumerate(self.signature.arguments):
            if wanted.is_memref:
                _write_back(number, arguments[number], held[number])
        return taken

    def bound(self, arguments: Sequence[Array]) -> Callable[[], None]:
        """For timing: a call that converts nothing, and frees its results."""
        held, block, passed = self._bind(arguments)
        results = enumerate(self.signature.results)
        buffers = [getattr(block, f"r{n}") for n, each in results if each.shape is not None]
        entry, borrowed = self._entry, _addresses(held)

        def call(held: object = held) -> None:
            entry(*passed)
            for address in {descriptor[0] for descriptor in buffers} - borrowed:
                _free(address)

        return call

    def _bind(self, arguments: Sequence[Array]) -> tuple[list[Array], Any, list[Any]]:
        name, wanted, results = self.signature
        if len(arguments) != len(wanted):
            raise TypeError(f"@{name} takes {len(wanted)} arguments, not {len(arguments)}")
        held = [_conformed(n, given, wanted[n]) for n, given in enumerate(arguments)]
        _share_copies({n: arguments[n] for n, each in enumerate(wanted) if each.is_memref}, held)
        passed = [_passed(each, parameter) for each, parameter in zip(held, wanted, strict=True)]
        block = self._results()
        first = [ctypes.byref(block)] if results and not self._returns_scalar else []
        return held, block, first + passed


def _conformed(number: int, given: Array, wanted: Parameter) -> Array:
    if wanted.shape is None:
        if wanted.dtype.kind == "i" and np.asarray(given).dtype.kind not in "iub":
            raise TypeError(f"argument {number} is {given!r}, and must be an {wanted.spelling}")
        return wanted.dtype.type(given)
    array = np.asarray(given)
    is_same_bits = array.dtype == np.dtype(f"u{min(wanted.dtype.itemsize, 8)}")
    fits = (
        (array.dtype == wanted.dtype or (is_same_bits and wanted.dtype.kind == "i"))
        and array.ndim == len(wanted.shape)
        and all(n in (None, size) for n, size in zip(wanted.shape, array.shape, strict=True))
        and (array is given or not wanted.is_memref or isinstance(given, np.ndarray))
    )
    if not fits:
        found = f"{type(given).__name__} of {array.dtype} with the shape {array.shape}"
        raise TypeError(f"argument {number} is a {wanted.spelling}, and was given a {found}")
    if wanted.is_writable or (wanted.is_memref and not array.flags.writeable):
        return array.copy()
    return np.require(array, requirements=["C", "A"])


def _is_copy(used: Array, given: Array) -> bool:
    return bool(used.ctypes.data != given.ctypes.data)


def _share_copies(memrefs: dict[int, Array], held: list[Array]) -> None:
    """Buffers that share memory must still share it, if either had to be copied."""
    for (first, one), (second, other) in combinations(memrefs.items(), 2):
        is_copied = _is_copy(held[first], one) or _is_copy(held[second], other)
        may_change = one.flags.writeable or other.flags.writeable
        if is_copied and may_change and np.shares_memory(one, other):
            if one.__array_interface__ != other.__array_interface__:
                raise ValueError(
                    f"arguments {first} and {second} overlap, so both must be contiguous, "
                    "aligned and writeable"
                )
            held[second] = held[first]


def _write_back(number: int, given: Array, used: Array) -> None:
    if not _is_copy(used, given):
        return
    if given.flags.writeable:
        given[...] = used
    elif given.tobytes() != used.tobytes():
        raise ValueError(f"argument {number} is read-only, and the function writes to it")


def _passed(value: Array, wanted: Parameter) -> Any:
    if wanted.shape is None:
        return wanted.c_type(value.item())
    strides = [int(np.prod(value.shape[axis + 1 :])) for axis in range(value.ndim)]
    return wanted.c_type(value.ctypes.data, value.ctypes.data, 0, *value.shape, *strides)


def _addresses(arguments: Sequence[Array]) -> set[int]:
    """What a result may point at without owning it. MLIR marks a global's buffer as 0xdeadbeef."""
    return {0xDEADBEEF, *(each.ctypes.data for each in arguments if isinstance(each, np.ndarray))}


def _taken(field: Any, wanted: Parameter, owned: set[int]) -> Array:
    """The array owns the buffer that the function allocated, and frees it."""
    if wanted.shape is None:
        return wanted.dtype.type(field)
    allocated, aligned, offset, *rest = field
    shape, size = rest[: len(wanted.shape)], wanted.dtype.itemsize
    memory = (ctypes.c_char * (int(np.prod(shape)) * size)).from_address(aligned + offset * size)
    array = (
        np.ndarray(shape, wanted.dtype, memoryview(memory))
        if len(memory)
        else np.empty(shape, wanted.dtype)
    )
    if allocated in owned:
        return array.copy()
    owned.add(allocated)
    weakref.finalize(memory, _free, allocated)
    return array
