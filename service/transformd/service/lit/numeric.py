"""FileCheck's numeric blocks, `[[#%FORMAT,NAME: == EXPRESSION]]`, where every part is optional.

The `filecheck` package cannot evaluate them. Each fault here is a ValueError.
"""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

_NAME = r"\$?[A-Za-z_]\w*"
_PARTS = re.compile(
    rf"(?:%(#?)(?:\.(\d{{1,3}}))?([udxX]?)\s*,)?\s*(?:({_NAME})\s*:)?\s*(==)?(.*)", re.ASCII
)
_WORD = re.compile(r"[$@]?\w+", re.ASCII)
_ONLY_TOKENS = re.compile(r"[\w$@+\-(), \t]*", re.ASCII)
_DIGITS = {"u": "0-9", "d": "0-9", "x": "0-9a-f", "X": "0-9A-F"}
_FUNCTIONS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "max": max,
    "min": min,
}


class Format(NamedTuple):
    letter: str = "u"
    least_digits: int = 0
    prefix: str = ""

    def wildcard(self) -> str:
        sign, digit = "-?" * (self.letter == "d"), f"[{_DIGITS[self.letter]}]"
        if not self.least_digits:
            return f"{sign}{self.prefix}{digit}+"
        return f"{sign}{self.prefix}(?:[1{digit[2:]}{digit}*)?{digit}{{{self.least_digits}}}"

    def spell(self, value: int) -> str:
        if value < 0 and self.letter != "d":
            raise ValueError(f"{value} is negative, so it needs the format %d")
        digits = format(abs(value), self.letter.replace("u", "d")).zfill(self.least_digits)
        return "-" * (value < 0) + self.prefix + digits

    def read(self, text: str) -> Number:
        return Number(int(text, 16 if self.letter in "xX" else 10), self)


class Number(NamedTuple):
    value: int
    format: Format


Variables = Mapping[str, str | Number]


class Block:
    """`text` is what stands between `[[#` and `]]`, and `line` is the value of `@LINE`."""

    def __init__(self, text: str, line: int = 0) -> None:
        parts = _PARTS.fullmatch(text.strip())
        self._invalid = ValueError(f"invalid numeric block '[[#{text}]]'")
        if not parts or not _ONLY_TOKENS.fullmatch(parts[6]):
            raise self._invalid
        has_prefix, least, letter, self.defines, constraint, expression = parts.groups()
        if (has_prefix and letter not in ("x", "X")) or (constraint and not expression):
            raise self._invalid
        self._format = Format(letter, int(least or 0), "0x" * len(has_prefix)) if letter else None
        self._least_digits = int(least or 0)
        self._line = line
        self.uses: list[str] = []
        self.expression = self._parse(expression.strip()) if expression else None

    def resolve(self, variables: Variables) -> tuple[str, Format]:
        """The regex that the block matches, and the format of what it defines."""
        numbers = {"@LINE": Number(self._line, Format())}
        for name in self.uses:
            if not isinstance(number := numbers.get(name, variables.get(name)), Number):
                raise ValueError(f"undefined variable: {name}")
            numbers[name] = number
        implied = {numbers[name].format for name in self.uses}
        if len(implied) > 1 and not self._format:
            raise ValueError("its variables differ in format: give one, as in [[#%u,A+B]]")
        chosen = self._format or next(iter(implied), Format("u", self._least_digits))
        if not self.expression:
            return chosen.wildcard(), chosen
        try:
            return chosen.spell(self._evaluate(self.expression, numbers)), chosen
        except ZeroDivisionError:
            raise ValueError("division by zero") from None
        except RecursionError:
            raise self._invalid from None

    def _parse(self, expression: str) -> ast.expr:
        """It is a Python expression once each name is quoted and each literal is decimal."""

        def respell(found: re.Match[str]) -> str:
            word = found[0]
            if word[0].isdigit():
                return str(int(word, 8 if word[0] == "0" and word.isdigit() else 0))
            if expression[found.end() :].lstrip().startswith("("):
                return word
            self.uses.append(word)
            return repr(word)

        try:
            if re.search(r"\w\s+[\w$@]", expression):  # Python would join the two strings
                raise self._invalid
            return ast.parse(_WORD.sub(respell, expression), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._invalid from None

    def _evaluate(self, node: ast.expr, numbers: Mapping[str, Number]) -> int:
        match node:
            case ast.Constant(int(literal)):
                return literal
            case ast.UnaryOp(ast.USub(), ast.Constant(int(literal))):
                return -literal
            case ast.Constant(str(name)):
                return numbers[name].value
            case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
                function = _FUNCTIONS["add" if isinstance(op, ast.Add) else "sub"]
            case ast.Call(ast.Name(name), [left, right]) if name in _FUNCTIONS:
                function = _FUNCTIONS[name]
            case _:
                raise self._invalid
        return function(self._evaluate(left, numbers), self._evaluate(right, numbers))
