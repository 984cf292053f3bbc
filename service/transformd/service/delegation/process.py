"""Runs mlir-opt once, and reads what it says."""

from __future__ import annotations

import re
import signal
from collections.abc import Mapping, Sequence
from typing import IO, Any

from transformd.interpreter.crossing.tool import Outcome
from transformd.ir.core import Diagnostic, DiagnosticError, LimitExceeded, Limits, Location
from transformd.ir.core.budget import MIB
from transformd.ir.core.location_attributes import FileLoc
from transformd.service.crashes import MLIR_OPT_CRASHED
from transformd.service.delegation.children import Child, path_of, spare
from transformd.service.delegation.generic_form import (
    STDIN,
    last_line_of_op,
    place_of,
    unguarded,
    with_own_locations,
)
from transformd.service.delegation.screening import PIPELINE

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
_answers: dict[tuple[str, str], str] = {}


class UnknownFlag(Exception):
    """The tool lacks a pass or an option. The text names it."""


def ask(program: str, flag: str) -> str:
    """What it prints for a flag such as `--version`. It is asked again only if it was killed."""
    if (program, flag) not in _answers:
        with Child(program, Limits().output_bytes) as child:
            if child.run([flag]) < 0:
                return ""
            _answers[program, flag] = _read(child.stdout)
    return _answers[program, flag]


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
    with spare.take(program, limits.output_bytes) as child:
        given, ir, output = _holding(child.stdin, text), child.file(), child.stdout
        others = [_holding(child.file(), each) for each in libraries]
        flags = _preloading([*map(path_of, others)], flags) if others else flags
        source = [path_of(given)] if is_ours else []
        code = child.run([*_ALWAYS, *flags, *source, "-o", path_of(ir)])
        said = unguarded(_read(child.stderr))
        if code not in (0, 1):
            raise _crash(code, said, at, limits)
        if code and (unknown := _UNKNOWN_FLAG.search(said)):
            kind = "option" if unknown.lastgroup == "option" else "pass"
            raise UnknownFlag(f"the {kind} '{unknown[unknown.lastgroup or 0]}'")
        texts = dict(zip(map(path_of, (given, *others)), (text, *libraries), strict=True))
        diagnostics = _diagnostics(said, name, texts)
        if code and not any(each.severity == "error" for each in diagnostics):
            diagnostics.append(
                Diagnostic("error", said.strip() or "mlir-opt failed and gave no reason", at)
            )
        result = None if code else _read(ir)
        if result and "--emit-bytecode" not in flags:
            result = with_own_locations(result.removesuffix("\n"))
        return Outcome(result, unguarded(_read(output)), diagnostics)


def _preloading(paths: Sequence[str], flags: Sequence[str]) -> list[str]:
    """A pipeline cannot go with a pass's own flag."""
    name, option = "transform-preload-library", f"transform-library-paths={','.join(paths)}"
    if flags and flags[0].startswith(PIPELINE):
        return [flags[0].replace("(", f"({name}{{{option}}},", 1).replace("},)", "})"), *flags[1:]]
    return [f"--{name}={option}", *flags]


def _holding(file: IO[bytes], text: str) -> IO[bytes]:
    file.write(text.encode(errors="surrogateescape"))
    file.seek(0)
    return file


def _read(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="surrogateescape")


def _crash(code: int, said: str, location: Location, limits: Limits) -> Exception:
    if code % 256 in (256 - signal.SIGXFSZ, 128 + signal.SIGXFSZ):  # a launcher passes it on so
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
            place = place_of(last_line_of_op(texts[file], at[0]), texts[file]) or FileLoc(
                name, (0, 0), (0, 0)
            )
        diagnostic = Diagnostic(severity, message, Location(declared=place))
        if not _UNMET_EXPECTATION.fullmatch(message):  # it says so without being asked to verify
            (found[-1].notes if severity == "note" and found else found).append(diagnostic)
    return found
