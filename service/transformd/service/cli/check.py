"""`transformd check`: whether two payloads compute the same."""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Sequence

from transformd.interpreter import api
from transformd.service.cli import files, shapes, terminal

_NOT_CHECKED = 3


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="transformd check",
        description="Runs two payloads on the same inputs, and compares what they compute.",
        epilog=f"Exits with 0 if they are the same, {_NOT_CHECKED} if they could not be checked, "
        "and 1 if they differ or do not parse.",
    )
    parser.add_argument("before", help="the original; - for standard input")
    parser.add_argument("after", help="what should compute the same; - for standard input")
    shapes.add_option(parser)
    parser.add_argument("--json", action="store_true", help="print the whole response")
    return parser


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    request = api.CompareRequest(
        before=files.read_text(options.before),
        after=files.read_text(options.after),
        shapes=dict(options.shapes),
        before_name=files.display_name(options.before),
        after_name=files.display_name(options.after),
    )
    report = api.compare(request)
    if options.json:
        from transformd.service.schemas import CheckResponse

        files.write_text("-", CheckResponse.model_validate(report).model_dump_json() + "\n")
    else:
        sources = {request.before_name: request.before, request.after_name: request.after}
        terminal.show(report.diagnostics, sources)
        if report.status in ("ok", "mismatch"):
            files.write_text("-", f"{report.check}\n")
    if report.status != "ok":
        return 1
    return 0 if report.check.verdict == "same" else _NOT_CHECKED
