"""Runs mlir-opt once, and reads what it says. It inherits the limits of its caller."""

from __future__ import annotations

import ctypes
import os
import re
import resource
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from shutil import which
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from transformd.interpreter.crossing.tool import Outcome
from transformd.ir.core import Diagnostic, DiagnosticError, LimitExceeded, Limits, Location
from transformd.ir.core.budget import MIB
from transformd.ir.core.location_attributes import FileLoc
from transformd.service.crashes import MLIR_OPT_CRASHED
from transformd.service.delegation.generic_form import (
    STDIN,
    place_of,
    unguarded,
    with_own_locations,
)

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
_UNKNOWN_FLAG = re.compile(
    r"Unknown command line argument '-*(?P<flag>[\w-]+)|no such option (?P<option>[\w-]+)"
    r"|'(?P<pass>[\w-]+)' does not refer to a registered pass"
    r"|error: unknown pass or pass pipeline: (?P<applied>[\w-]+)"
)
NOWHERE = Location(declared=FileLoc("payload", (0, 0), (0, 0)))
_PR_SET_PDEATHSIG = 1


class UnknownFlag(Exception):
    """The tool lacks a pass or an option. The text names it."""


def ask(program: str, flag: str) -> str:
    """What it prints for a flag such as `--version`."""
    with TemporaryFile() as nothing, TemporaryFile() as said:
        code = _wait_for([_absolute(program), flag], [nothing, said, said], [], Limits())
        if code < 0:
            raise _crash(code, _read(said), NOWHERE, Limits())
        return _read(said)


def run(
    program: str,
    text: str,
    name: str,
    flags: Sequence[str],
    limits: Limits,
    libraries: Sequence[str],
    at: Location,
    is_ours: bool,
) -> Outcome:
    """Everything goes through files that have no name, whose size the kernel limits."""
    with ExitStack() as stack:
        given, ir, output, errors, *others = (
            _holding(stack.enter_context(TemporaryFile()), each)
            for each in (text, "", "", "", *libraries)
        )
        paths = ",".join(map(_path, others))
        preload = [f"--transform-preload-library=transform-library-paths={paths}"] if others else []
        command = [_absolute(program), *_ALWAYS, *preload, *flags, "-o", _path(ir)]
        command += [_path(given)] if is_ours else []
        code = _wait_for(command, [given, output, errors], [given, ir, *others], limits)
        said = unguarded(_read(errors))
        if code not in (0, 1):
            raise _crash(code, said, at, limits)
        if code and (unknown := _UNKNOWN_FLAG.search(said)):
            kind = "option" if unknown.lastgroup == "option" else "pass"
            raise UnknownFlag(f"the {kind} '{unknown[unknown.lastgroup or 0]}'")
        texts = dict(zip(map(_path, (given, *others)), (text, *libraries), strict=True))
        diagnostics = _diagnostics(said, name, texts)
        if code and not any(each.severity == "error" for each in diagnostics):
            diagnostics.append(
                Diagnostic("error", said.strip() or "mlir-opt failed and gave no reason", at)
            )
        result = None if code else _read(ir)
        if result and "--emit-bytecode" not in flags:
            result = with_own_locations(result.removesuffix("\n"))
        return Outcome(result, unguarded(_read(output)), diagnostics)


def _wait_for(
    command: list[str], streams: list[IO[bytes]], files: list[IO[bytes]], limits: Limits
) -> int:
    with ExitStack() as stack:
        with TemporaryDirectory() as empty:  # gone once it has started, so nothing can appear in it
            child = subprocess.Popen(
                command,
                stdin=streams[0],
                stdout=streams[1],
                stderr=streams[2],
                pass_fds=[each.fileno() for each in files],
                cwd=empty,
                env=_environment(),
                preexec_fn=lambda: _confine(limits),
            )
        stack.callback(child.kill)
        return child.wait()


def _absolute(program: str) -> str:
    return os.path.abspath(which(program) or program)


def _holding(file: IO[bytes], text: str) -> IO[bytes]:
    file.write(text.encode(errors="surrogateescape"))
    file.seek(0)
    return file


def _path(file: IO[bytes]) -> str:
    """On Linux it holds for a tool behind a launcher script too, which passes no files on."""
    return f"{f'/proc/{os.getpid()}' if sys.platform == 'linux' else '/dev'}/fd/{file.fileno()}"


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


def _diagnostics(said: str, name: str, texts: Mapping[str, str]) -> list[Diagnostic]:
    parts: list[Any] = _DIAGNOSTIC.split(said)[1:]
    found: list[Diagnostic] = []
    for file, line, column, severity, message in zip(*[iter(parts)] * 5, strict=True):
        at = (int(line or 0), int(column or 0))
        message = message.removesuffix("\n")
        if file == STDIN or file in texts:
            message = _SOURCE_LINE.sub("", message)
        place = FileLoc(name if file in (None, STDIN, "<unknown>") else file, at, at)
        if file in texts:  # it could not parse a text that no user has seen
            quoted = texts[file].split("\n")[at[0] - 1 : at[0]]
            place = place_of("".join(quoted), texts[file]) or FileLoc(name, (0, 0), (0, 0))
        diagnostic = Diagnostic(severity, message, Location(declared=place))
        if not _UNMET_EXPECTATION.fullmatch(message):  # it says so without being asked to verify
            (found[-1].notes if severity == "note" and found else found).append(diagnostic)
    return found
