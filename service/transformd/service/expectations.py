"""Test files in mlir-opt's style: cases split at `// -----`, and `expected-error {{...}}`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from transformd.ir.core import Diagnostic, Location
from transformd.ir.core.source import Source

SPLIT_MARKER = "// -----"

_EXPECTATION = re.compile(
    r"expected-(error|note|remark|warning)(-re)? *(?:@([+-][0-9]{1,9}|above|below|unknown))? *\{\{"
)
_POSIX_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "digit": "0-9",
    "lower": "a-z",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}


class Case(NamedTuple):
    text: str
    first_line: int


def split_cases(text: str, marker: str = SPLIT_MARKER) -> Iterator[Case]:
    line = 1
    for part in text.split(marker):
        yield Case(part, line)
        line += part.count("\n")


def near_misses(text: str, name: str, marker: str) -> list[Diagnostic]:
    """A warning for each marker that lacks only its last one or two characters."""
    source, stem, end = Source(name, text), re.escape(marker[:-2]), re.escape(marker[-2:])
    return [
        Diagnostic("warning", "near miss with file split marker", Location(source, found.end()))
        for found in (re.finditer(f"{stem}(?!{end})", text) if stem else ())
    ]


@dataclass
class _Expectation:
    severity: str
    line: int | None
    text: str
    pattern: re.Pattern[str]
    location: Location
    is_met: bool = False


def unmet(
    case: Case, name: str, diagnostics: Sequence[Diagnostic], *, only_expected: bool = False
) -> list[Diagnostic]:
    """An error for each diagnostic that the case does not expect, and each one that it misses."""
    source = Source(name, case.text, case.first_line)
    try:
        expectations = _read(source)
    except re.error as error:
        return [Diagnostic("error", f"invalid regex: {error}", Location(source))]
    by_line: dict[int | None, list[_Expectation]] = {}
    for expectation in expectations:
        by_line.setdefault(expectation.line, []).append(expectation)
    faults = []
    for each in [each for found in diagnostics for each in (found, *found.notes)]:
        position = each.location.position
        line = position.line if position and position.file == name and position.line else None
        near = [e for e in by_line.get(line, ()) if e.pattern.search(each.message)]
        fitting = [e for e in near if e.severity == each.severity]
        if fitting:
            next((e for e in fitting if not e.is_met), fitting[0]).is_met = True
        elif near:
            message = f"'{each.severity}' diagnostic emitted when expecting a '{near[0].severity}'"
            faults.append(Diagnostic("error", message, near[0].location))
        elif not only_expected:
            message = f"unexpected {each.severity}: {each.message}"
            faults.append(Diagnostic("error", message, each.location, help=each.help))
    return faults + [
        Diagnostic("error", f'expected {e.severity} "{e.text}" was not produced', e.location)
        for e in expectations
        if not e.is_met
    ]


def _read(source: Source) -> list[_Expectation]:
    found: list[_Expectation] = []
    waiting: list[_Expectation] = []  # for the next line that is not an expectation
    last_plain_line, offset = 0, 0
    for number, line in enumerate(source.text.split("\n"), source.first_line):
        trimmed = line.rstrip()
        if match := trimmed.endswith("}}") and _EXPECTATION.search(trimmed):
            (severity, is_regex, place), text = match.groups(), trimmed[match.end() : -2]
            named = {None: number, "above": last_plain_line, "below": number, "unknown": None}
            target = named[place] if place in named else number + int(place)
            location = Location(source, offset + match.start())
            found.append(_Expectation(severity, target, text, _pattern(text, is_regex), location))
            waiting += found[-1:] if place == "below" else []
        else:
            for expectation in waiting:
                expectation.line = number
            waiting, last_plain_line = [], number
        offset += len(line) + 1
    return found


def _pattern(text: str, is_regex: str | None) -> re.Pattern[str]:
    """In the `-re` form, `{{...}}` holds a regular expression and the rest is literal."""
    parts = re.split(r"\{\{(.*?)\}\}", text) if is_regex else [text]
    return re.compile("".join((_group if n % 2 else re.escape)(p) for n, p in enumerate(parts)))


def _group(posix: str) -> str:
    for name, members in _POSIX_CLASSES.items():
        posix = posix.replace(f"[:{name}:]", members)
    return f"({posix})"
