"""`transformd tune`: the fastest setting of a script's knobs, or of the library's."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from transformd.interpreter import api
from transformd.interpreter.tuning import kernels
from transformd.interpreter.tuning.knobs import KnobValue
from transformd.ir.core import Diagnostic, DiagnosticError, Operation
from transformd.service.cli import files, native_flags, outputs, terminal, tune_output
from transformd.service.cli.exit_codes import BY_STATUS, INTERRUPTED
from transformd.service.cli.signals import ending_as_ctrl_c
from transformd.service.cli.target import knob_values
from transformd.service.escapes import unescape
from transformd.service.measuring.models import Model
from transformd.service.measuring.search import Search, Tuner
from transformd.service.measuring.spaces import Space
from transformd.service.native import CompileError
from transformd.service.native.scheduling import has_script
from transformd.service.native.signatures import entry_point


class _Refused(Exception):
    def __init__(self, status: api.Status, diagnostics: Sequence[Diagnostic]) -> None:
        self.status, self.diagnostics = status, diagnostics


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="transformd tune",
        description="Searches a script's knobs for the fastest code. With no script, it tunes "
        "each kernel of the payload with the library's schedules. If it is interrupted, it "
        "writes the best so far.",
    )
    add = parser.add_argument
    native_flags.add_inputs(parser)
    add("--seconds", type=native_flags.duration, default=60, metavar="N", help="the budget (60)")
    add(
        "--knob",
        type=knob_values,
        action="append",
        default=[],
        metavar="NAME=V1,V2",
        help="default: every option",
    )
    native_flags.add_code_options(parser)
    add("-o", "--output", default="-", metavar="FILE", help="the scheduled IR")
    add("--pin", metavar="FILE", help="save the winner as a script that mlir-opt can run")
    add("--report", metavar="FILE", help="save every point and the winners, as JSON")
    add(
        "-j",
        "--jobs",
        type=native_flags.count,
        default=4,
        metavar="N",
        help="points at once, with --server: as many as it has replicas",
    )
    return parser


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    fields = native_flags.job_fields(options)
    outputs.require_distinct([*filter(None, [options.output, options.pin, options.report])])
    for path in filter(None, [options.output, options.pin, options.report]):
        files.check_output(path, is_report=path == options.report)
        files.require_writable(path, makes_folder=path == options.report)
    if options.pin:
        files.check_script_output(options.pin)
    try:
        return _Tuning(options, fields).run()
    except _Refused as refusal:
        sources = {fields["payload_name"]: fields["payload"]}
        sources |= {fields["script_name"]: fields["script"] or "", **fields.get("libraries", {})}
        terminal.show(refusal.diagnostics, sources)
        return BY_STATUS[refusal.status]


class _Tuning:
    def __init__(self, options: Namespace, fields: dict[str, Any]) -> None:
        self.options, self.fields = options, fields
        self.backend = native_flags.backend_of(options)
        self.request = api.Request(**fields)
        self.chosen: dict[str, list[KnobValue]] = {}
        for name, values in options.knob:
            self.chosen.setdefault(name, []).extend(values)
        self._knobs_of: dict[str, Sequence[Any]] = {}
        self.model = None if has_script(self.request) else self._model()
        self.searches = self._kernel_searches(self.model) if self.model else [self._own_search()]

    def _model(self) -> Model:
        request = self.request
        try:
            model = Model(request.payload, request.payload_name, self.options.function)
        except DiagnosticError as error:
            raise _Refused("invalid", error.diagnostics) from error
        if not model.pieces:
            if name := self.options.function:
                self._require_function(model.root, name)
            raise _Refused("unsupported", [kernels.nothing_found(model.root)])
        return model

    @staticmethod
    def _require_function(root: Operation, name: str) -> None:
        try:
            entry_point(root, name)
        except CompileError as error:
            raise files.Clash(f"--function: {error}") from error

    def _own_search(self) -> Search:
        space = self._space(self.request, self.chosen)
        return self._search(self.request.payload_name, self.fields, space)

    def _kernel_searches(self, model: Model) -> list[Search]:
        searches, offered = [], set()
        for piece in model.pieces:
            family = piece.occurrences[0].family
            request = api.Request(piece.payload, piece.script)
            if family not in self._knobs_of:
                self._knobs_of[family] = self._read(request).knobs
            names = {knob.name for knob in self._knobs_of[family]}
            offered |= names
            chosen = {name: values for name, values in self.chosen.items() if name in names}
            fields = {"payload": piece.payload, "script": piece.script, "payload_name": "kernel"}
            space = self._space(request, chosen, self._knobs_of[family])
            searches.append(self._search(piece.occurrences[0].title, fields, space))
            searches[-1].count, searches[-1].request.function = len(piece.occurrences), None
        if stray := [name for name in self.chosen if name not in offered]:
            listed = ", ".join(sorted(offered))
            raise files.Clash(f"--knob {stray[0]}: the knobs of these kernels are {listed}")
        return searches

    def _search(self, title: str, fields: dict[str, Any], space: Space) -> Search:
        request = native_flags.measure_request(self.options, **fields, target=self.options.target)
        return Search(title, request, space, native_flags.measure_with(self.options, self.backend))

    def _read(self, request: api.Request, **fields: Any) -> api.Report:
        """No script is run."""
        report = api.run(replace(request, entry_point=None, passes=(), check="off", **fields))
        if report.status != "ok":
            raise _Refused(report.status, report.diagnostics)
        return report

    def _space(
        self, request: api.Request, chosen: dict[str, list[KnobValue]], knobs: Sequence[Any] = ()
    ) -> Space:
        knobs = knobs or self._read(request).knobs
        axes = {knob.name: knob.options for knob in knobs if knob.options}
        for name, values in chosen.items():
            for value in (each for each in values if each not in axes.get(name, ())):
                self._read(request, knobs={name: value})
        return Space(axes | chosen, {knob.name: knob.selected for knob in knobs})

    def run(self) -> int:
        at_once = self.options.jobs if self.backend.server else 1
        tuner = Tuner(self.searches, self.options.seconds, at_once)
        log, stop = tune_output.Log(tuner, self.options.threads), None
        paths = self.options.output, self.options.pin, self.options.report
        # So that even a power cut leaves the best so far. A model takes too long.
        saves_each = len(self.searches) == 1 and not files.is_stream(self.options.output)
        try:
            with ending_as_ctrl_c(), log:
                for event in tuner.run():
                    log.add(event)
                    is_new = event.found is event.search.best and event.outcome == "measured"
                    if is_new and saves_each:
                        self._write(is_last=False)
        except (KeyboardInterrupt, OSError) as error:
            stop = error
        has_winner = any(each.best for each in self.searches)
        try:
            if has_winner:
                self._write(is_last=True)
        finally:  # either is worth the search, so neither is lost with the other
            if self.options.report:
                files.write_report(self.options.report, log.as_json())
        if has_winner:
            stream = sys.stderr if {"-", "/dev/stdout"} & {*paths} else sys.stdout
            print(log.summary(self.model), file=stream)
        elif not stop:
            return self._explain()
        if isinstance(stop, OSError):
            raise stop
        return INTERRUPTED if stop else 0

    def _explain(self) -> int:
        print("transformd tune: no point could be measured", file=sys.stderr)
        failure = next((each.failure for each in self.searches if each.failure), None)
        native_flags.show(failure.diagnostics if failure else [], self.fields)
        return BY_STATUS[failure.status if failure else "limit"]

    def _write(self, *, is_last: bool) -> None:
        """A stream cannot be replaced, so it gets only the last."""
        if self.model:
            script: str | None = self.model.pinned_script(self.searches, tune_output.is_kept)
            report = self.backend.run(replace(self.request, script=script)).report
            if report.ir is None:
                raise _Refused(report.status, report.diagnostics)
            ir = report.ir
        else:
            best = self.searches[0].best
            assert best and best.ir
            ir, script = unescape(best.ir), best.pinned_script and unescape(best.pinned_script)
        files.write_text(self.options.output, ir)
        if self.options.pin and (is_last or not files.is_stream(self.options.pin)):
            if script is None:
                raise OSError("--pin: the builtin engine did not run this script")
            files.write_text(self.options.pin, script)
