"""Decides where in an output each directive may match."""

from __future__ import annotations

import re
from bisect import bisect_right, insort
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from transformd.ir.core import UNKNOWN, DiagnosticError, Location, Unsupported
from transformd.service.lit.check_flags import CheckFlags
from transformd.service.lit.directives import Directive, canonical
from transformd.service.posix_regex import Span, as_bytes

_LINES_APART = {"SAME": 0, "NEXT": 1, "EMPTY": 1}
_LINE_END = re.compile(rb"\r\n|\n\r|\r|\n")
_LONGEST_QUOTE = 200


class Matcher:
    def __init__(self, output: str, flags: CheckFlags, implicit: Sequence[Directive]) -> None:
        self.text = as_bytes(canonical(output, flags))
        self.variables = dict(flags.variables)
        self.has_scopes = flags.switches["enable-var-scope"]
        self.implicit = implicit
        self.at = 0
        self.forbidden: list[Directive] = []
        """They may not match between `at` and the next match."""

    def faults(
        self, directives: Sequence[Directive], case_of: Callable[[Location], int | None]
    ) -> Iterator[DiagnosticError]:
        """After a fault, it goes on from the next label or the next case."""
        block: list[Directive] = []
        for directive in directives:
            block.append(directive)
            if directive.kind != "LABEL":
                continue
            try:
                end = self._require(directive, self.at, len(self.text))[1]
            except Unsupported:
                raise
            except DiagnosticError as fault:
                yield fault
                continue
            yield from self._block(block, end, case_of, is_last=False)
            block, self.at = [], end
            if self.has_scopes:
                self.variables = {k: v for k, v in self.variables.items() if k.startswith("$")}
        yield from self._block(block, len(self.text), case_of, is_last=True)

    def _block(
        self,
        block: Sequence[Directive],
        end: int,
        case_of: Callable[[Location], int | None],
        *,
        is_last: bool,
    ) -> Iterator[DiagnosticError]:
        self.forbidden = [*self.implicit]
        lost: set[int | None] = set()
        for step in _steps(block):
            live = [each for each in step if case_of(each.location) not in lost]
            # A label that has been found is not at fault for what went wrong before it.
            if live and not (lost and not is_last and live[0] is block[-1]):
                for fault in self._attempt(live, end):
                    lost.add(case_of(fault.diagnostic.location))
                    yield fault
        if is_last:
            yield from self._attempt([], end)

    def _attempt(self, step: Sequence[Directive], end: int) -> Iterator[DiagnosticError]:
        """The empty step matches the end of the output."""
        try:
            if not step:
                self._advance(end, end)
            elif step[0].kind == "DAG":
                self._unordered(step, end)
            elif step[0].kind == "NOT":
                self.forbidden += step
            else:
                self._ordered(step[0], end)
        except Unsupported:
            raise
        except DiagnosticError as fault:
            self.forbidden = []
            yield fault

    def _ordered(self, directive: Directive, end: int) -> None:
        start, stop = self._require(directive, self.at, end)
        for _ in range(directive.times - 1):
            before, stop = stop, self._require(directive, stop, end)[1]
            if stop == before and not directive.pattern.has_variable:
                break  # an empty match repeats for ever
        wanted = _LINES_APART.get(directive.kind)
        if wanted is not None and len(_LINE_END.findall(self.text, self.at, start)) != wanted:
            where = "the line after" if wanted else "the same line as"
            fault = directive.error(f"is not on {where} the previous match")
            raise self._quoting(fault, "it matches", start)
        self._advance(start, stop)
        self.forbidden = [*self.implicit]

    def _unordered(self, directives: Sequence[Directive], end: int) -> None:
        taken: list[Span] = []
        for directive in directives:
            span = self._require(directive, self.at, end)
            while True:
                following = bisect_right(taken, span[0], key=lambda other: other[1])
                if following == len(taken) or span[1] <= taken[following][0]:
                    break
                span = self._require(directive, taken[following][1], end)
            insort(taken, span)
        self._advance(taken[0][0], taken[-1][1])
        self.forbidden = []

    def _advance(self, start: int, stop: int) -> None:
        for directive in self.forbidden:
            if span := directive.find(self.text, self.at, start, self.variables):
                fault = directive.error("excluded string found in input")
                raise self._quoting(fault, "it is", span[0])
        self.at = stop

    def _require(self, directive: Directive, start: int, end: int) -> Span:
        if span := directive.find(self.text, start, end, self.variables):
            return span
        fault = directive.error("expected string not found in input")
        is_at_line_end = self.text.startswith(b"\n", start) and directive.kind != "SAME"
        raise self._quoting(fault, "the search began", start + is_at_line_end)

    def _quoting(self, fault: DiagnosticError, what: str, offset: int) -> DiagnosticError:
        start, number = self.text.rfind(b"\n", 0, offset) + 1, self.text.count(b"\n", 0, offset) + 1
        line = self.text[start : start + _LONGEST_QUOTE].partition(b"\n")[0].strip()
        quote = line.decode(errors="replace")
        return fault.note(f"{what} on line {number} of the output: {quote}", UNKNOWN)


def _steps(block: Sequence[Directive]) -> Iterator[list[Directive]]:
    """Each directive alone, but a run of CHECK-DAG together."""
    for is_unordered, run in groupby(block, lambda each: each.kind == "DAG"):
        step = [*run]
        yield from [step] if is_unordered else ([each] for each in step)
