"""mlir-opt's aids for debugging a pipeline: the IR around each pass, timing and the round trip."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from time import perf_counter
from typing import NamedTuple

from transformd.interpreter.engine.log import Log
from transformd.interpreter.passes.declare import Nest, Pass
from transformd.interpreter.passes.manager import PassInstrumentation
from transformd.interpreter.passes.scheduling import MODULE
from transformd.interpreter.request import Request
from transformd.ir.core import Budget, DiagnosticError, InvalidIR, Limits, Operation
from transformd.ir.core.symbols import symbol_name
from transformd.ir.define import verify
from transformd.ir.text import PrintOptions, parse, print_ir

EVERY_PASS = "*"
_RULE = f"==={'-' * 73}==="


class Dump(NamedTuple):
    """Text that mlir-opt writes to standard error, and that is no diagnostic."""

    text: str
    diagnostics_before: int


def is_asked_for(request: Request) -> bool:
    prints = request.print_ir_before or request.print_ir_after
    return bool(prints or request.dump_pipeline or request.timing)


class Debugger(PassInstrumentation):
    def __init__(self, request: Request, log: Log) -> None:
        self.request = request
        self.log = log
        self.dumps: list[Dump] = []
        self._budget = Budget(request.limits)
        self._phases = defaultdict[str, float](float)
        self._passes = defaultdict[tuple[tuple[str, ...], Pass], float](float)
        """The seconds of each, by the names of the ops that it is nested in."""
        self._began = self._pass_began = perf_counter()

    def scheduled(self, passes: Sequence[Pass | Nest]) -> None:
        if self.request.dump_pipeline:
            pipeline = _indented(Nest(MODULE, passes), "")
            self._add(f"Pass Manager with {len(passes)} passes:\n{pipeline}\n\n")

    @contextmanager
    def timing(self, phase: str) -> Iterator[None]:
        began = perf_counter()
        try:
            yield
        finally:
            self._phases[phase] += perf_counter() - began

    def before_pass(self, each: Pass, op: Operation) -> None:
        if _names(self.request.print_ir_before, each):
            self._dump(f"Before {_title(each)}", each, op)
        self._pass_began = perf_counter()

    def after_pass(self, each: Pass, op: Operation, has_changed: bool) -> None:
        self._stop_clock(each, op)
        when = self.request.print_ir_when
        is_due = when == "always" or (when == "change" and has_changed)
        if is_due and _names(self.request.print_ir_after, each):
            self._dump(f"After {_title(each)}", each, op)

    def after_pass_failed(self, each: Pass, op: Operation, error: DiagnosticError) -> None:
        self._stop_clock(each, op)
        if _names(self.request.print_ir_after, each):
            self._dump(f"After {_title(each)} Failed", each, op, error)

    def ended(self) -> None:
        if not self.request.timing:
            return
        total, phases = perf_counter() - self._began, self._phases
        rows = [(name, phases[name]) for name in ("Parser", "Script") if name in phases]
        rows += _rows([*self._passes.items()], 0)
        rows += [(name, phases[name]) for name in ("Output", "Check") if name in phases]
        rows += [
            ("Rest", total - sum(phases.values()) - sum(self._passes.values())),
            ("Total", total),
        ]
        lines = [
            _RULE,
            "... Execution time report ...".center(80).rstrip(),
            _RULE,
            f"  Total Execution Time: {total:.4f} seconds\n",
            "  ----Wall Time----  ----Name----",
            *(f"  {seconds:8.4f} ({seconds / total:6.1%})  {name}" for name, seconds in rows),
        ]
        self._add("\n".join(lines) + "\n")

    def _stop_clock(self, each: Pass, op: Operation) -> None:
        path: tuple[str, ...] = ()
        while op.parent:
            path, op = (op.name, *path), op.parent
        self._passes[path, each] += perf_counter() - self._pass_began

    def _dump(
        self, title: str, each: Pass, op: Operation, error: DiagnosticError | None = None
    ) -> None:
        title, options = f"{title} ({each.name})", self.request.printing
        if self.request.print_ir_module_scope:
            name = symbol_name(op)
            title += f" ('{op.name}' operation{f': @{name}' if name else ''})"
            while op.parent:
                op = op.parent
        if op.parent:
            options = replace(options, local_scope=True)
        if error and not self._verifies(op):
            options = replace(options, generic=True)
        text = print_ir(op, options, self._budget) + "\n" * (1 if options.local_scope else 2)
        self._add(f"// -----// IR Dump {title} //----- //\n{text}", error)

    def _verifies(self, op: Operation) -> bool:
        try:
            verify(op, budget=self._budget, symbol_uses=False)
        except InvalidIR:
            return False
        return True

    def _add(self, text: str, error: DiagnosticError | None = None) -> None:
        pending = len(error.diagnostics) if error else 0
        self.dumps.append(Dump(text, len(self.log.diagnostics) + pending))


def verify_roundtrip(root: Operation, limits: Limits) -> None:
    """What is printed, in the custom and in the generic form, must read back as the same."""
    for options in (PrintOptions(), PrintOptions(generic=True, debug_info=True)):
        budget, form = Budget(limits), "generic" if options.generic else "custom"
        text = print_ir(root, options, budget)
        try:
            again = print_ir(parse(text, f"<{form} form>", budget), options, Budget(limits))
        except InvalidIR as error:
            fault = DiagnosticError(f"failed to parse the {form} form back", root.location)
            raise fault.note(error.diagnostic.message, error.diagnostic.location) from None
        if again != text:
            raise DiagnosticError(f"the {form} form reads back as other IR", root.location)


def _rows(
    timed: Sequence[tuple[tuple[tuple[str, ...], Pass], float]], depth: int
) -> Iterator[tuple[str, float]]:
    for anchor, run in groupby(timed, lambda entry: entry[0][0][depth : depth + 1]):
        entries, indent = [*run], "  " * depth
        if anchor:
            yield f"{indent}'{anchor[0]}' Pipeline", sum(seconds for _, seconds in entries)
            yield from _rows(entries, depth + 1)
        else:
            yield from ((indent + _title(each), seconds) for (_, each), seconds in entries)


def _title(each: Pass) -> str:
    """Its class has MLIR's name for it, unless it stands for a pass of another tool."""
    return type(each).__name__ if hasattr(type(each), "name") else each.name


def _names(names: Sequence[str], each: Pass) -> bool:
    return EVERY_PASS in names or each.name in names


def _indented(each: Pass | Nest, indent: str) -> str:
    if not isinstance(each, Nest):
        return f"{indent}{each}"
    inner = ",\n".join(_indented(inside, f"{indent}  ") for inside in each.inner)
    return f"{indent}{each.anchor}(\n{inner}\n{indent})"
