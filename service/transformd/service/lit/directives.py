"""Finds the CHECK lines of a file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import NamedTuple

from transformd.ir.core import DiagnosticError, Location, Unsupported
from transformd.ir.core.source import Source
from transformd.service.lit.check_flags import CheckFlags
from transformd.service.lit.numeric import Scope, Variables
from transformd.service.lit.patterns import Pattern
from transformd.service.posix_regex import Span, Undecided

_BLANKS = re.compile(r"[ \t]+")
_DIRECTIVE = (
    r"(?:(?P<joint>[-_])(?P<kind>NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-(?P<count>[0-9]+)))?"
    r"(?P<literal>\{\s*LITERAL\s*(?:,\s*LITERAL\s*)*\})?:(?P<text>[^\r\n]*)"
)
_MISSPELT = (
    r"[-_](?:COUNT-(?!0*[1-9][0-9]{0,8}[:{])|"
    r"(?:DAG|NEXT|SAME|EMPTY)-NOT:|NOT-(?:DAG|NEXT|SAME|EMPTY):)"
)
"""FileCheck refuses these, where it takes any other suffix for plain text."""


class Directive(NamedTuple):
    name: str
    kind: str
    """Such as NEXT. That of a plain check is empty."""
    times: int
    pattern: Pattern
    location: Location

    def error(self, message: str) -> DiagnosticError:
        return DiagnosticError(f"{self.name}: {message}", self.location)

    def find(self, text: bytes, start: int, end: int, variables: Variables) -> Span | None:
        with _blaming(self.name, self.location):
            span = self.pattern.find(text, start, end, variables)
        # The pattern of an empty line starts with the end of the line before it.
        return (span[1], span[1]) if span and self.kind == "EMPTY" else span


class Checks(NamedTuple):
    written: list[Directive]
    implicit: list[Directive]
    """Those of `--implicit-check-not`."""


def canonical(text: str, flags: CheckFlags) -> str:
    text = text.replace("\r\n", "\n")
    return text if flags.switches["strict-whitespace"] else _BLANKS.sub(" ", text)


def read(source: Source, flags: CheckFlags, command: Location) -> Checks:
    scope, prefixes = deepcopy(flags.scope), flags.prefixes or ["CHECK"]
    implicit = []
    for text in flags.never:
        with _blaming(name := "IMPLICIT-CHECK-NOT", command):
            pattern = _pattern(text.rstrip(" \t"), "NOT", False, None, scope, flags)
        implicit.append(Directive(name, "NOT", 1, pattern, command))
    known = "|".join(sorted([*prefixes, *flags.comment_prefixes], key=len, reverse=True))
    comments = "|".join(flags.comment_prefixes)
    # Only the longest prefix that fits is tried, and a comment hides the rest of its line.
    is_check = "".join(rf"(?<!(?<![\w-]){comment})" for comment in flags.comment_prefixes)
    scanner = (
        rf"(?<![\w-])(?:(?:{comments}):[^\r\n]*|(?P<prefix>(?>{known})){is_check}"
        rf"(?:(?P<misspelt>{_MISSPELT})|{_DIRECTIVE}))"
    )
    lines = [each for each in re.finditer(scanner, source.text, re.ASCII) if each["prefix"]]
    written = [_directive(line, source, scope, flags) for line in lines]
    used = {line["prefix"] for line in lines}
    unused = [prefix for prefix in prefixes if prefix not in used]
    is_implicit_only = flags.never and not flags.prefixes
    if unused and not (is_implicit_only or (used and flags.switches["allow-unused-prefixes"])):
        raise DiagnosticError(f"no check strings found with prefix '{unused[0]}:'", command)
    first = next((each for each in written if each.kind not in ("DAG", "NOT")), None)
    if first and first.kind in ("NEXT", "SAME", "EMPTY"):
        raise first.error("there is no check before it")
    return Checks(written, implicit)


def _directive(line: re.Match[str], source: Source, scope: Scope, flags: CheckFlags) -> Directive:
    name, at = line[0].partition(":")[0], Location(source, line.start())
    if line["misspelt"] or line["joint"] == "_":
        raise DiagnosticError(f"'{name}' is a misspelt directive", at)
    if line.start("text") == len(source.text):
        raise DiagnosticError(f"{name}: FileCheck needs a line ending after it", at)
    kind, text = "" if line["count"] else line["kind"] or "", canonical(line["text"], flags)
    if not (flags.switches["strict-whitespace"] and flags.switches["match-full-lines"]):
        text = text.strip(" \t")
    number = source.position(line.start("text")).line
    with _blaming(name, at):
        pattern = _pattern(text, kind, bool(line["literal"]), number, scope, flags)
        if kind == "LABEL" and pattern.has_variable:
            raise ValueError("a label may not define or use a variable")
    return Directive(name, kind, int(line["count"] or 1), pattern, at)


def _pattern(
    text: str, kind: str, is_literal: bool, line: int | None, scope: Scope, flags: CheckFlags
) -> Pattern:
    if bool(text) == (kind == "EMPTY"):
        raise ValueError("it takes no pattern" if text else "found empty check string")
    edges, switches = None, flags.switches
    if kind == "EMPTY":
        edges = "\n", "$"
    elif switches["match-full-lines"] and kind != "NOT" and not is_literal:
        edges = ("^", "$") if switches["strict-whitespace"] else ("^ *", " *$")
    return Pattern(
        text, scope, line, is_literal=is_literal, ignore_case=switches["ignore-case"], edges=edges
    )


@contextmanager
def _blaming(name: str, at: Location) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise DiagnosticError(f"{name}: {error}", at) from None
    except Undecided as error:
        raise Unsupported(f"{name}: {error}", at) from None
