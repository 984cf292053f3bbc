"""Runs mlir-opt once, and reads what it says. It inherits the limits of its caller."""

from __future__ import annotations

import ctypes
import os
import re
import resource
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from shutil import which
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any, NamedTuple

from transformd.ir.core import Diagnostic, DiagnosticError, LimitExceeded, Limits, Location
from transformd.ir.core.budget import MIB
from transformd.ir.core.location_attributes import FileLoc
from transformd.service.crashes import MLIR_OPT_CRASHED
from transformd.service.delegation.generic_form import STDIN, unguarded, with_own_locations

_ALWAYS = (
    "--allow-unregistered-dialect",
    "--mlir-disable-threading",
    "--mlir-print-op-on-diagnostic=false",
)
_DIAGNOSTIC = re.compile(
    r"^(?:([^\n]*?):(\d+)(?::(\d+))?: )?(error|warning|remark|note): ", re.MULTILINE
)
# A quoted line that is not ASCII gets no caret.
_SOURCE_LINE = re.compile(r"\n(?:.*\n[ \t~]*\^[~ ]*|.*[^\x00-\x7f].*)$")
_UNMET_EXPECTATION = re.compile(r'expected \w+ ".*" was not produced')
_PR_SET_PDEATHSIG = 1


class Outcome(NamedTuple):
    ir: str | None
    """None if it failed."""
    output: str
    diagnostics: list[Diagnostic]


def run(
    program: str,
    text: str,
    name: str,
    flags: Sequence[str],
    limits: Limits,
    libraries: Sequence[str] = (),
) -> Outcome:
    """Everything goes through files that have no name, whose size the kernel limits."""
    with ExitStack() as stack:
        given, ir, output, errors, *others = (
            _holding(stack.enter_context(TemporaryFile()), each)
            for each in (text, "", "", "", *libraries)
        )
        paths = ",".join(map(_path, others))
        preload = [f"--transform-preload-library=transform-library-paths={paths}"] if others else []
        path = os.path.abspath(which(program) or program)
        with TemporaryDirectory() as empty:  # gone once it has started, so nothing can appear in it
            child = subprocess.Popen(
                [path, *_ALWAYS, *preload, *flags, "-o", _path(ir)],
                stdin=given,
                stdout=output,
                stderr=errors,
                pass_fds=[each.fileno() for each in (ir, *others)],
                cwd=empty,
                env=_environment(),
                preexec_fn=lambda: _confine(limits),
            )
        stack.callback(child.kill)
        code, said = child.wait(), unguarded(_read(errors))
        whole = Location(declared=FileLoc(name, (0, 0), (0, 0)))
        if code not in (0, 1):
            raise _crash(code, said, whole, limits)
        diagnostics = _diagnostics(said, name)
        if code and not any(each.severity == "error" for each in diagnostics):
            diagnostics.append(
                Diagnostic("error", said.strip() or "mlir-opt failed and gave no reason", whole)
            )
        result = None if code else with_own_locations(_read(ir).removesuffix("\n"))
        return Outcome(result, unguarded(_read(output)), diagnostics)


def _holding(file: IO[bytes], text: str) -> IO[bytes]:
    file.write(text.encode(errors="surrogateescape"))
    file.seek(0)
    return file


def _path(file: IO[bytes]) -> str:
    return f"/dev/fd/{file.fileno()}"


def _read(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="surrogateescape")


def _environment() -> dict[str, str]:
    kept = {key: os.environ[key] for key in ("PATH", "LD_LIBRARY_PATH") if key in os.environ}
    return kept | {"LLVM_DISABLE_SYMBOLIZATION": "1"}  # a crash would start llvm-symbolizer


def _confine(limits: Limits) -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (limits.output_bytes, limits.output_bytes))
    if sys.platform == "linux":  # end with the worker, when that overruns
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _crash(code: int, said: str, location: Location, limits: Limits) -> Exception:
    if code == -signal.SIGXFSZ:
        return LimitExceeded(
            f"exceeded the limit of {limits.output_bytes // MIB} MiB of output", location
        )
    if "out of memory" in said or "bad_alloc" in said:
        return LimitExceeded("mlir-opt exceeded the limit on memory", location)
    how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    return DiagnosticError(f"{MLIR_OPT_CRASHED} ({how})", location)


def _diagnostics(said: str, name: str) -> list[Diagnostic]:
    parts: list[Any] = _DIAGNOSTIC.split(said)[1:]
    found: list[Diagnostic] = []
    for file, line, column, severity, message in zip(*[iter(parts)] * 5, strict=True):
        at = (int(line or 0), int(column or 0))
        message = message.removesuffix("\n")
        if file == STDIN:
            message = _SOURCE_LINE.sub("", message)
        file = name if file in (None, STDIN, "<unknown>") else file
        diagnostic = Diagnostic(severity, message, Location(declared=FileLoc(file, at, at)))
        if not _UNMET_EXPECTATION.fullmatch(message):  # it says so without being asked to verify
            (found[-1].notes if severity == "note" and found else found).append(diagnostic)
    return found
