"""`transformd sweep`: one script over knob values and targets."""

from __future__ import annotations

import gc
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from transformd.service import host, sweeps
from transformd.service.cli import files, native_flags, outputs, request_flags, sweep_output
from transformd.service.cli.backend import Backend
from transformd.service.cli.exit_codes import BY_STATUS
from transformd.service.cli.processes import process_pool
from transformd.service.cli.target import knob_values, read_target
from transformd.service.cli.terminal import printable
from transformd.service.escapes import escape, throughout, unescape
from transformd.service.schemas import TransformResponse


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="transformd sweep",
        description="Runs a script for each combination of knob values and targets, up to "
        f"{sweeps.MOST_POINTS:,} points. The figures are static, unless --measure is given.",
    )
    add = parser.add_argument
    add("payload", help="the IR, which may hold the script too")
    add("script", nargs="?", help="the script, if it is in a file of its own")
    add(
        "--knob",
        type=knob_values,
        action="append",
        default=[],
        metavar="NAME=V1,V2",
        help="default: every option",
    )
    add(
        "--target",
        type=lambda name: (name, read_target(name)),
        action="append",
        default=[],
        metavar="FILE|host",
        help="repeat it for each target; default: the payload's own",
    )
    request_flags.add_to(parser, is_sweep=True)
    add("--format", choices=sweep_output.FORMATS, default="table")
    add("-o", "--output", default="-", metavar="FILE")
    add("--save-ir", metavar="DIR", help="write each point's IR there, as INDEX.mlir")
    Backend.add_options(parser, with_engine=False)
    timed = parser.add_argument_group("timing, which needs LLVM 22")
    timed.add_argument("--measure", action="store_true", help="compile, check and time each point")
    native_flags.add_timing_options(timed, seconds=0.3)
    native_flags.add_code_options(timed)
    return parser


def main(arguments: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    request, backend = _request(options), Backend.of(options)
    files.check_output(options.output, is_report=True)
    files.require_writable(options.output, makes_folder=True)
    if not options.measure and (options.threads > 1 or options.pipeline or options.function):
        parser.error("--threads, --pipeline and --function need --measure")
    if options.measure:  # a missing tool should be told before the work
        measure = native_flags.measure_with(options, native_flags.backend_of(options))
    run = _run_there if backend.server else _run_here
    answer = run(request, backend, partial(_check_saved, options))
    if isinstance(answer, TransformResponse):
        print(
            *(printable(_readable(each.as_text())) for each in answer.diagnostics),
            sep="\n",
            file=sys.stderr,
        )
        return BY_STATUS[answer.status]
    shown = _with_progress(answer) if sys.stderr.isatty() else answer
    points = sorted(shown, key=lambda point: point.index)
    code = 0
    if options.save_ir or options.measure:
        from transformd.service.cli import sweep_timing

        found = [sweep_timing.TimedPoint(**dict(each)) for each in points]
        points = [*found]
        if options.save_ir:
            sweep_timing.save_ir(found, request, backend, options.save_ir)
        if options.measure:
            code = sweep_timing.time_each(found, request, measure, options)
    files.write_report(options.output, _readable(sweep_output.FORMATS[options.format](points)))
    if code:
        return code
    return 0 if any(point.status == "ok" for point in points) else BY_STATUS[points[0].status]


def _check_saved(options: Namespace, total: int) -> None:
    """The names under --save-ir are known as soon as the points have been counted."""
    if options.save_ir:
        paths = [outputs.of_point(options.save_ir, index) for index in range(total)]
        outputs.require_distinct([*paths, options.output])
        for path in paths:
            files.check_output(path)
            files.require_writable(path, makes_folder=True)


def _with_progress(points: Iterator[sweeps.Point]) -> Iterable[sweeps.Point]:
    from rich.console import Console
    from rich.progress import track

    first, console = next(points), Console(stderr=True)
    return track(chain([first], points), "points", first.total, console=console, transient=True)


def _readable(text: str) -> str:
    return unescape(text).encode(errors="replace").decode()


def _request(options: Namespace) -> sweeps.SweepRequest:
    knobs: dict[str, list[object]] = {}
    for name, values in options.knob:
        knobs.setdefault(name, []).extend(values)
    fields = {
        "payload_name": files.display_name(options.payload),
        "script_name": files.display_name(options.script or "script"),
        "payload": files.read_text(options.payload),
        "script": files.read_text(options.script) if options.script else None,
        **request_flags.given(options, is_sweep=True),
        "knobs": knobs,
        "targets": dict(options.target),
    }
    return sweeps.SweepRequest(**throughout(escape, fields), escaped_bytes=True)


def _run_there(
    request: sweeps.SweepRequest, backend: Backend, when_counted: Callable[[int], None]
) -> Iterator[sweeps.Point] | TransformResponse:
    from transformd.service.client import NotStarted

    points = backend.client.sweep(request)
    try:
        first = next(points)
    except NotStarted as refusal:
        return refusal.response
    when_counted(first.total)
    return chain([first], points)


def _run_here(
    request: sweeps.SweepRequest, backend: Backend, when_counted: Callable[[int], None]
) -> Iterator[sweeps.Point] | TransformResponse:
    choices = sweeps.plan(request, backend.other)
    run_point = partial(sweeps.run_point, request, mlir_opt=backend.other)
    if isinstance(choices, TransformResponse):
        return choices
    when_counted(len(choices))

    def points(choices: list[sweeps.Choice]) -> Iterator[sweeps.Point]:
        first = run_point(choices[0])  # the forks inherit what this loads
        gc.freeze()  # or each fork would copy every page to collect its garbage
        workers = min(host.cores(), len(choices))
        with process_pool(workers) as pool:
            rest = pool.map(run_point, choices[1:])
            yield first
            yield from rest

    return points(choices)
