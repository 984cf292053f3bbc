"""Decides where in an output each directive may match.

The `filecheck` package has a matcher too, but it prints, stops at the first fault, and differs from
FileCheck on where CHECK-NOT ends and on which match of a line CHECK-NEXT takes.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from transformd.ir.core import UNKNOWN, DiagnosticError, Location
from transformd.service.lit.check_flags import CheckFlags
from transformd.service.lit.directives import Directive, canonical

Span = tuple[int, int]

_LINES_APART = {"SAME": 0, "NEXT": 1, "EMPTY": 1}
_ANCHOR = re.compile(r"(?<![\\[])\^|\\A")
_LONGEST_QUOTE = 200


class Matcher:
    def __init__(self, output: str, flags: CheckFlags, implicit: Sequence[Directive]) -> None:
        self.text = canonical(output, flags)
        self.variables = dict(flags.variables)
        self.has_scopes = flags.switches["enable-var-scope"]
        self.implicit = implicit
        self.at = 0
        self.forbidden: list[Directive] = []
        """They may not match between `at` and the next match."""

    def faults(
        self, directives: Sequence[Directive], case_of: Callable[[Location], int]
    ) -> Iterator[DiagnosticError]:
        """After a fault, it goes on from the next label or the next case."""
        is_lost = False
        for number, (block, label) in enumerate(_blocks(directives)):
            if number and self.has_scopes:
                self.variables = {k: v for k, v in self.variables.items() if k.startswith("$")}
            try:
                end = self._require(label, self.at, len(self.text))[1] if label else len(self.text)
            except DiagnosticError as fault:
                yield fault
                is_lost = True
                continue
            if not is_lost:
                yield from self._block([*block, *filter(None, [label])], end, case_of)
            self.at, is_lost = end, False

    def _block(
        self, block: Sequence[Directive], end: int, case_of: Callable[[Location], int]
    ) -> Iterator[DiagnosticError]:
        self.forbidden = [*self.implicit]
        is_sound = True
        for _, of_case in groupby(block, lambda each: case_of(each.location)):
            try:
                for is_unordered, run in groupby(of_case, lambda each: each.kind == "DAG"):
                    (self._unordered if is_unordered else self._ordered)([*run], end)
            except DiagnosticError as fault:
                yield fault
                if block[-1].kind == "LABEL":  # the label has been found: it is not at fault
                    return
                self.forbidden, is_sound = [], False
        if is_sound and not (block and block[-1].kind == "LABEL"):
            try:
                self._advance(end, end)
            except DiagnosticError as fault:
                yield fault

    def _ordered(self, directives: Sequence[Directive], end: int) -> None:
        for directive in directives:
            if directive.kind == "NOT":
                self.forbidden.append(directive)
                continue
            start, stop = self._require(directive, self.at, end)
            for _ in range(directive.count - 1):
                stop = self._require(directive, stop, end)[1]
            wanted = _LINES_APART.get(directive.kind)
            if wanted is not None and self.text.count("\n", self.at, start) != wanted:
                where = "the line after" if wanted else "the same line as"
                fault = directive.error(f"is not on {where} the previous match")
                raise self._quoting(fault, "it matches", start)
            self._advance(start, stop)
            self.forbidden = [*self.implicit]

    def _unordered(self, directives: Sequence[Directive], end: int) -> None:
        taken: list[Span] = []
        for directive in directives:
            span = self._require(directive, self.at, end)
            for other in sorted(taken):
                if other[0] < span[1] and span[0] < other[1]:
                    span = self._require(directive, other[1], end)
            taken.append(span)
        self._advance(min(taken)[0], max(stop for _, stop in taken))
        self.forbidden = []

    def _advance(self, start: int, stop: int) -> None:
        for directive in self.forbidden:
            if span := self._find(directive, self.at, start):
                fault = directive.error("excluded string found in input")
                raise self._quoting(fault, "it is", span[0])
        self.at = stop

    def _require(self, directive: Directive, start: int, end: int) -> Span:
        if span := self._find(directive, start, end):
            return span
        fault = directive.error("expected string not found in input")
        is_at_line_end = self.text.startswith("\n", start) and directive.kind != "SAME"
        raise self._quoting(fault, "the search began", start + is_at_line_end)

    def _find(self, directive: Directive, start: int, end: int) -> Span | None:
        pattern, defined = directive.pattern(self.variables)
        # In FileCheck `^` also matches where the search begins, which takes a copy here.
        if directive.kind == "EMPTY" or _ANCHOR.search(pattern.pattern):
            found, offset = pattern.search(self.text[start:end]), start
        else:
            found, offset = pattern.search(self.text, start, end), 0
        if not found:
            return None
        for number, (name, form) in enumerate(defined):
            text = found[f"v{number}"]
            try:
                self.variables[name] = form.read(text) if form else text
            except ValueError:
                raise directive.error(f"the number for {name} has too many digits") from None
        return offset + found.start(), offset + found.end()

    def _quoting(self, fault: DiagnosticError, what: str, offset: int) -> DiagnosticError:
        start, number = self.text.rfind("\n", 0, offset) + 1, self.text.count("\n", 0, offset) + 1
        line = self.text[start : start + _LONGEST_QUOTE].partition("\n")[0].strip()
        return fault.note(f"{what} on line {number} of the output: {line}", UNKNOWN)


def _blocks(directives: Sequence[Directive]) -> Iterator[tuple[list[Directive], Directive | None]]:
    """The directives before each label, with that label; then those after the last."""
    block: list[Directive] = []
    for directive in directives:
        if directive.kind == "LABEL":
            yield block, directive
            block = []
        else:
            block.append(directive)
    yield block, None
