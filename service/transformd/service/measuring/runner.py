"""The child process that runs compiled code, so that a crash or a hang costs one point only.

It reads a pickled `Race` from standard input, and writes a pickled list of `Lap`s.
"""

from __future__ import annotations

import ctypes
import os
import pickle
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple

import numpy as np

from transformd.service.native.function import Array, Function, Signature

_SHORTEST_SAMPLE = 200e-6
_TURN = 0.02
_LEAST_ROUNDS = 3
_SECONDS_THAT_BLAS_THREADS_SPIN = 0.12
_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8


class NumPyStep(NamedTuple):
    """Its operands are places in a list of the arguments, followed by each step's result."""

    name: str
    """A function of NumPy, or `constant`, or `view`."""
    operands: Sequence[int]
    options: dict[str, Any]


@dataclass
class Race:
    signature: Signature
    arguments: list[Array]
    expected: dict[str, Array] | None
    """Masked where undefined. With None, the outputs are sent back."""
    sides: list[bytes | list[NumPyStep]]
    """Shared libraries, and at most one list of NumPy's calls."""
    threads: int
    seconds: float
    """How long to go on timing. With 0, each side runs once."""
    patience: float
    """A first call that takes longer ends the process."""
    give_up_after: float | None = None
    """A side whose first call takes longer is not called again."""


@dataclass
class Lap:
    """What became of one side."""

    samples: list[float] = field(default_factory=list)
    wall: float = 0
    busy: float = 0
    """The processor time within `wall`."""
    difference: str | None = None
    outputs: dict[str, Array] | None = None


def run(race: Race) -> list[Lap]:
    # With one thread, processor time is the time that a quiet machine would show.
    clock = time.thread_time if race.threads == 1 else time.perf_counter
    laps, turns = [], []
    for side in race.sides:
        first, again = _compiled(side, race) if isinstance(side, bytes) else _numpy(side, race)
        signal.setitimer(signal.ITIMER_PROF, race.patience * race.threads)
        start, outputs = clock(), first()
        lap = Lap([clock() - start])
        signal.setitimer(signal.ITIMER_PROF, 0)
        laps.append(lap)
        if race.expected is None:
            lap.outputs = outputs
        else:
            lap.difference = _difference(race.expected, outputs)
        is_hopeless = isinstance(side, bytes) and lap.samples[0] > (race.give_up_after or np.inf)
        if race.seconds and not lap.difference and not is_hopeless:
            rest = _SECONDS_THAT_BLAS_THREADS_SPIN * (race.threads > 1 and isinstance(side, list))
            turns.append(_turns(again(), lap, clock, rest))
            time.sleep(rest)
    end, rounds = time.monotonic() + race.seconds, 0
    while turns and (rounds < _LEAST_ROUNDS or time.monotonic() < end):
        for turn in turns:
            turn()
        rounds += 1
    return laps


def _turns(
    call: Callable[[], object], lap: Lap, clock: Callable[[], float], rest: float
) -> Callable[[], None]:
    """Sides take short turns, so that a change in the machine's speed meets them all."""
    is_short = lap.samples.pop() < _TURN
    batch = 1

    def sample() -> float:
        start = clock()
        for _ in range(batch):
            call()
        return (clock() - start) / batch

    while is_short and min(sample(), sample()) * batch < _SHORTEST_SAMPLE:
        batch *= 4

    def turn() -> None:
        if is_short:
            call()  # brings its data back into the caches
        wall, busy = time.perf_counter(), time.process_time()
        lap.samples.append(sample())
        while time.perf_counter() - wall < max(_TURN, rest):
            lap.samples.append(sample())
        lap.wall += time.perf_counter() - wall
        lap.busy += time.process_time() - busy
        time.sleep(rest)

    return turn


Side = tuple[Callable[[], dict[str, Array]], Callable[[], Callable[[], object]]]
"""A call that gives the outputs, and what makes the call that is timed."""


def _compiled(library: bytes, race: Race) -> Side:
    with NamedTemporaryFile(prefix="transformd-", suffix=".so") as file:
        file.write(library)
        file.flush()
        function = Function(file.name, race.signature)
    pairs = list(zip(race.arguments, race.signature.arguments, strict=True))
    arguments = [np.array(each) if wanted.is_memref else each for each, wanted in pairs]

    def first() -> dict[str, Array]:
        results = {f"result {n}": each for n, each in enumerate(function.call(arguments))}
        written = (n for n, (_, wanted) in enumerate(pairs) if wanted.is_memref)
        return results | {f"argument {n}": arguments[n].copy() for n in written}

    return first, partial(function.bound, arguments)


def _numpy(steps: Sequence[NumPyStep], race: Race) -> Side:
    """Each call gets a buffer for its result: its operand's, where no other call reads that."""
    calls: list[Callable[[], object]] = []

    def first() -> dict[str, Array]:
        values, own = list(race.arguments), set()
        uses = Counter(place for step in steps for place in step.operands)
        for name, places, options in steps:
            operands = [values[place] for place in places]
            if name == "constant":
                values.append(options["value"])
            elif name == "view":
                values.append(np.transpose(operands[0], options["axes"])[options["index"]])
            else:
                function = attrgetter(name)(np)
                out = result = np.asarray(function(*operands, **options))
                for place in places if name != "matmul" else ():
                    if place in own and uses[place] == 1 and values[place].shape == out.shape:
                        out = values[place]
                        out[...] = result
                calls.append(partial(function, *operands, **options, out=out))
                own.add(len(values))
                values.append(out)
        return {"result 0": values[-1]}

    return first, lambda: lambda: [call() for call in calls]


def _difference(expected: dict[str, Array], outputs: dict[str, Array]) -> str | None:
    for name, wanted in expected.items():
        found, data = np.asarray(outputs[name]), np.ma.getdata(wanted)
        if found.shape != data.shape:
            return f"{name} has the shape {found.shape}, and the original's has {data.shape}"
        wrong = np.asarray((found != data) & ~np.ma.getmask(wanted))
        if wrong.any() and data.dtype.kind not in "iub":
            wrong[wrong.copy()] = _is_far(data[wrong], found[wrong], data)
        if wrong.any():
            at = tuple(map(int, np.argwhere(wrong)[0]))
            return (
                f"{np.count_nonzero(wrong):,} of {data.size:,} elements of {name} differ: "
                f"{list(at)} is {found[at]}, and the original gives {data[at]}"
            )
    return None


def _is_far(old: Array, new: Array, whole: Array) -> Array:
    """Regrouped sums may lose a third of the digits. One that cancels is as sure as any other."""
    import ml_dtypes

    finfo: Any = ml_dtypes.finfo
    tolerance = 4 * float(finfo(whole.dtype).eps) ** (2 / 3)
    some = abs(whole.ravel()[:: whole.size // 4096 + 1].astype(complex))
    typical = np.mean(some[np.isfinite(some)]) if np.isfinite(some).any() else 0
    old, new = old.astype(complex), new.astype(complex)
    is_near = np.isfinite(old) & (abs(old - new) <= tolerance * (abs(old) + typical))
    return ~(is_near | (np.isnan(old) & np.isnan(new)))


def main() -> None:
    answer = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a failed cf.assert prints its message
    libc = ctypes.CDLL(None)
    if hasattr(libc, "mallopt"):  # keeps freed pages, so that no later call faults them in again
        for option, value in (_M_TRIM_THRESHOLD, 2**31 - 1), (_M_MMAP_MAX, 0), (_M_ARENA_MAX, 1):
            libc.mallopt(option, value)
    if hasattr(libc, "setvbuf") and sys.platform == "linux":
        libc.setvbuf(
            ctypes.c_void_p.in_dll(libc, "stdout"), None, 2, 0
        )  # _IONBF: abort won't flush
    race = pickle.load(sys.stdin.buffer)
    try:
        with np.errstate(all="ignore"):
            pickle.dump(run(race), answer)
    except OSError as error:  # such as a symbol that no library defines
        sys.exit(str(error).partition(".so: ")[2] or str(error))
    answer.close()
