"""`transformd opt`: a drop-in for mlir-opt, with its flags, streams and exit codes."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from transformd.interpreter import api
from transformd.interpreter.passes.catalog import PASSES
from transformd.ir.text import PrintOptions
from transformd.service.cli import files, terminal
from transformd.service.cli.opt_flags import Flags, UsageError, parse_flags, usage
from transformd.service.expectations import SPLIT_MARKER, Case, split_cases, unmet


def main(arguments: Sequence[str]) -> int:
    try:
        flags = parse_flags(arguments)
    except UsageError as error:
        print(f"transformd opt: {error}", file=sys.stderr)
        return 1
    if "help" in flags.switches:
        print(usage(sorted([*PASSES, "transform-interpreter"])))
        return 0
    text, template = files.read_text(flags.input), request_for(flags)
    name, destination = template.payload_name, flags.values.get("o", "-")
    outputs, has_failed = [], False
    for case in split_cases(text, flags.split_marker) if flags.split_marker else [Case(text, 1)]:
        report = api.run(replace(template, payload=case.text, first_line=case.first_line))
        if "verify-diagnostics" in flags.switches:
            shown = unmet(case, name, report.diagnostics)
            has_failed |= bool(shown)
        else:
            shown = report.diagnostics + report.hints
            has_failed |= report.status != "ok"
        terminal.show(shown, {name: text, **template.libraries})
        ir = "" if report.ir is None else f"{report.ir}\n"
        outputs.append(report.output + ir if destination == "-" else ir)
        if destination != "-":
            files.write_text("-", report.output)
    if destination == "-" or not has_failed:
        files.write_text(destination, f"{SPLIT_MARKER}\n".join(outputs))
    return int(has_failed)


def request_for(flags: Flags) -> api.Request:
    """The request that the flags mean, with no payload yet."""
    check: Any = flags.values.get("check", "auto")
    return api.Request(
        payload="",
        payload_name=files.display_name(flags.input),
        libraries={path: files.read_text(path) for path in flags.libraries},
        entry_point=None,
        passes=flags.passes,
        keep_script=True,
        check=check,
        printing=PrintOptions(
            generic="mlir-print-op-generic" in flags.switches,
            local_scope="mlir-print-local-scope" in flags.switches,
        ),
    )
