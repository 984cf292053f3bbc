"""`transformd compile`: machine code for a payload, after its script if it has one."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from transformd.interpreter import api
from transformd.service.cli import files, native_flags, terminal
from transformd.service.cli.backend import Backend
from transformd.service.cli.exit_codes import BY_STATUS
from transformd.service.cli.signals import ending_as_ctrl_c
from transformd.service.cli.target import knob_value
from transformd.service.escapes import escape, throughout
from transformd.service.native import CompileError
from transformd.service.native.compiler import PIPELINE, Kind
from transformd.service.native.scheduling import schedule


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="transformd compile",
        description="Compiles a payload with LLVM 22, after its script if it has one. Each public "
        "function @NAME gets MLIR's C interface, _mlir_ciface_NAME.",
    )
    add = parser.add_argument
    native_flags.add_inputs(parser, is_payload_optional=True)
    add("-o", "--output", default="-", metavar="FILE", help="its ending gives the kind")
    add("--emit", choices=get_args(Kind), help="the kind; for standard output, s by default")
    add("--knob", type=knob_value, action="append", default=[], metavar="NAME=VALUE")
    add("--cpu", default="native", metavar="[TRIPLE:]NAME", help="as LLVM names it, such as znver4")
    native_flags.add_code_options(parser, is_run=False)
    add("--show-pipeline", action="store_true", help="print the passes that lower to LLVM")
    return parser


def main(arguments: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    if options.show_pipeline:
        files.write_text("-", (options.pipeline or PIPELINE).rstrip() + "\n")
        return 0
    if options.payload is None:
        parser.error("the following arguments are required: payload")
    kind = options.emit or ("s" if options.output == "-" else Path(options.output).suffix[1:])
    if kind not in get_args(Kind):
        parser.error(f"-o {options.output}: end it in .so, .o, .s or .ll, or give --emit")
    if options.server and kind in ("so", "o"):
        parser.error("a server gives only .s and .ll")
    fields = native_flags.job_fields(options)
    fields |= {"knobs": dict(options.knob), "target": options.target}
    files.check_output(options.output, is_report=not options.output.endswith(".ll"))
    backend = native_flags.backend_of(options)
    if backend.server and kind in ("s", "ll"):
        return _compile_there(options, backend, fields, kind)
    compiler = native_flags.compiler_of(options, backend, options.cpu)
    request = api.Request(**fields)
    report = schedule(request, compiler)
    sources = {request.payload_name: request.payload, request.script_name: request.script or ""}
    terminal.show(report.diagnostics + report.hints, {**sources, **request.libraries})
    print(report.output, end="", file=sys.stderr)
    if report.ir is None:
        return BY_STATUS[report.status]
    try:
        with ending_as_ctrl_c():  # linking needs a temporary folder
            code = compiler.emit(report.ir, kind)  # type: ignore[arg-type]
    except CompileError as error:
        print(f"transformd compile: {error}", file=sys.stderr)
        return BY_STATUS["failed"]
    files.write_bytes(options.output, code)
    return 0


def _compile_there(options: Namespace, backend: Backend, fields: dict[str, Any], kind: str) -> int:
    from transformd.service.measuring.schemas import CompileRequest

    own = {"threads": options.threads, "cpu": options.cpu, "escaped_bytes": True}
    own["emit"] = "assembly" if kind == "s" else "llvm"
    answer = backend.client.compile(CompileRequest(**throughout(escape, fields), **own))
    native_flags.show([*answer.diagnostics, *answer.hints], fields)
    if answer.code is not None:
        files.write_text(options.output, answer.code)
    return BY_STATUS[answer.status]
