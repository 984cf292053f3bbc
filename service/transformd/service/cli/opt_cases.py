"""What opt's flags mean for a text. It touches no file or stream, so RUN lines can use it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TextIO

from transformd.interpreter import api
from transformd.ir.core import Diagnostic
from transformd.ir.core.speller import MOST_ELEMENTS_IN_DECIMAL
from transformd.ir.text import PrintOptions
from transformd.service.cli import files, shapes
from transformd.service.cli.opt_flags import Flags
from transformd.service.cli.terminal import Terminal
from transformd.service.crashes import has_crashed
from transformd.service.expectations import SPLIT_MARKER, Case, near_misses, split_cases, unmet

_HIDDEN = {"errors": ("warning", "remark"), "warnings": ("remark",), "remarks": ()}


class Outcome(NamedTuple):
    report: api.Report
    shown: list[Diagnostic]
    has_failed: bool


def run_text(
    flags: Flags,
    template: api.Request,
    text: str,
    run: Callable[[api.Request], api.Report],
    errors: TextIO,
) -> tuple[str, str | None, int]:
    """All that the command does between reading and writing: `streams`, and the exit code."""
    outcomes = [*run_cases(flags, template, text, run, errors)]
    return *streams(flags, outcomes), int(any(each.has_failed for each in outcomes))


def run_cases(
    flags: Flags,
    template: api.Request,
    text: str,
    run: Callable[[api.Request], api.Report],
    errors: TextIO,
) -> Iterator[Outcome]:
    show = Terminal({template.payload_name: text, **template.libraries}, errors).show
    name, cases = template.payload_name, [Case(text, 1)]
    marker, mode = flags.values.get("split-input-file"), flags.values.get("verify-diagnostics")
    if marker and len(text.encode(errors="surrogateescape")) <= template.limits.input_bytes:
        show(near_misses(text, name, marker))
        cases = list(split_cases(text, marker))
    for case in cases:
        report = run(replace(template, payload=case.text, first_line=case.first_line))
        if mode:
            # What is not built, a limit, a miscompile or a crash never passes in silence.
            is_ordinary = report.status in ("ok", "invalid", "failed") and not has_crashed(report)
            is_lenient = mode == "only-expected" and is_ordinary
            shown = unmet(
                case, name, report.diagnostics, template.libraries, only_expected=is_lenient
            )
        else:
            shown = _wanted(report.diagnostics + report.hints, flags)
        # What -verify-diagnostics finds comes last. Otherwise, each dump goes where it was made.
        start, emitted = 0, [] if mode else report.diagnostics
        for dump in report.dumps:
            show(_wanted(emitted[start : dump.diagnostics_before], flags))
            errors.write(dump.text)
            start = max(start, dump.diagnostics_before)
        show(shown if mode else _wanted(emitted[start:] + report.hints, flags))
        yield Outcome(report, shown, bool(shown) if mode else report.status != "ok")


def streams(flags: Flags, outcomes: Sequence[Outcome]) -> tuple[str, str | None]:
    """Standard output, and what goes to the file that `-o` names, if anything does."""
    blank_line = "" if flags.switches & {"mlir-print-local-scope", "emit-bytecode"} else "\n"
    marker = flags.values.get("output-split-marker", SPLIT_MARKER)
    between = marker and f"{marker}\n"
    printed = [each.report.output for each in outcomes]
    irs = ["" if each.report.ir is None else each.report.ir + blank_line for each in outcomes]
    if flags.values.get("o", "-") == "-":
        return between.join(map(str.__add__, printed, irs)), None
    has_failed = any(each.has_failed for each in outcomes)
    return "".join(printed), None if has_failed else between.join(irs)


def _wanted(diagnostics: list[Diagnostic], flags: Flags) -> list[Diagnostic]:
    hidden = _HIDDEN[flags.values.get("mlir-diagnostic-verbosity-level", "remarks")]
    kept = [each for each in diagnostics if each.severity not in hidden]
    if "mlir-disable-diagnostic-notes" in flags.switches:
        return [replace(each, notes=[]) for each in kept]
    return kept


def request_for(
    flags: Flags, read: Callable[[str], str], files_at: Callable[[str], Sequence[str]]
) -> api.Request:
    """The request that the flags mean, with no payload yet. `files_at` lists a folder."""
    # The payloads of a lit test are never run, so the conditions of its steps need not hold.
    is_lit_test = "split-input-file" in flags.values or "verify-diagnostics" in flags.values
    check: Any = flags.values.get("check", "off" if is_lit_test else "auto")
    given = flags.values.get("shapes", "").split()
    limits = [
        each for each in ("failure", "change") if f"mlir-print-ir-after-{each}" in flags.switches
    ]
    when: Any = [*limits, "always"][0]
    return api.Request(
        payload="",
        payload_name=files.display_name(flags.input),
        libraries={name: read(name) for path in flags.libraries for name in files_at(path)},
        entry_point=None,
        passes=flags.passes,
        keep_script=True,
        check=check,
        shapes=dict(map(shapes.parse, given)),
        print_ir_before=flags.dumped("before"),
        print_ir_after=flags.dumped("after"),
        print_ir_when=when,
        print_ir_module_scope="mlir-print-ir-module-scope" in flags.switches,
        dump_pipeline="dump-pass-pipeline" in flags.switches,
        timing="mlir-timing" in flags.switches,
        verify_roundtrip="verify-roundtrip" in flags.switches,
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
            bytecode="emit-bytecode" in flags.switches,
        ),
    )
