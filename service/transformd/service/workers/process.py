"""What happens inside a worker: its limits, and how a job ends."""

from __future__ import annotations

import fcntl
import gc
import os
import pickle
import resource
import signal
import socket
import struct
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from transformd.interpreter.analysis import affine_memo
from transformd.ir.core.budget import MIB
from transformd.ir.core.uniquer import forget_recent
from transformd.service.delegation.children import lower_limit, spare

T = TypeVar("T")

HEADER = struct.Struct("<Q")
"""The length of the pickle that follows, in an answer."""

# IR is full of cycles, and nearly all of it lives until its job ends: collecting sooner is waste.
# At about 170 bytes an object, garbage can take a third of the memory limit.
_OBJECTS_A_MIB_BEFORE_COLLECTING = 2_000
_OBJECTS_BEFORE_TIDYING = 30_000
_IDLE_SECONDS = 0.005
# Each cache is bounded, but together they would take in new values for months. About 10 MiB.
_BLOCKS_THAT_CACHES_MAY_KEEP = 150_000

_peak_when_tidy = 0
_blocks_without_caches = 0


class Bug(Exception):
    """Names only the place: the message could quote the user's IR, which is never logged."""


class SystemFault(Exception):
    """Such as a full disk. It holds only the error's number."""


def serve(link: socket.socket, lifeline: int, memory_mib: int) -> None:
    """Answers jobs until the server closes `link`."""
    _initialize(memory_mib)
    _end_when_closed(lifeline)
    link.set_inheritable(False)
    with link, link.makefile("rb") as jobs, suppress(EOFError, ConnectionError):
        while True:
            link.sendall(_frame(*pickle.load(jobs)))
            signal.setitimer(signal.ITIMER_REAL, _IDLE_SECONDS)  # to tidy, once the answer is out


def _end_when_closed(lifeline: int) -> None:
    """The server holds the other end of this pipe. When that closes, the kernel sends a signal."""
    os.set_inheritable(lifeline, False)
    if sys.platform == "linux":
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    else:
        signal.signal(signal.SIGIO, lambda *_: os._exit(0))
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _frame(function: Callable[..., object], arguments: Sequence[object]) -> bytes:
    try:
        return _framed(run(function, arguments))
    except (MemoryError, Bug, SystemFault) as fault:
        return _framed(fault)


def _framed(outcome: object) -> bytes:
    data = pickle.dumps(outcome)
    return HEADER.pack(len(data)) + data


def _initialize(memory_mib: int) -> None:
    global _blocks_without_caches
    _blocks_without_caches = sys.getallocatedblocks()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a Python handler would wait for NumPy
    signal.signal(signal.SIGALRM, lambda *_: _use_idle_time())
    if sys.platform == "linux":
        lower_limit(resource.RLIMIT_AS, memory_mib * MIB)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.set_threshold(memory_mib * _OBJECTS_A_MIB_BEFORE_COLLECTING, 1, 1)


def run(function: Callable[..., T], arguments: Sequence[object]) -> T:
    signal.setitimer(signal.ITIMER_REAL, 0)
    _tidy_if_needed()
    try:
        return function(*arguments)
    except MemoryError:
        fault: Exception = MemoryError()
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        module = place.filename.rpartition("transformd/")[2]
        fault = Bug(f"{type(error).__name__} at {module}:{place.lineno}")
        if isinstance(error, OSError) and isinstance(error.errno, int):
            fault = SystemFault(error.errno)
    except BaseException as panic:  # how pydantic's Rust code says that it ran out of memory
        if "PyObject pointer is null" not in str(panic):
            raise
        fault = MemoryError()
    _tidy()
    raise fault


def _use_idle_time() -> None:
    spare.prepare()
    _tidy_if_needed()


def _tidy_if_needed() -> None:
    young, collections, _ = gc.get_count()
    if _peak_has_grown() or young > _OBJECTS_BEFORE_TIDYING or collections:
        _tidy()


def _peak_has_grown() -> bool:
    """Large constants are few objects, so the collector's counts do not show them."""
    return _peak() > _peak_when_tidy * 1.05


def _peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _tidy() -> None:
    global _peak_when_tidy, _blocks_without_caches
    forget_recent()
    gc.collect()
    if sys.getallocatedblocks() > _blocks_without_caches + _BLOCKS_THAT_CACHES_MAY_KEEP:
        _empty_caches()
        gc.collect()
        _blocks_without_caches = sys.getallocatedblocks()
    _peak_when_tidy = _peak()


def _empty_caches() -> None:
    """Only those with a bound: the others hold tables that are built once."""
    affine_memo.forget()
    for name, module in [*sys.modules.items()]:
        for each in vars(module).values() if name.startswith("transformd.") else ():
            if hasattr(each, "cache_clear") and each.cache_info().maxsize:
                each.cache_clear()
