"""`transformd opt`: a drop-in for mlir-opt, with its flags, streams and exit codes."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from transformd.interpreter import api
from transformd.interpreter.passes.catalog import PASSES
from transformd.ir.core import Diagnostic
from transformd.ir.core.interned import MOST_ELEMENTS_IN_DECIMAL
from transformd.ir.text import PrintOptions
from transformd.service import cli
from transformd.service.cli import files, shapes, terminal
from transformd.service.cli.opt_flags import Flags, UsageError, parse_flags, usage
from transformd.service.expectations import SPLIT_MARKER, Case, near_misses, split_cases, unmet

_HIDDEN = {"errors": ("warning", "remark"), "warnings": ("remark",), "remarks": ()}


def main(arguments: Sequence[str]) -> int:
    try:
        flags = parse_flags(arguments)
    except UsageError as error:
        print(f"transformd opt: {error}", file=sys.stderr)
        return 1
    if "help" in flags.switches:
        print(usage(sorted([*PASSES, "transform-interpreter"])))
        return 0
    if "version" in flags.switches:
        return cli.main(["--version"])
    template = request_for(flags)
    text = files.read_text(flags.input, template.limits.input_bytes)
    name, destination = template.payload_name, flags.values.get("o", "-")
    marker, mode = flags.values.get("split-input-file"), flags.values.get("verify-diagnostics")
    show = terminal.Terminal({name: text, **template.libraries}).show
    outputs, has_failed, cases = [], False, [Case(text, 1)]
    if marker and len(text.encode(errors="surrogateescape")) <= template.limits.input_bytes:
        show(near_misses(text, name, marker))
        cases = list(split_cases(text, marker))
    for case in cases:
        report = api.run(replace(template, payload=case.text, first_line=case.first_line))
        if mode:
            # What is not built, or is past a limit, never passes in silence.
            is_lenient = mode == "only-expected" and report.status not in ("unsupported", "limit")
            shown = unmet(case, name, report.diagnostics, only_expected=is_lenient)
            has_failed |= bool(shown)
        else:
            shown = _wanted(report.diagnostics + report.hints, flags)
            has_failed |= report.status != "ok"
        show(shown)
        blank_line = "" if template.printing.local_scope else "\n"
        ir = "" if report.ir is None else report.ir + blank_line
        outputs.append(report.output + ir if destination == "-" else ir)
        if destination != "-":
            files.write_text("-", report.output)
    if destination == "-" or not has_failed:
        between = flags.values.get("output-split-marker", SPLIT_MARKER)
        files.write_text(destination, (between and f"{between}\n").join(outputs))
    return int(has_failed)


def _wanted(diagnostics: list[Diagnostic], flags: Flags) -> list[Diagnostic]:
    hidden = _HIDDEN[flags.values.get("mlir-diagnostic-verbosity-level", "remarks")]
    kept = [each for each in diagnostics if each.severity not in hidden]
    if "mlir-disable-diagnostic-notes" in flags.switches:
        return [replace(each, notes=[]) for each in kept]
    return kept


def request_for(flags: Flags) -> api.Request:
    """The request that the flags mean, with no payload yet."""
    # The payloads of a lit test are never run, so its promises need not hold.
    is_lit_test = "split-input-file" in flags.values or "verify-diagnostics" in flags.values
    check: Any = flags.values.get("check", "off" if is_lit_test else "auto")
    given = flags.values.get("shapes", "").split()
    return api.Request(
        payload="",
        payload_name=files.display_name(flags.input),
        libraries={path: files.read_text(path) for path in flags.libraries},
        entry_point=None,
        passes=flags.passes,
        keep_script=True,
        check=check,
        shapes=dict(map(shapes.parse, given)),
        printing=PrintOptions(
            generic="mlir-print-op-generic" in flags.switches,
            local_scope="mlir-print-local-scope" in flags.switches,
            debug_info="mlir-print-debuginfo" in flags.switches,
            unique_names="mlir-print-unique-ssa-ids" in flags.switches,
            most_elements=flags.number("mlir-elide-elementsattrs-if-larger"),
            most_in_decimal=flags.number(
                "mlir-print-elementsattrs-with-hex-if-larger", MOST_ELEMENTS_IN_DECIMAL
            ),
            longest_resource=flags.number("mlir-elide-resource-strings-if-larger"),
        ),
    )
