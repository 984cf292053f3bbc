"""`transformd bench`: how fast one schedule is."""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Sequence

from transformd.service.cli import files, native_flags, timings
from transformd.service.cli.exit_codes import BY_STATUS
from transformd.service.cli.signals import ending_as_ctrl_c
from transformd.service.cli.target import knob_value


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="transformd bench",
        description="Compiles a payload, after its script if it has one, checks its output, and "
        "times it beside the unscheduled payload and NumPy.",
    )
    add = parser.add_argument
    native_flags.add_inputs(parser)
    add("--knob", type=knob_value, action="append", default=[], metavar="NAME=VALUE")
    native_flags.add_code_options(parser)
    native_flags.add_timing_options(parser, seconds=1)
    add("--json", action="store_true", help="print the whole response")
    return parser


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    fields = native_flags.job_fields(options)
    request = native_flags.measure_request(
        options,
        **fields,
        points=[dict(options.knob)],
        target=options.target,
        seconds=options.seconds,
        patience=options.patience,
    )
    with ending_as_ctrl_c():
        answer = native_flags.measure_with(options, native_flags.backend_of(options))(request)
    point = answer.points[0] if answer.points else None
    if options.json:
        files.write_text("-", answer.model_dump_json() + "\n")
    else:
        native_flags.show(
            [*point.diagnostics, *point.hints] if point else answer.diagnostics, fields
        )
        if point and point.timing:
            head = f"@{answer.function} on {timings.machine(answer.cpu, answer.threads)}"
            files.write_text("-", "\n".join([head, *timings.describe(point, answer), ""]))
    return BY_STATUS[(point or answer).status]
