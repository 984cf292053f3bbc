"""Test files in mlir-opt's style: cases split at `// -----`, and `expected-error {{...}}`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from transformd.ir.core import Diagnostic, DiagnosticError, Location
from transformd.ir.core.source import Source

SPLIT_MARKER = "// -----"

_EXPECTATION = re.compile(
    r"expected-(error|note|remark|warning)(-re)? *(?:@([+-][0-9]{1,9}|above|below|unknown))? *\{\{"
)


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
    place: tuple[str, int] | None
    """A file and a line, or None for `@unknown`."""
    text: str
    matches: Callable[[str], bool]
    location: Location
    is_met: bool = False


def unmet(
    case: Case,
    name: str,
    diagnostics: Sequence[Diagnostic],
    libraries: Mapping[str, str],
    *,
    only_expected: bool = False,
) -> list[Diagnostic]:
    """An error for each diagnostic that the case does not expect, and each one that it misses."""
    emitted = [each for found in diagnostics for each in (found, *found.notes)]
    # As in mlir-opt, what a library expects counts only once a diagnostic points into it.
    files = {place[0] for each in emitted if (place := _place(each))}
    sources = [Source(name, case.text, case.first_line)]
    sources += [Source(path, text) for path, text in libraries.items() if path in files - {name}]
    try:
        expectations = [each for source in sources for each in _read(source)]
        by_place: dict[tuple[str, int] | None, list[_Expectation]] = {}
        for each in expectations:
            by_place.setdefault(each.place, []).append(each)
        faults = [_meet(each, by_place.get(_place(each), [])) for each in emitted]
    except DiagnosticError as error:
        return error.diagnostics
    return [fault for fault in faults if fault and not only_expected] + [
        Diagnostic("error", f'expected {e.severity} "{e.text}" was not produced', e.location)
        for e in expectations
        if not e.is_met
    ]


def _place(diagnostic: Diagnostic) -> tuple[str, int] | None:
    position = diagnostic.location.position
    return (position.file, position.line) if position else None


def _meet(emitted: Diagnostic, here: Sequence[_Expectation]) -> Diagnostic | None:
    """Only the first that fits is ever met, so of two that are alike, the second fails."""
    near = [each for each in here if each.matches(emitted.message)]
    if fitting := next((each for each in near if each.severity == emitted.severity), None):
        fitting.is_met = True
        return None
    if near:
        message = f"'{emitted.severity}' diagnostic emitted when expecting a '{near[-1].severity}'"
        return Diagnostic("error", message, near[-1].location)
    message = f"unexpected {emitted.severity}: {emitted.message}"
    return Diagnostic("error", message, emitted.location, help=emitted.help)


def _read(source: Source) -> list[_Expectation]:
    found: list[_Expectation] = []
    waiting: list[_Expectation] = []  # for the next line that is not an expectation
    last_plain_line, offset = source.first_line, 0
    for number, line in enumerate(source.text.split("\n"), source.first_line):
        trimmed = line.rstrip(" \t\n\r\v\f")
        if match := trimmed.endswith("}}") and _EXPECTATION.search(trimmed):
            (severity, is_regex, where), text = match.groups(), trimmed[match.end() : -2]
            named = {None: number, "above": last_plain_line, "below": number, "unknown": None}
            target = named[where] if where in named else number + int(where)
            place = None if target is None else (source.name, target)
            at = Location(source, offset + match.start())
            matches = _regex(text, at) if is_regex else partial(_holds, text)
            found.append(_Expectation(severity, place, text, matches, at))
            waiting += found[-1:] if where == "below" else []
        else:
            for expectation in waiting:
                expectation.place = source.name, number
            waiting, last_plain_line = [], number
        offset += len(line) + 1
    return found


def _holds(text: str, message: str) -> bool:
    return text in message


def _regex(text: str, at: Location) -> Callable[[str], bool]:
    """In the `-re` form, `{{...}}` holds a regular expression and the rest is literal."""
    from transformd.service.posix_regex import InvalidRegex, Regex, Undecided, as_bytes, escape

    parts = re.split(r"\{\{(.*?)\}\}", text)
    if "{{" in parts[-1]:
        raise DiagnosticError("found start of regex with no end '}}'", at)
    try:
        for part in parts[1::2]:
            Regex(part)
        whole = "".join(f"({part})" if n % 2 else escape(part) for n, part in enumerate(parts))
        pattern = Regex(whole, by_line=False)
    except (InvalidRegex, Undecided) as error:
        raise DiagnosticError(f"invalid regex: {error}", at) from None

    def matches(message: str) -> bool:
        try:
            return bool(pattern.search(as_bytes(message)))
        except Undecided as error:
            raise DiagnosticError(str(error), at) from None

    return matches
