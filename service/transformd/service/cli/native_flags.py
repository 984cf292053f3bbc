"""What `compile`, `bench`, `tune` and `sweep --measure` share."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from transformd.service import host
from transformd.service.cli import files, request_flags, terminal
from transformd.service.cli.backend import Backend
from transformd.service.cli.target import read_target
from transformd.service.escapes import escape, throughout
from transformd.service.native import CompileError

if TYPE_CHECKING:
    from argparse import _ActionsContainer

    from transformd.service.diagnostic_schemas import Diagnostic
    from transformd.service.measuring.schemas import MeasureRequest, MeasureResponse
    from transformd.service.measuring.search import Measure
    from transformd.service.native.compiler import Compiler

_MOST_SECONDS = 86_400
_MOST_THREADS = 1024
_MOST_OTHER_REPLICAS = 100


def count(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= _MOST_THREADS):
        raise ArgumentTypeError(f"expected a number from 1 to {_MOST_THREADS}, got '{text}'")
    return int(text)


def duration(text: str) -> float:
    if not 0 < (number := float(text)) <= _MOST_SECONDS:
        raise ArgumentTypeError(f"expected seconds, up to a day, got '{text}'")
    return number


def add_inputs(parser: ArgumentParser, *, is_payload_optional: bool = False) -> None:
    add = parser.add_argument
    add("payload", nargs="?" if is_payload_optional else None, help="it may hold the script too")
    add("script", nargs="?", help="the script, if it is in a file of its own")
    add(
        "--target",
        type=read_target,
        metavar="FILE|host",
        help="for dlti.query; default: the payload's own, and else this machine",
    )
    request_flags.add_to(parser, is_sweep=True)
    Backend.add_options(parser, with_engine=False)


def add_timing_options(parser: _ActionsContainer, seconds: float) -> None:
    add = parser.add_argument
    add("--seconds", type=duration, default=seconds, metavar="N", help="repeat for (%(default)s)")
    add("--patience", type=duration, default=10, metavar="N", help="stop one call after (10 s)")


def add_code_options(parser: _ActionsContainer, *, is_run: bool = True) -> None:
    add = parser.add_argument
    add("--threads", type=count, default=1, metavar="N", help="run scf.forall on N cores")
    add("--pipeline", type=_pipeline, metavar="PASSES|FILE", help="lower to LLVM with these")
    if is_run:
        add("--function", metavar="NAME", help="the one to run, where there are several")


def _pipeline(text: str) -> str:
    return files.read_text(text) if os.path.isfile(text) else text


def job_fields(options: Namespace) -> dict[str, Any]:
    return {
        "payload_name": files.display_name(options.payload),
        "script_name": files.display_name(options.script or "script"),
        "payload": files.read_text(options.payload),
        "script": files.read_text(options.script) if options.script else None,
        **request_flags.given(options, is_sweep=True),
    }


def backend_of(options: Namespace) -> Backend:
    backend = Backend.of(options)
    if backend.server and options.pipeline:
        raise OSError("--pipeline cannot go with --server, which lowers with its own")
    return backend


def compiler_of(options: Namespace, backend: Backend, cpu: str = "native") -> Compiler:
    from transformd.service.native.compiler import Compiler

    try:
        return Compiler(backend.other, threads=options.threads, cpu=cpu, pipeline=options.pipeline)
    except CompileError as error:
        raise files.Clash(str(error)) from error


def measure_request(options: Namespace, **fields: Any) -> MeasureRequest:
    from transformd.service.measuring.schemas import MeasureRequest

    fields |= {"function": options.function, "threads": options.threads}
    return MeasureRequest(**throughout(escape, fields), escaped_bytes=True)


def measure_with(options: Namespace, backend: Backend) -> Measure:
    """Here, it keeps what the requests for one payload share."""
    if not backend.server:
        from transformd.service.measuring.measurer import Measurer

        if options.threads > host.cores():
            raise files.Clash(f"--threads is past this machine's {host.cores()} cores")
        compiler = compiler_of(options, backend)
        compiler.tools.require_all()
        return Measurer(compiler)

    def on_the_same_kind(request: MeasureRequest) -> MeasureResponse:
        for _ in range(_MOST_OTHER_REPLICAS):
            answer = backend.client.measure(request)
            if not (request.cpu and answer.cpu) or answer.cpu == request.cpu:
                return answer
        raise OSError(f"no replica behind {backend.server} has the CPU {request.cpu} any more")

    return on_the_same_kind


def show(diagnostics: Iterable[Diagnostic], fields: dict[str, Any]) -> None:
    sources = {
        fields["payload_name"]: fields["payload"],
        fields["script_name"]: fields["script"] or "",
    }
    stream = terminal.Terminal({**sources, **fields.get("libraries", {})}, sys.stderr)
    stream.show(each.to_core() for each in diagnostics)
