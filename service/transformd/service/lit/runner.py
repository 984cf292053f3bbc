"""Runs the RUN lines of one file, and gives each fault to the case that it is in."""

from __future__ import annotations

import posixpath
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from io import StringIO

from transformd.interpreter import api
from transformd.interpreter.passes.registered.transform_preload_library import libraries_at
from transformd.ir.core import (
    Budget,
    Diagnostic,
    DiagnosticError,
    LimitExceeded,
    Location,
    Unsupported,
)
from transformd.ir.core.source import Source
from transformd.ir.text.characters import admit
from transformd.service.cli import opt_cases
from transformd.service.cli.opt_flags import Flags
from transformd.service.crashes import has_crashed
from transformd.service.delegation import engines
from transformd.service.escapes import throughout, unescape
from transformd.service.expectations import split_cases
from transformd.service.lit import conditions, directives, run_lines
from transformd.service.lit.check_flags import CheckFlags
from transformd.service.lit.matching import Matcher
from transformd.service.lit.run_lines import NOWHERE, Command, RunLine
from transformd.service.lit.schemas import LitRequest, LitResponse

_NO_VERDICT = ("unsupported", "limit")


@dataclass
class _Case:
    run_line: int
    line: int
    status: api.Status = "ok"
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def fail(self, diagnostics: Sequence[Diagnostic], status: api.Status = "failed") -> None:
        """The first reason stands: what follows from it would only mislead."""
        if self.status == "ok":
            self.status, self.diagnostics = status, [*diagnostics]


def run_file(request: LitRequest, mlir_opt: engines.Other = None) -> LitResponse:
    test = _Test(request, mlir_opt)
    fields: dict[str, object] = {"name": test.source.name}
    try:
        admit(test.source, Budget())
        lines = run_lines.find(test.source, test.request.run)
        if not lines:
            advice = "add one, such as `// RUN: mlir-opt %s | FileCheck %s`"
            raise Unsupported("the file has no RUN line", Location(test.source), advice)
        xfail = None if request.run else conditions.expected_failure(test.source, request.features)
    except DiagnosticError as error:
        status = "limit" if isinstance(error, LimitExceeded) else "unsupported"
        fields |= {"status": status, "diagnostics": error.diagnostics}
    else:
        cases = [case for line in lines for case in _Pipeline(test, line).run()]
        if xfail:
            cases = _expecting_failure(cases, xfail)
        statuses = [case.status for case in cases]
        worst = next(each for each in ("failed", *_NO_VERDICT, "ok") if each in statuses)
        fields |= {"status": worst, "cases": cases}
    return LitResponse.model_validate(fields, context=request.escaped_bytes)


def _expecting_failure(cases: list[_Case], xfail: Location) -> list[_Case]:
    """XFAIL speaks of the whole file, so the file becomes one case."""
    # What could not run may be all that made the rest fail.
    if undecided := [case for case in cases if case.status in _NO_VERDICT]:
        return undecided
    whole = _Case(cases[0].run_line, 1)
    if all(case.status == "ok" for case in cases):
        whole.fail([Diagnostic("error", "the test passed, but XFAIL expects it to fail", xfail)])
    return [whole]


class _Test:
    """What the RUN lines of a file share. Its files are those of the request, and no others."""

    def __init__(self, request: LitRequest, mlir_opt: engines.Other) -> None:
        if request.escaped_bytes:
            request = request.model_copy(update=throughout(unescape, request.model_dump()))
        self.request = request
        self.mlir_opt = mlir_opt
        self.source = Source(request.name, request.text)
        self.files = {**request.libraries, request.name: request.text}

    def read(self, path: str, location: Location) -> str:
        if path == NOWHERE:
            return ""
        beside = posixpath.normpath(path).removeprefix(f"{posixpath.dirname(self.source.name)}/")
        for name in (path, beside, posixpath.basename(path)):
            if name in self.files and (name != self.source.name or name in (path, beside)):
                return self.files[name]
        advice = "it must exist and be a file; over HTTP, send it in `libraries`"
        raise Unsupported(f"there is no file '{path}'", location, advice)

    def files_at(self, path: str) -> list[str]:
        return libraries_at(path, self.files) or [path]

    def run(self, request: api.Request) -> api.Report:
        return engines.run(request, self.request.engine, self.mlir_opt)


class _Pipeline:
    def __init__(self, test: _Test, line: RunLine) -> None:
        self.test = test
        self.line = line
        self.cases = [_Case(line.number, 1)]

    def run(self) -> list[_Case]:
        try:
            commands = self.line.commands()
            self._require_input(commands[0])
            self._split(commands[0])
            piped = ""
            for command in commands:
                piped = self._command(command, piped)
        except DiagnosticError as error:
            self._fail_all(error)
        return self.cases

    def _require_input(self, first: Command) -> None:
        """An empty input is a valid module, so the line would pass without testing anything."""
        if first.flags.input == "-" and "<" not in first.redirects:
            raise Unsupported("the RUN line reads no file", self.line.location, "give it %s")

    def _split(self, first: Command) -> None:
        flags, source = first.flags, self.test.source
        is_of_this_file = source.name in (flags.input, first.redirects.get("<"))
        marker = isinstance(flags, Flags) and flags.values.get("split-input-file")
        if marker and is_of_this_file:
            parts = split_cases(source.text, marker)
            self.cases = [_Case(self.line.number, part.first_line) for part in parts]

    def _fail_all(self, error: DiagnosticError) -> None:
        status: api.Status = "unsupported" if isinstance(error, Unsupported) else "failed"
        for case in self.cases:
            case.fail(error.diagnostics, status)

    def _case_of(self, location: Location) -> int | None:
        """None for a check that is written in no case: in another file, or in the RUN line."""
        at = location.written_at
        if not at or at.file != self.test.source.name or location is self.line.location:
            return None
        return bisect_right(self.cases, at.line, key=lambda case: case.line) - 1

    def _cases_at(self, location: Location) -> list[_Case]:
        number = self._case_of(location)
        return self.cases if number is None else [self.cases[number]]

    def _read(self, path: str) -> str:
        return self.test.read(path, self.line.location)

    def _command(self, command: Command, piped: str) -> str:
        """Returns what the next command reads."""
        flags, redirects = command.flags, command.redirects
        path = redirects.get("<", "-") if flags.input == "-" else flags.input
        text = piped if path == "-" else self._read(path)
        if isinstance(flags, Flags):
            output = self._opt(flags, command, text)
        else:
            output = self._filecheck(flags, command, text)
        if ">" in redirects:
            self.test.files[redirects[">"]], output = output, ""
        return output

    def _opt(self, flags: Flags, command: Command, text: str) -> str:
        template = opt_cases.request_for(flags, self._read, self.test.files_at)
        if "check" not in flags.values:
            template = replace(template, check=self.test.request.check)
        errors = StringIO()
        outcomes = [*opt_cases.run_cases(flags, template, text, self.test.run, errors)]
        for number, outcome in enumerate(outcomes):
            # A later command of a pipe sees the same cases, unless their number has changed.
            report = outcome.report
            lacks_verdict = report.status in _NO_VERDICT or has_crashed(report)
            for case in [self.cases[number]] if len(outcomes) == len(self.cases) else self.cases:
                if lacks_verdict and (outcome.has_failed or command.is_negated):
                    case.fail(report.diagnostics, report.status)
                elif outcome.has_failed and not command.is_negated:
                    case.fail(outcome.shown or report.diagnostics)
        if command.is_negated and not any(each.has_failed for each in outcomes):
            self._fail_all(DiagnosticError("'not' expected opt to fail", self.line.location))
        printed, saved = opt_cases.streams(flags, outcomes)
        if saved is not None:
            self.test.files[flags.values["o"]] = saved
        target = command.redirects.get("2>", NOWHERE)
        self.test.files[target] = errors.getvalue()
        return errors.getvalue() + printed if target == "&1" else printed

    def _filecheck(self, flags: CheckFlags, command: Command, text: str) -> str:
        at = self.line.location
        checks = directives.read(Source(flags.checks, self._read(flags.checks)), flags, at)
        if not text and not flags.switches["allow-empty"]:
            raise DiagnosticError("FileCheck's input is empty", at)
        # A case that has already failed printed nothing for its directives to match.
        live = [
            each
            for each in checks.written
            if any(case.status == "ok" for case in self._cases_at(each.location))
        ]
        faults = [*Matcher(text, flags, checks.implicit).faults(live, self._case_of)]
        if command.is_negated and not faults:
            raise DiagnosticError("'not' expected FileCheck to fail", at)
        for fault in [] if command.is_negated else faults:
            for case in self._cases_at(fault.diagnostic.location):
                case.fail(fault.diagnostics)
        return ""
