"""`transformd run`: a script on one payload or on many, from files."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from transformd.interpreter import api
from transformd.service.cli import files, outputs, request_flags, terminal
from transformd.service.cli.backend import Backend, Result
from transformd.service.cli.exit_codes import BY_STATUS, NO_VERDICT
from transformd.service.cli.progress import each_outcome


def _parser() -> ArgumentParser:
    codes = ", ".join(f"{code} {status}" for status, code in BY_STATUS.items())
    parser = ArgumentParser(
        prog="transformd run",
        usage="%(prog)s PAYLOAD [SCRIPT] [options]\n"
        "       %(prog)s PAYLOAD... [--script SCRIPT] --output-dir DIR [options]",
        description="Runs a script on a payload, or on each of many.",
        epilog=f"Exit codes: {codes}; 2 for bad usage, {NO_VERDICT} if a file or the server cannot "
        "be reached. With many payloads, the code is that of the first that is not ok.",
    )
    add = parser.add_argument
    add("payloads", nargs="+", metavar="PAYLOAD", help="may hold the script too; - for stdin")
    add("--script", metavar="FILE", help="the script, for every payload")
    request_flags.add_to(parser)
    add("--json", action="store_true", help="print the whole response, a line for each payload")
    add("--pin", metavar="FILE", help="save the script with its knobs and queries as constants")
    where = parser.add_mutually_exclusive_group().add_argument
    where("-o", "--output", default="-", metavar="FILE")
    where("--output-dir", metavar="DIR", help="write each output here, under its payload's name")
    where("--no-output", action="store_true", help="report only, on any number of payloads")
    add("--output-suffix", metavar="SUFFIX", help="name a/b.mlir's output DIR/bSUFFIX")
    add("--diagnostics", choices=("text", "json", "sarif"), default="text", help="their format")
    add("--diagnostics-file", metavar="FILE", help="json or sarif goes here, and text to stderr")
    Backend.add_options(parser)
    add("-j", "--jobs", type=int, default=4, metavar="N", help="requests at once, with --server")
    return parser


def _options(arguments: Sequence[str]) -> Namespace:
    """Also settles `script`, and `destinations`: a path or None for each payload."""
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    payloads = options.payloads
    if len(payloads) == 2 and not (options.script or options.output_dir or options.no_output):
        options.script = payloads.pop()
    is_streamed = options.json and options.script and options.output == "-"
    if len(payloads) > 1 and not (options.output_dir or options.no_output or is_streamed):
        parser.error("many payloads need --output-dir, --no-output, or --script with --json")
    inputs = [
        *payloads,
        *(path for path, _ in getattr(options, "libraries", ())),
        *filter(None, [options.script]),
    ]
    if inputs.count("-") > 1 or ("-" in payloads and options.output_dir):
        parser.error("standard input can be read once, and has no name for --output-dir")
    if options.diagnostics_file and options.diagnostics == "text":
        parser.error("--diagnostics-file needs --diagnostics json or sarif")
    if options.pin and len(payloads) > 1:
        parser.error("--pin takes one payload, since the constants may depend on it")
    options.destinations = [None if options.no_output else options.output] * len(payloads)
    if options.output_suffix:
        if not options.output_dir:
            parser.error("--output-suffix needs --output-dir")
        options.destinations = outputs.renamed(payloads, options.output_dir, options.output_suffix)
    elif options.output_dir:
        options.destinations = outputs.mirrored(payloads, options.output_dir)
    files.protect(inputs)
    _check_outputs(options)
    return options


def _check_outputs(options: Namespace) -> None:
    reports = [options.diagnostics_file] if options.diagnostics_file else []
    written = options.destinations if options.output_dir else [options.output]
    pinned = [options.pin] if options.pin else []
    outputs.require_distinct([*reports, *pinned, *written])
    for path in pinned:
        files.check_script_output(path)
    for path in reports:
        files.check_output(path, is_report=True)
    is_report = options.json and not options.output_dir
    for path in written:
        files.check_output(path, payload=_replaceable(options), is_report=is_report)


def _replaceable(options: Namespace) -> str | None:
    """The IR that `-o` writes may replace its own payload."""
    return None if options.json or options.output_dir else options.payloads[0]


def _template(options: Namespace) -> api.Request:
    return api.Request(
        payload="",
        script=files.read_text(options.script) if options.script else None,
        script_name=files.display_name(options.script or "script"),
        pin=bool(options.pin),
        **request_flags.given(options),
    )


def main(arguments: Sequence[str]) -> int:
    options = _options(arguments)
    backend, template, reporter = Backend.of(options), _template(options), _Reporter(options)

    def work(path: str) -> tuple[api.Request, Result]:
        text = files.read_text(path)
        request = replace(template, payload=text, payload_name=files.display_name(path))
        return request, backend.run(request)

    codes = []
    outcomes = each_outcome(work, options.payloads, options.jobs if backend.server else 1)
    for path, outcome, to in zip(options.payloads, outcomes, options.destinations, strict=True):
        try:
            if isinstance(outcome, OSError):
                raise outcome
            reporter.add(*outcome)
            _write(options, *outcome, to)
            codes.append(BY_STATUS[outcome[1].report.status])
        except OSError as error:
            reporter.fault(files.display_name(path), error)
            codes.append(NO_VERDICT)
    reporter.finish(codes)
    return next(filter(None, codes), 0)


def _write(options: Namespace, request: api.Request, result: Result, path: str | None) -> None:
    text = result.report.ir
    if options.pin and text is not None:
        if result.report.pinned_script is None:
            raise OSError("--pin: the builtin engine ran no entry point, so nothing was pinned")
        files.write_text(options.pin, result.report.pinned_script)
    if not options.json:
        files.write_text("-", result.report.output)
    elif options.output_dir or options.no_output or len(options.payloads) > 1:
        named = json.dumps(request.payload_name)
        files.write_text("-", f'{{"file":{named},{result.response.model_dump_json()[1:]}\n')
        path = path if options.output_dir else None
    else:
        text = result.response.model_dump_json() + "\n"
    if path and text is not None:
        if options.output_dir:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
        files.write_text(path, text, payload=_replaceable(options))


class _Reporter:
    """Text goes to standard error as it comes; JSON or SARIF is one document, at the end."""

    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.is_textual = options.diagnostics == "text" or options.diagnostics_file
        self.listed: list[dict[str, object]] = []
        if options.diagnostics == "sarif":
            from transformd.service.cli import sarif

            self.log = sarif.Log()

    def add(self, request: api.Request, result: Result) -> None:
        name = request.payload_name
        if self.options.diagnostics == "sarif":
            self.log.add(name, result.response)
        elif self.options.diagnostics == "json":
            said = result.response.model_dump(include={"status", "diagnostics", "hints"})
            self.listed.append({"file": name, **said})
        if self.is_textual and not self.options.json:
            self._show(request, result)

    def _show(self, request: api.Request, result: Result) -> None:
        report = result.report
        if request.trace:
            from transformd.service.cli.steps import show_trace

            show_trace(result.response)
        sources = {request.payload_name: request.payload, request.script_name: request.script or ""}
        terminal.show(report.diagnostics + report.hints, {**sources, **request.libraries})
        if request.check == "on" and report.status == "ok":
            print(f"check: {report.check}", file=sys.stderr)
        if len(self.options.payloads) > 1 and report.status != "ok":
            print(f"{request.payload_name}: {report.status}", file=sys.stderr)

    def fault(self, name: str, error: OSError) -> None:
        message = f"{name}: {error}" if error.filename is None else str(error)
        if self.options.diagnostics == "sarif":
            self.log.add_fault(message)
        self.listed.append({"file": name, "error": message})
        if self.is_textual:
            print(f"transformd run: {message}", file=sys.stderr)

    def finish(self, codes: Sequence[int]) -> None:
        if self.is_textual and len(codes) > 1:
            print(f"{codes.count(0)} of {len(codes)} payloads ok", file=sys.stderr)
        if self.options.diagnostics != "text":
            document = self.log.document() if self.options.diagnostics == "sarif" else self.listed
            text = json.dumps(document, indent=2) + "\n"
            if self.options.diagnostics_file:
                files.write_report(self.options.diagnostics_file, text)
            else:
                sys.stderr.write(text)
