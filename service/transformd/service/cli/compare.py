"""`transformd compare`: runs files through both engines, and shows where they differ."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import unified_diff
from typing import Literal, NamedTuple

from transformd.interpreter import api
from transformd.interpreter.crossing.tool import Release
from transformd.interpreter.engine.entry import DEFAULT_ENTRY_POINT
from transformd.ir.core import Unsupported
from transformd.ir.core.source import Source
from transformd.service.cli import files, opt_cases
from transformd.service.cli.backend import Backend
from transformd.service.cli.exit_codes import BY_STATUS, NO_VERDICT
from transformd.service.cli.opt_flags import Flags
from transformd.service.cli.progress import each_outcome
from transformd.service.cli.terminal import printable
from transformd.service.expectations import SPLIT_MARKER, split_cases
from transformd.service.lit import run_lines


class Comparison(NamedTuple):
    file: str
    line: int
    verdict: Literal["same", "different", "not_compared"]
    detail: str = ""
    mlir_version: str | None = None
    """Of the mlir-opt that ran it."""


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="transformd compare",
        description="Runs each case of each file through the builtin engine and through mlir-opt. "
        "The flags come from the file's RUN lines, unless --script or --pass is given.",
        epilog="Exits with 0 if they agree, 1 if any case differs, and otherwise with 5 if an "
        f"engine could not run a case, or {NO_VERDICT} if a file cannot be read.",
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a folder stands for the .mlir files below it")
    add("--script", metavar="FILE", help="the script, for every file")
    add("--pass", action="append", default=[], dest="passes", help="run after the script")
    add("--json", action="store_true", help="print a line of JSON for each case")
    Backend.add_options(parser, with_engine=False)
    return parser


def main(arguments: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    backend, counts = Backend.of(options), Counter[str]()
    if not (backend.mlir_opt or backend.server):
        parser.error("give --mlir-opt PATH, or a --server that has one")
    script = files.read_text(options.script) if options.script else None

    def work(path: str) -> list[Comparison]:
        source = Source(files.display_name(path), files.read_text(path))
        try:
            return [_compare(each, backend) for each in _requests(source, script, options)]
        except Unsupported as error:
            return [Comparison(source.name, 1, "not_compared", f"{error}\n")]

    version = None
    paths, lacking = files.mlir_files(options.files), BY_STATUS["unsupported"]
    for path, comparisons in zip(paths, each_outcome(work, paths), strict=True):
        if isinstance(comparisons, OSError):
            comparisons = [Comparison(path, 1, "not_compared", f"{comparisons}\n")]
            lacking = NO_VERDICT
        for each in comparisons:
            counts[each.verdict] += 1
            version = each.mlir_version or version
            if options.json:
                print(json.dumps(each._asdict()))
            elif each.verdict != "same":
                text = f"{each.file}:{each.line}: {each.verdict}\n{each.detail}"
                files.write_text("-", printable(text))
    tally = ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items()))
    if version:
        release = Release("mlir-opt", version)
        print(release.caveat or f"mlir-opt is MLIR {version}", file=sys.stderr)
    print(f"{counts.total()} case{'s' * (counts.total() != 1)}: {tally}", file=sys.stderr)
    return 1 if counts["different"] else lacking if counts["not_compared"] else 0


def _requests(source: Source, script: str | None, options: Namespace) -> Iterator[api.Request]:
    plans = [] if options.script or options.passes else [*_from_run_lines(source)]
    if not plans:
        template = api.Request(
            "", script, script_name=options.script or "script", passes=options.passes
        )
        plans = [(template, SPLIT_MARKER)]
    for template, marker in plans:
        for text, line in split_cases(source.text, marker) if marker else [(source.text, 1)]:
            has_script = script is not None or f"@{DEFAULT_ENTRY_POINT}" in text
            yield replace(
                template,
                payload=text,
                payload_name=source.name,
                first_line=line,
                entry_point=template.entry_point if has_script else None,
                check="off",
            )


def _from_run_lines(source: Source) -> Iterator[tuple[api.Request, str | None]]:
    for line in run_lines.find(source):
        first = line.commands()[0]
        if isinstance(first.flags, Flags) and source.name in first.reads():
            template = opt_cases.request_for(first.flags, files.read_text, files.library_files)
            yield template, first.flags.values.get("split-input-file")


def _compare(request: api.Request, backend: Backend) -> Comparison:
    place = request.payload_name, request.first_line
    theirs, ours = (backend.run(request, engine).report for engine in ("mlir-opt", "builtin"))
    version = theirs.tool.version if theirs.tool else None
    for name, report in (("mlir-opt", theirs), ("builtin", ours)):
        if report.status in ("unsupported", "limit"):
            detail = f"{name}: {report.diagnostics[-1].message}\n"
            return Comparison(*place, "not_compared", detail, version)
    diff = "".join(unified_diff(_lines(theirs), _lines(ours), "mlir-opt", "builtin"))
    if diff and theirs.tool and theirs.tool.caveat:
        diff += f"note: {theirs.tool.caveat}, so this may be a change between the two\n"
    return Comparison(*place, "different" if diff else "same", diff, version)


def _lines(report: api.Report) -> list[str]:
    """What both engines should give: no help, hints or notes, and no columns."""
    said = [
        f"{f'{at.file}:{at.line}: ' if at and at.line else ''}{each.severity}: {each.message}\n"
        for each in report.diagnostics
        for at in [each.location.position]
    ]
    status = "succeeds\n" if report.status == "ok" else "fails\n"
    return [status, *said, *(report.output + (report.ir or "")).splitlines(keepends=True)]
