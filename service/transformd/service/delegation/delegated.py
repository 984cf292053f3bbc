"""Runs the whole of a request in mlir-opt, for `engine: mlir-opt`."""

from __future__ import annotations

from dataclasses import replace

from transformd.interpreter import api, debugging
from transformd.interpreter.crossing.tool import Outcome
from transformd.interpreter.executor.verdicts import Check
from transformd.interpreter.passes.pipeline import Stage, parse_pipeline
from transformd.interpreter.passes.registered.transform_preload_library import without_preloading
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
from transformd.service.delegation import generic_form
from transformd.service.delegation.engines import HOW_TO_DELEGATE
from transformd.service.delegation.mlir_opt import MlirOpt, hints_on, output_flags


class Delegation:
    def __init__(self, request: api.Request, tool: MlirOpt | None) -> None:
        self.request = request
        self._tool = tool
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
        for name in ("target", "devices", "knobs", "pin"):
            if getattr(request, name):
                advice = "write the values into the IR, or run that part with the builtin engine"
                raise Unsupported(f"mlir-opt cannot take `{name}`", field_location(name), advice)
        self.result = replace(self.result, tool=self.tool.release)
        printing = PrintOptions(debug_info=True) if request.printing.bytecode else request.printing
        flags = self.tool.allowed.flags(self._stages()) + output_flags(printing)
        flags += ["--verify-roundtrip"] * request.verify_roundtrip
        payload = self._screened(request.payload, request.payload_name, request.first_line)
        texts = [*request.libraries.items()]
        texts += [] if request.script is None else [(request.script_name, request.script)]
        libraries = [generic_form.as_library(self._screened(text, name)) for name, text in texts]
        outcome = self._call(payload, flags, libraries)
        self.result = replace(self.result, output=outcome.output, diagnostics=outcome.diagnostics)
        if outcome.ir is None:
            outcome.diagnostics[-1].help = self.tool.release.caveat
            is_valid = self._call(payload, [], libraries).ir is not None
            self.result = replace(self.result, status="failed" if is_valid else "invalid")
            return
        stripped = generic_form.without_script(outcome.ir)
        self.result = replace(self.result, ir=outcome.ir if request.keep_script else stripped)
        self._check(payload, stripped)
        self.result.hints.extend(hints_on(outcome.ir, self.whole))
        if request.printing.bytecode and self.result.ir is not None:
            guarded = generic_form.guarded(self.result.ir)
            self.result = replace(self.result, ir=self._call(guarded, ["--emit-bytecode"], []).ir)
        if request.strict and self.result.hints:
            raise DiagnosticError("the run is strict, and it has hints", self.whole)
        # No fault of the script, so `strict` lets it pass.
        if request.trace or request.tilings or debugging.is_asked_for(request):
            message = "mlir-opt ran this request, and it gives no trace or dumps"
            self.result.hints.append(Diagnostic("warning", message, self.whole, code="no-trace"))

    def _stages(self) -> list[Stage]:
        request = self.request
        stages = [stage for text in request.passes for stage in parse_pipeline(text)]
        stages = without_preloading(stages, request.libraries)
        if request.entry_point is None:
            return stages
        options = {
            "entry-point": request.entry_point,
            "debug-payload-root-tag": request.payload_root_tag,
            "debug-bind-trailing-args": ",".join(request.bind_args),
        }
        given = {key: value for key, value in options.items() if value}
        return [Stage("transform-interpreter", self.whole, given), *stages]

    @property
    def tool(self) -> MlirOpt:
        if self._tool is None:
            raise Unsupported("there is no mlir-opt to run this", self.whole, HOW_TO_DELEGATE)
        return self._tool

    def _call(self, text: str, flags: list[str], libraries: list[str]) -> Outcome:
        request = self.request
        name, limits = request.payload_name, request.limits
        return self.tool.call(text, name, flags, limits, libraries, self.whole, is_ours=True)

    def _screened(self, text: str, name: str, first_line: int = 1) -> str:
        """The generic form, which is both what is screened and what is run."""
        self.budget.charge_input(len(text.encode(errors="replace")), self.whole)
        generic = self.tool.guarded_generic(text, name, first_line, self.request.limits)
        self.tool.allowed.screen(generic)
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
