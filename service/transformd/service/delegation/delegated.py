"""Runs a request in mlir-opt."""

from __future__ import annotations

from dataclasses import replace

from transformd.interpreter import api
from transformd.interpreter.executor.verdicts import Check
from transformd.interpreter.passes.pipeline import Stage, parse_pipeline
from transformd.interpreter.tuning.target import field_location
from transformd.ir.core import (
    Budget,
    Diagnostic,
    DiagnosticError,
    InvalidIR,
    LimitExceeded,
    Location,
    Unsupported,
)
from transformd.ir.core.source import Source
from transformd.ir.text import PrintOptions
from transformd.ir.text.characters import admit
from transformd.ir.text.scanner import ScannedSource
from transformd.service.delegation import generic_form, process
from transformd.service.delegation.engines import HOW_TO_DELEGATE
from transformd.service.delegation.screening import pipeline_flags, screen

# With no verifier and no pass, mlir-opt only converts: nothing in the text is acted on.
_TO_GENERIC = (
    "--mlir-very-unsafe-disable-verifier-on-parsing",
    "--mlir-print-op-generic",
    "--mlir-print-debuginfo",
    "--verify-each=false",
)


class Delegation:
    def __init__(self, request: api.Request, program: str | None) -> None:
        self.request = request
        self.program = program
        self.budget = Budget(request.limits)
        self.whole = Location(Source(request.payload_name, "", request.first_line))
        unchecked = Check("not_checked", "the run ended before the check")
        self.result = api.Report("ok", None, "", [], [], unchecked, engine="mlir-opt")

    def report(self) -> api.Report:
        try:
            self._run()
        except DiagnosticError as error:
            statuses: dict[type, api.Status] = {
                InvalidIR: "invalid",
                Unsupported: "unsupported",
                LimitExceeded: "limit",
            }
            self.result.diagnostics.extend(error.diagnostics)
            self.result = replace(self.result, status=statuses.get(type(error), "failed"), ir=None)
        return self.result

    def _run(self) -> None:
        request = self.request
        for name in ("target", "devices", "knobs"):
            if getattr(request, name):
                advice = "write the values into the IR, or run that part with the builtin engine"
                raise Unsupported(f"mlir-opt cannot take `{name}`", field_location(name), advice)
        flags = pipeline_flags(self._stages()) + _printing_flags(request.printing)
        payload = self._screened(request.payload, request.payload_name, request.first_line)
        texts = [*request.libraries.items()]
        texts += [] if request.script is None else [(request.script_name, request.script)]
        libraries = [generic_form.as_library(self._screened(text, name)) for name, text in texts]
        outcome = self._call(payload, flags, libraries)
        self.result = replace(self.result, output=outcome.output, diagnostics=outcome.diagnostics)
        if outcome.ir is None:
            is_valid = self._call(payload, [], libraries).ir is not None
            self.result = replace(self.result, status="failed" if is_valid else "invalid")
            return
        stripped = generic_form.without_script(outcome.ir)
        self.result = replace(self.result, ir=outcome.ir if request.keep_script else stripped)
        self._check(payload, stripped)
        if prefix := generic_form.copied_guard(outcome.ir):
            message = f"a pass copied a location's file name into the IR, with '{prefix}' before it"
            advice = "a name is kept as it is unless it starts with '/' or '.'"
            hint = Diagnostic("warning", message, self.whole, help=advice, code="copied-file-name")
            self.result.hints.append(hint)
        if request.strict and self.result.hints:
            raise DiagnosticError("the run is strict, and it has hints", self.whole)
        if request.trace or request.tilings:  # no fault of the script, so `strict` lets it pass
            message = "mlir-opt ran this request, and it gives no trace"
            self.result.hints.append(Diagnostic("warning", message, self.whole, code="no-trace"))

    def _stages(self) -> list[Stage]:
        request = self.request
        stages = [stage for text in request.passes for stage in parse_pipeline(text)]
        if request.entry_point is None:
            return stages
        options = {
            "entry-point": request.entry_point,
            "debug-payload-root-tag": request.payload_root_tag,
            "debug-bind-trailing-args": ",".join(request.bind_args),
        }
        given = {key: value for key, value in options.items() if value}
        return [Stage("transform-interpreter", self.whole, given), *stages]

    def _call(
        self, text: str, flags: list[str], libraries: list[str], name: str = ""
    ) -> process.Outcome:
        if self.program is None:
            raise Unsupported("there is no mlir-opt to run this", self.whole, HOW_TO_DELEGATE)
        request = self.request
        return process.run(
            self.program, text, name or request.payload_name, flags, request.limits, libraries
        )

    def _screened(self, text: str, name: str, first_line: int = 1) -> str:
        """The generic form, which is both what is screened and what is run."""
        text = text.removeprefix("\ufeff")
        admit(ScannedSource(name, text, first_line), self.budget)
        outcome = self._call("\n" * (first_line - 1) + text, [*_TO_GENERIC], [], name)
        if outcome.ir is None:
            error = InvalidIR("", self.whole)
            error.diagnostics = outcome.diagnostics
            raise error
        generic = generic_form.guarded(outcome.ir, name)
        screen(generic)
        return generic

    def _check(self, payload: str, after: str) -> None:
        """mlir-opt reports no promises, so `auto` checks whatever it did."""
        request = self.request
        if request.check == "off":
            self.result = replace(self.result, check=Check("not_checked", "the check is off"))
            return
        before = self._call(payload, ["--mlir-print-debuginfo"], []).ir or ""
        compared = api.compare(
            api.CompareRequest(
                generic_form.without_script(before),
                after,
                request.shapes,
                request.payload_name,
                "result",
                request.limits,
                is_requested=request.check == "on",
            )
        )
        self.result = replace(self.result, check=compared.check)
        if compared.status == "mismatch":
            self.result.diagnostics.extend(compared.diagnostics)
            self.result = replace(self.result, status="mismatch", ir=None)
        elif compared.status != "ok":
            reason = f"the executor cannot read both sides: {compared.diagnostics[0].message}"
            self.result = replace(self.result, check=Check("not_checked", reason))


def _printing_flags(options: PrintOptions) -> list[str]:
    switches = {
        "op-generic": options.generic,
        "local-scope": options.local_scope,
        "debuginfo": options.debug_info,
        "unique-ssa-ids": options.unique_names,
    }
    numbers = {
        "elide-elementsattrs-if-larger": options.most_elements,
        "elide-resource-strings-if-larger": options.longest_resource,
        "print-elementsattrs-with-hex-if-larger": -1
        if options.most_in_decimal is None
        else options.most_in_decimal,
    }
    flags = [f"--mlir-print-{name}" for name, is_on in switches.items() if is_on]
    return flags + [f"--mlir-{name}={n}" for name, n in numbers.items() if n is not None]
