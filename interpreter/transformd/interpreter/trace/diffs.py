"""Unified diffs of printed IR."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import unified_diff
from itertools import compress, count
from operator import ne

_MOST_LINES_COMPARED = 1_000  # difflib is quadratic


def diff(before: list[str], after: list[str]) -> str:
    if max(len(before), len(after)) <= _MOST_LINES_COMPARED:
        return "".join(unified_diff(before, after, "before", "after"))
    old, new = differing_parts(before, after)
    hunks = _hunks_by_position(before[old], after[new], old.start)
    return "--- before\n+++ after\n" + "".join(hunks)


def differing_parts(before: list[str], after: list[str]) -> tuple[slice, slice]:
    """Each list, less the lines that both start and end with."""
    most = min(len(before), len(after))
    head = _first_difference(before, after, most)
    tail = min(most - head, _first_difference(reversed(before), reversed(after), most))
    return slice(head, len(before) - tail), slice(head, len(after) - tail)


def _first_difference(one: Iterable[str], other: Iterable[str], otherwise: int) -> int:
    return next(compress(count(), map(ne, one, other)), otherwise)


def _hunks_by_position(before: list[str], after: list[str], skipped: int) -> list[str]:
    """A diff in linear time. Names are stable, so a line that stays is nearly always unique."""
    places: dict[str, list[int]] = {}
    for number, line in reversed(list(enumerate(after))):
        places.setdefault(line, []).append(number)
    hunks: list[str] = []
    old = new = 0  # where the lines not yet accounted for start
    for number, line in [*enumerate(before), (len(before), "")]:
        found = places.get(line, [])
        while found and found[-1] < new:
            found.pop()
        match = found[-1] if found else None
        if line and (match is None or (match > new and len(found) > 1)):
            continue
        end = len(after) if match is None else match
        if (number, end) != (old, new):
            hunks.append(f"@@ -{_span(skipped, old, number)} +{_span(skipped, new, end)} @@\n")
            hunks += [f"-{each}" for each in before[old:number]]
            hunks += [f"+{each}" for each in after[new:end]]
        old, new = number + 1, end + 1
    return hunks


def _span(skipped: int, start: int, end: int) -> str:
    return f"{skipped + start + (end > start)},{end - start}"
