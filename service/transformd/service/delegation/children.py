"""Starts the other tool, confined. It inherits its caller's limit on memory, and ends with it."""

from __future__ import annotations

import fcntl
import os
import re
import resource
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cache
from shutil import which
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

_IS_LINUX = sys.platform == "linux"
_SURE_PIPE_BYTES = 4096
# Not a pass's own flag with options: mlir-opt reads those after it has freed the text of the file.
_SAFE_IN_A_FILE = re.compile(
    r"""[\w/-]+=?|--(?:mlir-[\w-]+|verify-each|pass-pipeline)=[^"'\\\n]*"""
)


class Child(ExitStack):
    """One run of a program. Its streams are files with no name, whose size the kernel limits."""

    def __init__(self, program: str, most_bytes: int) -> None:
        super().__init__()
        self.program, self.most_bytes = program, most_bytes
        self._files: list[IO[bytes]] = []
        self.stdin, self.stdout, self.stderr = self.file(), self.file(), self.file()
        self._process: subprocess.Popen[bytes] | None = None
        self._arguments: IO[bytes] | None = None

    def file(self) -> IO[bytes]:
        self._files.append(self.enter_context(TemporaryFile()))  # noqa: SIM115 (this closes it)
        return self._files[-1]

    def stand_by(self) -> None:
        """Starts it with no arguments yet: LLVM's tools read `@FILE` once they have loaded."""
        theirs, self._arguments = self._pipe()
        self._start([f"@{path_of(theirs)}"])

    def run(self, arguments: Sequence[str]) -> int:
        text = "".join(f'"{each}"\n' for each in arguments).encode()
        fits = len(text) <= _SURE_PIPE_BYTES and all(map(_SAFE_IN_A_FILE.fullmatch, arguments))
        if self._process and not (fits and self._process.poll() is None):
            self._end(self._process)
            self._process = None
        if self._process and self._arguments:
            self._arguments.write(text)
            self._arguments.close()
            return self._process.wait()
        return self._start(arguments).wait()

    def _pipe(self) -> tuple[IO[bytes], IO[bytes]]:
        reading, writing = os.pipe()
        ends = os.fdopen(reading, "rb"), os.fdopen(writing, "wb")
        return self.enter_context(ends[0]), self.enter_context(ends[1])

    def _start(self, arguments: Sequence[str]) -> subprocess.Popen[bytes]:
        lifeline, _ = self._pipe()
        folder = _nowhere()
        process = self._process = subprocess.Popen(
            [os.path.abspath(which(self.program) or self.program), *arguments],
            stdin=self.stdin,
            stdout=self.stdout,
            stderr=self.stderr,
            pass_fds=[each.fileno() for each in (lifeline, *self._files)],
            env=_environment(),
            process_group=0,
            preexec_fn=lambda: _confine(self.most_bytes, lifeline.fileno(), folder),
        )
        self.callback(self._end, process)
        return process

    @staticmethod
    def _end(process: subprocess.Popen[bytes]) -> None:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def path_of(file: IO[bytes]) -> str:
    """On Linux it holds for a tool behind a launcher script too, which passes no files on."""
    return f"{f'/proc/{os.getpid()}' if _IS_LINUX else '/dev'}/fd/{file.fileno()}"


def _environment() -> dict[str, str]:
    kept = {key: os.environ[key] for key in ("PATH", "LD_LIBRARY_PATH") if key in os.environ}
    return kept | {
        "LLVM_DISABLE_SYMBOLIZATION": "1",  # a crash would start llvm-symbolizer
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # huge pages save 6% of converting a model
    }


def lower_limit(kind: int, most: int) -> None:
    """One that is lower already, as from `ulimit`, stays: trying to raise it would fail."""
    now, _ = resource.getrlimit(kind)
    most = most if now == resource.RLIM_INFINITY else min(most, now)
    resource.setrlimit(kind, (most, most))


@cache
def _nowhere() -> int:
    """A folder that has been removed: nothing can appear in it, and no kill can leave it behind."""
    with TemporaryDirectory() as empty:
        return os.open(empty, os.O_RDONLY)


def _confine(most_bytes: int, lifeline: int, folder: int) -> None:
    """When the caller ends, the lifeline closes, and the kernel ends the whole group."""
    os.fchdir(folder)
    lower_limit(resource.RLIMIT_FSIZE, most_bytes)
    if sys.platform == "linux":
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


class _Spare:
    """Loading takes most of a small run of mlir-opt, so a server's worker does it between jobs."""

    def __init__(self) -> None:
        self._wanted: tuple[str, int] | None = None
        self._ready: Child | None = None

    def take(self, program: str, most_bytes: int) -> Child:
        ready, self._ready, self._wanted = self._ready, None, (program, most_bytes)
        if ready and (ready.program, ready.most_bytes) == self._wanted:
            return ready
        if ready:
            ready.close()
        return Child(program, most_bytes)

    def prepare(self) -> None:
        """Starts one like the last that was taken, unless one is waiting."""
        if _IS_LINUX and self._wanted and self._ready is None:
            with suppress(OSError), ExitStack() as unless_started:  # the next job will tell why
                child = unless_started.enter_context(Child(*self._wanted))
                child.stand_by()
                self._ready = child
                unless_started.pop_all()


spare = _Spare()
