"""`transformd test`: runs lit-style files."""

from __future__ import annotations

import platform
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from transformd.ir.core.source import Source
from transformd.service.cli import files, terminal
from transformd.service.cli.backend import Backend
from transformd.service.cli.exit_codes import BY_STATUS, NO_VERDICT
from transformd.service.cli.progress import each_outcome
from transformd.service.escapes import escape, throughout, unescape
from transformd.service.lit import junit, run_lines, runner
from transformd.service.lit.schemas import LitRequest, LitResponse

_NOT_RUN = "not run"
_CODES = {str(status): code for status, code in BY_STATUS.items()} | {_NOT_RUN: NO_VERDICT}


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="transformd test",
        description="Runs the RUN lines of lit-style files, with no shell and no LLVM.",
        epilog="Exits with 0 if every case passes, 1 if any fails, and otherwise with 5 if one is "
        f"unsupported, 6 if one is past a limit, or {NO_VERDICT} if a file cannot be read.",
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a folder stands for the .mlir files below it")
    add("--run", action="append", default=[], metavar="LINE", help="in place of the RUN lines")
    add("--feature", action="append", default=[], metavar="NAME", help="holds in REQUIRES lines")
    add("--check", choices=("auto", "on", "off"), default="off", help="compare the numbers")
    add("--junit", metavar="FILE", help="also write JUnit XML")
    add("--json", action="store_true", help="print each file's results as a line of JSON")
    add("-v", "--verbose", action="store_true", help="also list the cases that pass")
    Backend.add_options(parser)
    add("-j", "--jobs", type=int, default=4, metavar="N", help="files at once, with --server")
    return parser


def main(arguments: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    backend, paths = Backend.of(options), files.mlir_files(options.files)
    if options.junit == "-" and options.json:
        parser.error("--json and --junit cannot both write to standard output")
    if options.junit:
        files.check_output(options.junit, is_report=True)

    def work(path: str) -> tuple[str, LitResponse]:
        source = Source(files.display_name(path), files.read_text(path))
        fields = {"text": source.text, "name": source.name, "run": options.run}
        fields["libraries"] = _others(source, options.run)
        request = LitRequest(
            **throughout(escape, fields),
            features=[f"system-{platform.system().lower()}", *options.feature],
            check=options.check,
            engine=backend.engine,
            escaped_bytes=True,
        )
        if backend.server:
            return source.text, backend.client.test(request).model_copy(
                update={"name": request.name}
            )
        return source.text, runner.run_file(request, backend.other)

    responses, counts = [], Counter[str]()
    outcomes = each_outcome(work, paths, options.jobs if backend.server else 1)
    for path, outcome in zip(paths, outcomes, strict=True):
        if isinstance(outcome, OSError):
            text, name = "", escape(files.display_name(path))
            received = LitResponse.refusal(name, "invalid", escape(str(outcome)))
            counts[_NOT_RUN] += 1
        else:
            text, received = outcome
            counts.update(status for _, status, _ in received.results())
        responses.append(LitResponse.model_validate(throughout(unescape, received.model_dump())))
        if options.json:
            files.write_text("-", responses[-1].model_dump_json() + "\n")
        else:
            _show(received, text, options.verbose)
    if options.junit:
        files.write_report(options.junit, junit.document(responses).decode())
    if not options.json:
        tally = ", ".join(f"{counts[status]} {status}" for status in _CODES if counts[status])
        stream = sys.stderr if options.junit == "-" else sys.stdout
        print(f"{counts.total()} case{'s' * (counts.total() != 1)}: {tally}", file=stream)
    return min((_CODES[status] for status in counts if status != "ok"), default=0)


def _others(source: Source, run: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for path in run_lines.files_read(source, run):
        with suppress(OSError, ValueError):  # the RUN line that needs it will say so
            found |= {name: files.read_text(name) for name in files.library_files(path)}
    return found


def _show(response: LitResponse, text: str, is_verbose: bool) -> None:
    name = unescape(response.name)
    show = terminal.Terminal({name: text}).show
    for title, status, diagnostics in response.results():
        if is_verbose or status != "ok":
            print(f"{status}: {name}, {title}", file=sys.stderr)
            show(each.to_core() for each in diagnostics)
