"""FileCheck's numeric blocks, `[[#%FORMAT,NAME: == EXPRESSION]]`, where every part is optional.

Each fault here is a ValueError.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

NAME = r"\$?[A-Za-z_][A-Za-z_0-9]*"

_PARTS = re.compile(
    r"[ \t]*(?:%(#?)(?:\.([0-9]{1,3}))?([udxX]?)[ \t]*,)?"
    rf"[ \t]*(?:({NAME})[ \t]*:)?[ \t]*(==)?(.*)"
)
_OPERAND = re.compile(
    rf"[ \t]*(?:(?P<call>{NAME})?[ \t]*(?P<opening>\()|(?P<name>@LINE|{NAME})|(?P<literal>-?\w+))"
)
_LITERAL = re.compile(r"-?(?:0[xX][0-9a-fA-F]+|0[bB][01]+|0o[0-7]+|(0[0-7]*)|[1-9][0-9]*)")
_PUNCTUATION = re.compile(r"[ \t]*(.?)")
_DIGITS = {"u": "0-9", "d": "0-9", "x": "0-9a-f", "X": "0-9A-F"}
_DEEPEST = 100
_MOST_BITS = 4096
_FUNCTIONS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "max": max,
    "min": min,
}

Variables = dict[str, str | int]


class Format(NamedTuple):
    letter: str = "u"
    least_digits: int = 0
    prefix: str = ""

    def wildcard(self) -> str:
        sign, digit = "-?" * (self.letter == "d"), f"[{_DIGITS[self.letter]}]"
        if not self.least_digits:
            return f"{sign}{self.prefix}{digit}+"
        return f"{sign}{self.prefix}([1{digit[2:]}{digit}*)?{digit}{{{self.least_digits}}}"

    def spell(self, value: int) -> str:
        if value < 0 and self.letter != "d":
            raise ValueError(f"{value} is negative, so it needs the format %d")
        digits = format(abs(value), self.letter.replace("u", "d")).zfill(self.least_digits)
        return "-" * (value < 0) + self.prefix + digits

    def read(self, text: str) -> int:
        return int(text, 16 if self.letter in "xX" else 10)


class Scope:
    """What is known of each variable while the directives are read. No name changes its kind."""

    def __init__(self) -> None:
        self.strings: set[str] = set()
        self.formats: dict[str, Format] = {}
        self.first_lines: dict[str, int | None] = {}

    def declare_string(self, name: str) -> None:
        if name in self.formats:
            raise ValueError(f"numeric variable with name '{name}' already exists")
        self.strings.add(name)

    def declare_number(self, name: str, form: Format, line: int | None) -> None:
        if name in self.strings:
            raise ValueError(f"string variable with name '{name}' already exists")
        if self.formats.setdefault(name, form) != form:
            raise ValueError(f"the format of {name} differs from that of its first definition")
        self.first_lines.setdefault(name, line)

    def format_of(self, name: str, line: int | None) -> Format:
        if self.first_lines.setdefault(name, None) == line and line is not None:
            raise ValueError(f"the number {name} is used on the line that defines it")
        return self.formats.setdefault(name, Format())


class Block:
    """`text` is what stands between `[[#` and `]]`, and `line` is the value of `@LINE`."""

    def __init__(self, text: str, scope: Scope, line: int | None = None) -> None:
        self._invalid = f"invalid numeric block '[[#{text}]]'"
        parts = _PARTS.fullmatch(text)
        if not parts:
            raise ValueError(self._invalid)
        has_prefix, least, letter, self.defines, constraint, expression = parts.groups()
        self._text, self._at = expression.strip(" \t"), 0
        self.has_expression = bool(self._text)
        self._line = line
        self._postfix: list[int | str | Callable[[int, int], int]] = []
        if (has_prefix and letter not in ("x", "X")) or (constraint and not self._text):
            raise ValueError(self._invalid)
        if self._text:
            self._sum("", 0)
        names = [each for each in self._postfix if isinstance(each, str)]
        implied = {Format() if name == "@LINE" else scope.format_of(name, line) for name in names}
        if letter:
            self.format = Format(letter, int(least or 0), "0x" * len(has_prefix))
        elif len(implied) > 1:
            raise ValueError("its variables differ in format: give one, as in [[#%u,A+B]]")
        else:
            self.format = next(iter(implied), Format("u", int(least or 0)))
        if self.defines:
            scope.declare_number(self.defines, self.format, line)

    def value(self, variables: Variables) -> int:
        stack: list[int] = []
        for each in self._postfix:
            if isinstance(each, str):
                value = self._line if each == "@LINE" else variables.get(each)
                if not isinstance(value, int):
                    raise ValueError(f"undefined variable: {each}")
                stack.append(value)
            elif isinstance(each, int):
                stack.append(each)
            else:
                try:
                    stack[-2:] = [each(*stack[-2:])]
                except ZeroDivisionError:
                    raise ValueError("division by zero") from None
            if stack[-1].bit_length() > _MOST_BITS:
                raise ValueError(f"a number has more than {_MOST_BITS} bits")
        return stack[0]

    def _sum(self, closer: str, depth: int) -> None:
        self._operand(depth)
        while (sign := self._punctuation()) in ("+", "-"):
            self._operand(depth)
            self._postfix.append(_FUNCTIONS["add" if sign == "+" else "sub"])
        if sign != closer:
            raise ValueError(self._invalid)

    def _punctuation(self) -> str:
        found = _PUNCTUATION.match(self._text, self._at)
        assert found
        self._at = found.end()
        return found[1]

    def _operand(self, depth: int) -> None:
        found = _OPERAND.match(self._text, self._at)
        if not found or depth > _DEEPEST:
            raise ValueError(self._invalid)
        self._at = found.end()
        if found["call"] in _FUNCTIONS:
            self._sum(",", depth + 1)
            self._sum(")", depth + 1)
            self._postfix.append(_FUNCTIONS[found["call"]])
        elif found["opening"] and not found["call"]:
            self._sum(")", depth + 1)
        elif found["name"]:
            self._postfix.append(found["name"])
        elif literal := _LITERAL.fullmatch(found["literal"] or ""):
            self._postfix.append(int(literal[0], 8 if literal[1] else 0))
        else:
            raise ValueError(self._invalid)
