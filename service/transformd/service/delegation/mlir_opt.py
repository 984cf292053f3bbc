"""The operator's mlir-opt, or a project's own tool of its kind, behind the screening."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

from transformd.interpreter.crossing.tool import MLIR_VERSION, Call, Generic, Outcome, Release
from transformd.interpreter.passes.pipeline import Stage
from transformd.ir.core import Budget, Diagnostic, InvalidIR, Limits, Location, Unsupported
from transformd.ir.core.source import Source
from transformd.ir.define import registry
from transformd.ir.text import PrintOptions
from transformd.ir.text.characters import admit
from transformd.ir.text.other_tools import advice_on_dialect, foreign_dialect_of, is_bytecode
from transformd.ir.text.scanner import ScannedSource
from transformd.service.delegation import generic_form, process
from transformd.service.delegation.screening import Allowed

# With no verifier and no pass, mlir-opt only converts: nothing in the text is acted on.
_TO_GENERIC = (
    "--mlir-very-unsafe-disable-verifier-on-parsing",
    "--mlir-print-op-generic",
    "--mlir-print-debuginfo",
    "--verify-each=false",
)
_OLDEST = 20  # the first with the flag above
# The tool verifies what it reads, and after each pass. Its printer would do so once more.
_VERIFIED = "--mlir-print-assume-verified"
_NO_DIALECT = re.compile(r"Dialect `(\w+)' not found|dialect '(\w+)' (?:is unknown|does not impl)")
_NO_PROPERTY = re.compile(r"invalid properties (\{.*\}) for op ([\w.]+):")
_NO_OP = re.compile(r"unregistered operation '([^']+)' found|custom op '([^']+)' is unknown")


@dataclass(frozen=True)
class MlirOpt:
    program: str
    allow_list: str | None = None

    @property
    def allowed(self) -> Allowed:
        return _allowed(self.allow_list)

    @property
    def release(self) -> Release:
        return _release(self.program)

    @property
    def dialects(self) -> Collection[str]:
        return _dialects(process.ask(self.program, "--show-dialects"))

    def allows_pass(self, name: str) -> bool:
        return name in self.allowed.passes

    def allows_script(self, generic: str) -> bool:
        try:
            self.allowed.screen(generic)
        except Unsupported:
            return False
        return True

    def screen_pass(self, stage: Stage) -> None:
        self.allowed.flags([stage])

    def to_generic(self, text: str, name: str, first_line: int, limits: Limits) -> str:
        return generic_form.with_own_locations(self.guarded_generic(text, name, first_line, limits))

    def guarded_generic(self, text: str, name: str, first_line: int, limits: Limits) -> str:
        """The generic form, with no location that names a file which could be opened."""
        text, start = text.removeprefix("\ufeff"), Location(Source(name, "", first_line))
        if is_bytecode(text):
            Budget(limits).charge_input(len(text.encode(errors="surrogateescape")), start)
        else:
            admit(ScannedSource(name, text, first_line), Budget(limits))
            text = "\n" * (first_line - 1) + text
        outcome = self.call(text, name, _TO_GENERIC, limits, at=start)
        if outcome.ir is None:
            raise self._unreadable(text, outcome.diagnostics)
        return generic_form.guarded(outcome.ir, name)

    def _unreadable(self, text: str, said: list[Diagnostic]) -> Exception:
        first = next(each for each in said if each.severity == "error")
        lacking = _NO_DIALECT.search(first.message)
        dialect = lacking and (lacking[1] or lacking[2])
        if is_bytecode(text) and (named := foreign_dialect_of(text)) not in (None, *self.dialects):
            dialect = named
        if dialect and dialect not in self.dialects:
            message = f"{self._title} does not have the dialect '{dialect}'"
            return Unsupported(message, first.location, advice_on_dialect(dialect, text))
        unknown = _NO_OP.search(first.message)
        first.help = self.release.caveat or (unknown and _advice_on_op(unknown[1] or unknown[2]))
        error = InvalidIR(first.message, first.location)
        error.diagnostic, error.diagnostics = first, said
        return error

    def run(self, call: Call) -> Outcome:
        libraries = [self._vetted(call.library, call)] if call.library else []
        payload = self._vetted(call.payload, call)
        for text in (payload, *libraries) if call.stages else ():  # with no pass, nothing is run
            self.allowed.screen(text)
        flags = self.allowed.flags(call.stages) + output_flags(call.printing)
        flags.append(_VERIFIED)
        outcome = self.call(
            payload, call.name, flags, call.limits, libraries, call.at, is_ours=True
        )
        for each in outcome.diagnostics if outcome.ir is None else ():
            if unknown := _NO_OP.search(each.message):
                message = f"{self._title} does not have the op '{unknown[1] or unknown[2]}'"
                raise Unsupported(message, each.location, self.release.caveat)
            if (given := _NO_PROPERTY.match(each.message)) and self.release.caveat:
                message = f"{self._title} does not have {given[1]} on the op '{given[2]}'"
                raise Unsupported(message, each.location, self.release.caveat)
        return outcome._replace(hints=hints_on(outcome.ir or "", call.at))

    def _vetted(self, generic: Generic, call: Call) -> str:
        """The screening reads lines and strings, so only the tool may say where a string ends."""
        if generic.has_raw_strings:
            outcome = self.call(
                generic.text, call.name, _TO_GENERIC, call.limits, (), call.at, True
            )
            if outcome.ir is None:
                raise self._unreadable(generic.text, outcome.diagnostics)
            return generic_form.guarded(outcome.ir)
        return generic_form.guarded(generic.text)

    def call(
        self,
        text: str,
        name: str,
        flags: Sequence[str],
        limits: Limits,
        libraries: Sequence[str] = (),
        at: Location | None = None,
        is_ours: bool = False,
    ) -> Outcome:
        """It does no screening. A text that `is_ours` has lines that no user has seen."""
        at = at or Location(Source(name, ""))
        if (self.release.major or _OLDEST) < _OLDEST:
            message = f"{self._title} is too old: the screening needs MLIR {_OLDEST} or later"
            raise Unsupported(message, at, f"`--mlir-opt` should name an mlir-opt {MLIR_VERSION}")
        try:
            return process.run(self.program, text, name, flags, limits, libraries, at, is_ours)
        except process.UnknownFlag as flag:
            message = f"{self._title} does not have {flag}"
            raise Unsupported(message, at, self.release.caveat) from None

    @property
    def _title(self) -> str:
        return f"{self.release.name} (MLIR {self.release.version})"


@cache
def _allowed(path: str | None) -> Allowed:
    return Allowed.upstream().with_file(path)


def _release(program: str) -> Release:
    name = os.path.basename(program)
    found = re.search(r"LLVM version (\d+\.\d+\S*)", process.ask(program, "--version"))
    return Release(name, found[1] if found else "unknown")


@cache
def _dialects(listing: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", listing.partition(":")[2]))


def _advice_on_op(name: str) -> str | None:
    """The builtin parser's advice on spellings holds for the tool too."""
    dialect = registry.all_dialects.get(name.partition(".")[0])
    return dialect.advice(name) if dialect else None


def hints_on(ir: str, at: Location) -> list[Diagnostic]:
    if prefix := generic_form.copied_guard(ir):
        message = f"a pass copied a location's file name into the IR, with '{prefix}' before it"
        advice = "a name is kept as it is unless it starts with '/' or '.'"
        return [Diagnostic("warning", message, at, help=advice, code="copied-file-name")]
    return []


def output_flags(options: PrintOptions) -> list[str]:
    if options.bytecode:
        return ["--emit-bytecode"]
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
