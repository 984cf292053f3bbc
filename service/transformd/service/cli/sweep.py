"""`transformd sweep`: one script over knob values and targets."""

from __future__ import annotations

import multiprocessing
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain

from rich.console import Console
from rich.progress import track

from transformd.interpreter.engine.entry import DEFAULT_ENTRY_POINT
from transformd.service import host, sweeps
from transformd.service.cli import files, sweep_output
from transformd.service.cli.target import knob_values, read_target
from transformd.service.schemas import TransformResponse


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="transformd sweep",
        description="Runs a script for each combination of knob values and targets. "
        "The figures are static: nothing is timed.",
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
    )
    add("--library", action="append", default=[], metavar="FILE", help="more named sequences")
    add("--entry-point", default=DEFAULT_ENTRY_POINT, metavar="NAME")
    add("--pass", action="append", default=[], dest="passes", help="run after the script")
    add("--check", choices=("auto", "on", "off"), default="on")
    add("--format", choices=sweep_output.FORMATS, default="table")
    add("-o", "--output", default="-", metavar="FILE")
    return parser


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    answer = _run_here(_request(options))
    if isinstance(answer, TransformResponse):
        print(*(each.as_text() for each in answer.diagnostics), sep="\n", file=sys.stderr)
        return 1
    first, console = next(answer), Console(stderr=True)
    shown = track(
        chain([first], answer),
        "points",
        first.total,
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    points = sorted(shown, key=lambda point: point.index)
    files.write_text(options.output, sweep_output.FORMATS[options.format](points))
    return int(all(point.status != "ok" for point in points))


def _request(options: Namespace) -> sweeps.SweepRequest:
    knobs: dict[str, list[object]] = {}
    for name, values in options.knob:
        knobs.setdefault(name, []).extend(values)
    # It skips validation, which would refuse the bytes of a file that are not UTF-8.
    return sweeps.SweepRequest.model_construct(
        payload=files.read_text(options.payload),
        script=files.read_text(options.script) if options.script else None,
        libraries={path: files.read_text(path) for path in options.library},
        entry_point=options.entry_point,
        passes=options.passes,
        check=options.check,
        knobs=knobs,
        targets=dict(options.target),
    )


def _run_here(request: sweeps.SweepRequest) -> Iterator[sweeps.Point] | TransformResponse:
    choices = sweeps.plan(request)
    if isinstance(choices, TransformResponse):
        return choices

    def points(choices: list[sweeps.Choice]) -> Iterator[sweeps.Point]:
        first = sweeps.run_point(request, choices[0])  # the forks inherit what this loads
        with ProcessPoolExecutor(host.cores(), multiprocessing.get_context("fork")) as pool:
            rest = pool.map(partial(sweeps.run_point, request), choices[1:])
            yield first
            yield from rest

    return points(choices)
