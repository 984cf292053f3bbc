"""What stands after a directive's colon: text, `{{regex}}` and `[[variables]]`."""

from __future__ import annotations

import re
from typing import NamedTuple

from transformd.service.lit.numeric import NAME, Block, Format, Scope, Variables
from transformd.service.posix_regex import InvalidRegex, Regex, Span, as_bytes, escape

_BLOCK_START = re.compile(r"\{\{|\[\[(?!\[)")
_BRACKET = re.compile(r"\\.|[][]")
_STRING_BLOCK = re.compile(rf"({NAME})(?::(.*))?")
_LINE_BLOCK = re.compile(r"@LINE(?:[+-](?:0|[1-9][0-9]*))?")
_MOST_BACKREFERENCES = 9


class _Use(NamedTuple):
    name: str


class Pattern:
    """Each fault in a pattern is a ValueError."""

    def __init__(
        self,
        text: str,
        scope: Scope,
        line: int | None,
        *,
        is_literal: bool = False,
        ignore_case: bool = False,
        edges: tuple[str, str] | None = None,
    ) -> None:
        """`edges` are the regexes that go before and after it, to match whole lines."""
        self._scope = scope
        self._line = line
        self._ignore_case = ignore_case
        self._parts: list[str | _Use | Block] = []
        self._groups = 0
        self._strings: dict[str, int] = {}
        self._numbers: dict[str, tuple[int, Format]] = {}
        if is_literal:
            self._parts.append(escape(text))
        else:
            self._read(text)
        if edges:
            self._parts = [edges[0], *self._parts, edges[1]]
        is_plain = not (ignore_case or edges) and self._parts == [escape(text)]
        self._plain = as_bytes(text) if is_plain else None

    @property
    def has_variable(self) -> bool:
        return bool(self._strings) or not all(isinstance(part, str) for part in self._parts)

    def find(self, text: bytes, start: int, end: int, variables: Variables) -> Span | None:
        """A match also sets the variables that the pattern defines."""
        if self._plain is not None:
            at = text.find(self._plain, start, end)
            return None if at < 0 else (at, at + len(self._plain))
        pattern = "".join(self._spelled(part, variables) for part in self._parts)
        groups = [*self._strings.values(), *(group for group, _ in self._numbers.values())]
        # `^` and `$` also match at the ends of the range.
        subject = memoryview(text)[start:end]
        spans = _regex(pattern, self._ignore_case).search(subject, groups)
        if not spans:
            return None
        taken = (str(subject[a:b], "utf-8", "surrogateescape") for a, b in spans[1:])
        variables.update(zip(self._strings, taken, strict=False))
        for (name, (_, form)), digits in zip(self._numbers.items(), taken, strict=True):
            variables[name] = form.read(digits)
        return start + spans[0][0], start + spans[0][1]

    @staticmethod
    def _spelled(part: str | _Use | Block, variables: Variables) -> str:
        if isinstance(part, Block):
            return part.format.spell(part.value(variables))
        if not isinstance(part, _Use):
            return part
        if not isinstance(value := variables.get(part.name), str):
            raise ValueError(f"undefined variable: {part.name}")
        return escape(value)

    def _read(self, text: str) -> None:
        at = 0
        while opening := _BLOCK_START.search(text, at):
            self._parts.append(escape(text[at : opening.start()]))
            if opening[0] == "[[":
                end = _end_of_block(text, opening.end())
                self._add_block(text[opening.end() : end])
            elif (end := text.find("}}", opening.end())) < 0:
                raise ValueError("found start of regex string with no end '}}'")
            else:
                inside = text[opening.end() : end]
                self._add_regex(inside, is_group="|" in inside)
            at = end + 2
        self._parts.append(escape(text[at:]))

    def _add_regex(self, pattern: str, *, is_group: bool) -> None:
        self._groups += is_group + (_regex(pattern).groups if pattern or not is_group else 0)
        self._parts.append(f"({pattern})" if is_group else pattern)

    def _add_block(self, text: str) -> None:
        if text.startswith("#") or _LINE_BLOCK.fullmatch(text):
            self._add_number(Block(text.removeprefix("#"), self._scope, self._line))
            return
        parts = _STRING_BLOCK.fullmatch(text)
        if not parts:
            raise ValueError(
                f"invalid variable name in '[[{text}]]'; "
                "for two plain brackets, write {{\\[\\[}} or use {LITERAL}"
            )
        name, pattern = parts.groups()
        if pattern is not None:
            self._scope.declare_string(name)
            self._strings[name] = self._groups + 1
            self._add_regex(pattern, is_group=True)
        elif name not in self._strings:
            self._parts.append(_Use(name))
        elif self._strings[name] > _MOST_BACKREFERENCES:
            raise ValueError(f"can't back-reference more than {_MOST_BACKREFERENCES} variables")
        else:
            self._parts.append(f"\\{self._strings[name]}")

    def _add_number(self, block: Block) -> None:
        if block.defines:
            self._numbers[block.defines] = self._groups + 1, block.format
        if not block.has_expression:
            self._add_regex(block.format.wildcard(), is_group=bool(block.defines))
        elif block.defines:
            self._groups += 1
            self._parts += ["(", block, ")"]
        else:
            self._parts.append(block)


def _regex(pattern: str, ignore_case: bool = False) -> Regex:
    try:
        return Regex(pattern, ignore_case=ignore_case)
    except InvalidRegex as error:
        raise ValueError(f"invalid regex: {error}") from None


def _end_of_block(text: str, start: int) -> int:
    depth = 0
    for found in _BRACKET.finditer(text, start):
        if not depth and text.startswith("]]", found.start()):
            return found.start()
        depth += {"[": 1, "]": -1}.get(found[0], 0)
        if depth < 0:
            raise ValueError(
                'missing closing "]" for regex variable; '
                "for two plain brackets, write {{\\[\\[}} or use {LITERAL}"
            )
    raise ValueError("invalid substitution block, no ]] found")
