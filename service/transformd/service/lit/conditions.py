"""REQUIRES, UNSUPPORTED and XFAIL: boolean expressions over the features of a test suite."""

from __future__ import annotations

import re
from collections.abc import Collection

from transformd.ir.core import Location, Unsupported
from transformd.ir.core.source import Source
from transformd.service.lit import keywords

_FEATURE = re.compile(r"(?:[-+=._a-zA-Z0-9]+|\{\{.+?\}\})+")
_TOKEN = re.compile(rf"&&|\|\||{_FEATURE.pattern}|\S")


def expected_failure(source: Source, features: Collection[str]) -> Location | None:
    """The XFAIL line that holds, if one does. A test that lit would not run is `Unsupported`."""
    expected = None
    for keyword, text, _, at in keywords.read(source):
        if keyword not in ("REQUIRES", "UNSUPPORTED", "XFAIL"):
            continue
        for condition in filter(None, map(str.strip, text.split(","))):
            try:
                holds = (keyword, condition) == ("XFAIL", "*") or _holds(condition, features)
            except (ValueError, re.error, RecursionError):
                raise Unsupported(f"'{condition}' is not a valid condition", at) from None
            if keyword == "XFAIL":
                expected = at if holds else expected
            elif holds and keyword == "UNSUPPORTED":
                raise Unsupported(f"the test is marked 'UNSUPPORTED: {condition}'", at)
            elif not holds and keyword == "REQUIRES":
                advice = "name each feature that you have with --feature, or in `features`"
                raise Unsupported(f"'REQUIRES: {condition}' does not hold", at, advice)
    return expected


def _holds(condition: str, features: Collection[str]) -> bool:
    tokens = ["", *reversed(_TOKEN.findall(condition))]

    def either(closer: str) -> bool:
        conjunctions = [operand()]
        while (token := tokens.pop()) in ("&&", "||"):
            conjunctions.append((conjunctions.pop() if token == "&&" else True) & operand())
        if token != closer:
            raise ValueError(token)
        return any(conjunctions)

    def operand() -> bool:
        token = tokens.pop()
        if token == "!":
            return not operand()
        if token == "(":
            return either(")")
        if not _FEATURE.fullmatch(token):
            raise ValueError(token)
        parts = re.split(r"\{\{(.+?)\}\}", token)  # lit's regexes are Python's
        pattern = "".join(f"(?:{p})" if n % 2 else re.escape(p) for n, p in enumerate(parts))
        return any(re.fullmatch(pattern, feature) for feature in ("true", *features))

    return either("")
