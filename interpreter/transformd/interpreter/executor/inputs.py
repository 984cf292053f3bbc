"""Seeded arguments. Most hold no zero, since zeros hide faults of padding and indexing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from transformd.interpreter.executor.elementwise import storer, width_of
from transformd.interpreter.executor.faults import CannotRun
from transformd.interpreter.executor.machine import Machine
from transformd.interpreter.executor.semantics.tensor import require_scalar_elements
from transformd.interpreter.executor.values import (
    Array,
    Datum,
    Shape,
    native_dtype,
    require_rank,
    require_shape,
    runnable_type,
)
from transformd.ir.core import (
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    MemRefType,
    Type,
    UnrankedMemRefType,
    UnrankedTensorType,
    VectorType,
)
from transformd.ir.core.types import ContainerType, element_of

Signs = Literal["mixed", "negative", "positive"]
Spread = Literal["exact", "rising", "falling", "broad", "near_one"]
Special = Literal["zeros", "infinities", "nans", "all_lowest", "all_highest"]
BUFFER_TYPES = (MemRefType, UnrankedMemRefType)
_OPPOSITE: dict[Signs, Signs] = {"mixed": "mixed", "negative": "positive", "positive": "negative"}


@dataclass(frozen=True)
class Trial:
    """One set of arguments."""

    shapes: tuple[Shape, ...]
    """For each argument, its sizes. One size for an integer is its value."""
    signs: Signs = "mixed"
    seed: int = 0
    spread: Spread = "exact"
    special: Special | None = None
    opposite: int | None = None
    """The one argument that has the other sign."""
    spaced: tuple[int, ...] = ()
    """The buffers that have gaps between their rows."""

    @property
    def has_empty_argument(self) -> bool:
        return any(0 in shape for shape in self.shapes)


def arguments(machine: Machine, types: Sequence[Type], trial: Trial) -> list[Datum]:
    made = []
    machine.signs = trial.signs
    for number, (declared, shape) in enumerate(zip(types, trial.shapes, strict=True)):
        type = runnable_type(declared)
        if isinstance(element_of(type), BUFFER_TYPES):
            raise CannotRun("takes a buffer of buffers, which the executor does not have")
        require_rank(len(shape))
        rng = np.random.default_rng([trial.seed, number])
        if shape and not isinstance(type, ContainerType):
            contents = storer(machine, type)(np.int64(shape[0]))
        else:
            lanes = machine.shape(element_of(type)) if isinstance(type, BUFFER_TYPES) else ()
            effort = 2 if trial.spread == "exact" else 12
            machine.meter.allocate(number, math.prod(shape + lanes), 8, effort)
            element, is_odd = element_of(element_of(type)), number == trial.opposite
            own = (
                replace(trial, signs=_OPPOSITE[trial.signs])
                if is_odd and not trial.special
                else trial
            )
            contents = random_contents(rng, element, shape + lanes, own)
            if trial.special:
                contents = _with_specials(rng, element, np.array(contents), trial.special)
                contents = -contents if is_odd else contents
        made.append(as_argument(machine, type, contents, gap=int(number in trial.spaced)))
    return made


def as_argument(machine: Machine, type: Type, contents: Array, gap: int = 0) -> Datum:
    given, dtype = np.asarray(contents), machine.dtype(type)
    if not isinstance(type, UnrankedTensorType | UnrankedMemRefType):
        declared = (
            machine.shape(type) if isinstance(type, VectorType) else getattr(type, "shape", ())
        )
        require_shape(given.shape, declared + machine.shape(element_of(type)))
    contents = given.astype(dtype, copy=False)
    if isinstance(type, BUFFER_TYPES):
        return machine.buffer_of(object(), type, contents, gap)
    if isinstance(type, ContainerType):
        require_scalar_elements(type)
        return contents
    return int(contents) if isinstance(type, IndexType) else contents[()]


def random_contents(rng: np.random.Generator, element: Type, shape: Shape, trial: Trial) -> Array:
    """Floats are multiples of 1/16 up to 2, so that sums of their products are exact."""
    dtype = native_dtype(element)
    if isinstance(element, ComplexType):
        real, imaginary = (random_contents(rng, element.element, shape, trial) for _ in range(2))
        return real + 1j * imaginary
    # A lone integer may be a bound or an offset, and stays small.
    may_spread = isinstance(element, FloatType) or (shape and isinstance(element, IntegerType))
    if trial.spread != "exact" and may_spread and 0 not in shape:
        return _spread(rng, element, shape, trial.spread)
    if dtype.kind == "b":  # a lone flag takes each value in some trial
        return rng.integers(0, 2, shape, bool) if shape else _flag(rng, trial)
    if isinstance(element, FloatType):
        sizes: Array = (np.arange(1, 33) / 16).astype(dtype).astype(np.float64)
        sizes = sizes[sizes > 0]
    elif isinstance(element, IndexType) or trial.signs == "positive":  # these may be indices
        sizes = np.arange(1, min(3, 1 << width_of(element) - 1))
    else:
        sizes = np.arange(1, min(100, 1 << width_of(element) - 1))
    is_unsigned = isinstance(element, IndexType) or str(element) == "f8E8M0FNU"
    signs = {"mixed": (1, -1), "negative": (-1,), "positive": (1,)}
    choices = np.outer(signs["positive" if is_unsigned else trial.signs], sizes).astype(dtype)
    return choices.ravel().take(rng.integers(0, choices.size, shape, np.uint8))


def _spread(rng: np.random.Generator, element: Type, shape: Shape, spread: Spread) -> Array:
    """Values that seldom repeat. A slope puts the extremes in the first and the last tile."""
    dtype = native_dtype(element)
    if spread in ("rising", "falling"):
        axes = np.ix_(*(np.linspace(-1, 1, size) for size in shape))
        units = sum(axes, np.zeros(shape)) / max(len(shape), 1) * (1 if spread == "rising" else -1)
    else:
        units = rng.uniform(-1, 1, shape)
    if dtype.kind == "b":  # one odd element out, for an `or` and for an `and`
        lone = {"rising": units == units.max(), "falling": units > units.min()}
        return lone.get(spread, units > 0)
    if isinstance(element, IntegerType):
        most = (1 << min(element.width, 48) - 1) - 1
        numbers: Array = np.asarray(units * most).astype(np.int64)
        return np.where((numbers == 0) | (spread == "near_one"), numbers | 1, numbers).astype(dtype)
    if spread in ("broad", "near_one"):
        octaves = 1 / 8 if spread == "near_one" else 6 if dtype.itemsize > 1 else 2
        numbers = np.exp2(units * octaves) * rng.choice((-1, 1), shape)
    else:
        numbers = 2 * units
    rounded = np.asarray(abs(numbers) if str(element) == "f8E8M0FNU" else numbers).astype(dtype)
    return np.where(rounded == 0, np.ones((), dtype), rounded)


def _with_specials(rng: np.random.Generator, element: Type, data: Array, special: Special) -> Array:
    """Infinities and NaNs are few, so that most sums stay finite, and one is in the last tile."""
    flat = data.reshape(-1)
    if not flat.size or isinstance(element, IndexType):
        return data
    if special == "zeros":
        flat[rng.integers(0, 3, flat.size, np.uint8) == 0] = 0
    elif isinstance(element, FloatType) and special in ("all_lowest", "all_highest"):
        flat[:] = -np.inf if special == "all_lowest" else np.inf
    elif isinstance(element, FloatType):
        places = rng.integers(0, flat.size, 2 + int(flat.size**0.25))
        places[0] = -1 if rng.integers(2) else 0
        flat[places] = np.nan if special == "nans" else rng.choice((-np.inf, np.inf), places.size)
    return flat.reshape(data.shape)


def _flag(rng: np.random.Generator, trial: Trial) -> bool:
    return bool(rng.integers(2)) != (trial.signs == "negative")
