"""Finds LLVM 22's programs, and runs them."""

from __future__ import annotations

import ctypes
import os
import re
import signal
import subprocess
import time
from functools import lru_cache
from pathlib import Path
from shutil import which

from transformd.service.native import CompileError

VERSION = 22
HOW_TO_INSTALL = (
    f"install LLVM {VERSION}: `apt-get install mlir-{VERSION}-tools llvm-{VERSION} gcc`, or "
    f"`conda install -c conda-forge mlir={VERSION} llvm-tools={VERSION} c-compiler`, or use the "
    "with-mlir image. It is found beside `--mlir-opt PATH`, or on PATH"
)
_MOST_SAID = 4_000
_PR_SET_PDEATHSIG = 1
_prctl = getattr(ctypes.CDLL(None), "prctl", None)


class MissingTool(OSError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"{problem}: {HOW_TO_INSTALL}")


class Overdue(CompileError):
    """A tool was stopped at the deadline."""


class Toolchain:
    """`deadline`, on the clock of `time.monotonic`, bounds every program that it runs."""

    def __init__(self, mlir_opt: str | None = None) -> None:
        given = mlir_opt or os.environ.get("TRANSFORMD_MLIR_OPT")
        found = which(given) if given else which(f"mlir-opt-{VERSION}") or which("mlir-opt")
        if not found:
            raise MissingTool(f"{given} is not a program" if given else "there is no mlir-opt")
        self.mlir_opt = os.path.abspath(found)
        self.deadline: float | None = None
        if (version := _major_version(self.mlir_opt)) != VERSION:
            raise MissingTool(f"{found} is of LLVM {version or 'no known version'}")

    def find(self, name: str) -> str | None:
        """Beside mlir-opt, or else on PATH. One of another version is passed over."""
        beside = [Path(self.mlir_opt).resolve().parent, Path(self.mlir_opt).parent, None]
        places = ((f"{name}{end}", folder) for folder in beside for end in (f"-{VERSION}", ""))
        found = filter(None, (which(each, path=folder) for each, folder in places))
        return next((path for path in found if _major_version(path) == VERSION), None)

    def require(self, name: str) -> str:
        if path := self.find(name):
            return path
        raise MissingTool(f"there is no {name} of LLVM {VERSION}")

    def require_all(self) -> None:
        for name in ("mlir-translate", "opt", "llc"):
            self.require(name)
        self.linker()

    def linker(self) -> str:
        if path := which("cc") or which("gcc") or self.find("clang"):
            return path
        raise MissingTool("there is no C compiler to link with")

    def seconds_left(self) -> float | None:
        return None if self.deadline is None else max(self.deadline - time.monotonic(), 0)

    def run(self, program: str, *arguments: str, given: bytes = b"") -> bytes:
        name = Path(program).name
        try:
            done = subprocess.run(
                [program, *arguments],
                input=given,
                capture_output=True,
                timeout=self.seconds_left(),
                preexec_fn=end_with_parent,
                env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"},
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise Overdue(f"{name} did not finish in time") from None
        said = done.stderr[:_MOST_SAID].decode(errors="replace").strip()
        # LLVM only warns of a CPU that it does not know, and may go on without its instructions.
        if unknown := re.search(r"('.*') is not a recognized processor", said):
            raise CompileError(
                f"LLVM knows no CPU {unknown[1]} of this architecture: `llc -mcpu=help` lists "
                "them. For another, put its triple first, as in aarch64-linux-gnu:neoverse-n1"
            )
        if done.returncode < 0:
            cause = said.partition("PLEASE submit")[0].strip()
            how = signal.strsignal(-done.returncode)
            raise CompileError(f"{name} crashed ({how})" + (f": {cause}" if cause else ""))
        if done.returncode:
            raise CompileError(f"{name}: {said}")
        return done.stdout


def end_with_parent() -> None:
    """For a child process, which must not outlive a worker that overruns and is killed."""
    if _prctl:
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def describe(program: str) -> str:
    try:
        return _asked_version(program)
    except subprocess.CalledProcessError:  # not remembered, since it may only have been killed
        return ""


@lru_cache(maxsize=32)
def _asked_version(program: str) -> str:
    return subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout


def _major_version(program: str) -> int | None:
    found = re.search(r"version (\d+)\.", describe(program))
    return int(found[1]) if found else None
