"""`transformd run`: one request, from files."""

from __future__ import annotations

import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from transformd.interpreter import api
from transformd.interpreter.engine.entry import DEFAULT_ENTRY_POINT
from transformd.service.cli import files, shapes, terminal
from transformd.service.cli.target import knob_value, read_target


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="transformd run", description="Runs a script on a payload.")
    add = parser.add_argument
    add("payload", help="the IR, which may hold the script too; - for standard input")
    add("script", nargs="?", help="the script, if it is in a file of its own")
    add("--library", action="append", default=[], metavar="FILE", help="more named sequences")
    add("--entry-point", default=DEFAULT_ENTRY_POINT, metavar="NAME")
    add("--payload-root-tag", metavar="TAG", help="start at the op with this transform.target_tag")
    add("--bind-arg", action="append", default=[], help="op.name, ^op.name or #1;2")
    add("--pass", action="append", default=[], dest="passes", help="run after the script")
    add("--keep-script", action="store_true", help="leave an embedded script in the output")
    add("--check", choices=("auto", "on", "off"), default="auto")
    shapes.add_option(parser)
    add("--target", type=read_target, metavar="FILE|host", help="the hardware, for dlti.query")
    add("--knob", type=knob_value, action="append", default=[], metavar="NAME=VALUE")
    add("--trace", action="store_true", help="show what each step did")
    add("--strict", action="store_true", help="fail on any hint")
    add("--json", action="store_true", help="print the whole response")
    add("-o", "--output", default="-", metavar="FILE")
    return parser


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    request = api.Request(
        payload=files.read_text(options.payload),
        payload_name=files.display_name(options.payload),
        script=files.read_text(options.script) if options.script else None,
        script_name=files.display_name(options.script or "script"),
        libraries={path: files.read_text(path) for path in options.library},
        entry_point=options.entry_point,
        payload_root_tag=options.payload_root_tag,
        bind_args=options.bind_arg,
        strict=options.strict,
        passes=options.passes,
        keep_script=options.keep_script,
        check=options.check,
        shapes=dict(options.shapes),
        trace=options.trace,
        target=options.target,
        knobs=dict(options.knob),
    )
    report = api.run(request)
    if options.json:
        from transformd.service.schemas import TransformResponse

        files.write_text(options.output, TransformResponse.of(report).model_dump_json() + "\n")
    else:
        if options.trace:
            from transformd.service.cli.steps import show_trace
            from transformd.service.schemas import TransformResponse

            show_trace(TransformResponse.of(report))
        sources = {request.payload_name: request.payload, request.script_name: request.script or ""}
        terminal.show(report.diagnostics + report.hints, {**sources, **request.libraries})
        if options.check == "on" and report.status == "ok":
            print(f"check: {report.check}", file=sys.stderr)
        files.write_text("-", report.output)
        if report.ir is not None:
            files.write_text(options.output, report.ir)
    return int(report.status != "ok")
