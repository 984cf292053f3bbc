"""A position in a token list, and the readers of punctuation, names, numbers and strings."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from typing import Final, TypeVar

from transformd.ir.core import Budget, InvalidIR, Location
from transformd.ir.core.interned import Interned
from transformd.ir.text.scanner import Offsets, OpenedToken, ScannedSource
from transformd.ir.text.tokens import STRING

T = TypeVar("T")
ValueT = TypeVar("ValueT", bound=Interned)

_ESCAPE = re.compile(rb'\\([0-9A-Fa-f]{2}|["\\nt]|)')
_STRING = re.compile(STRING)
_HEX = re.compile(r'"0x([0-9A-Fa-f]*+)"')
_MOST_DIGITS = 4000
_SURE_DIGITS: Final = 19
_NAMED_ESCAPES = {b'"': b'"', b"\\": b"\\", b"n": b"\n", b"t": b"\t"}
_SPLIT_CASES = {"maxf": ("maximumf", "maxnumf"), "minf": ("minimumf", "minnumf")}
"""Cases that enums had before LLVM 18 told the two treatments of NaN apart."""


class Cursor:
    def __init__(self, source: ScannedSource, budget: Budget) -> None:
        self.source = source
        self.budget = budget
        self.tokens = source.tokens()
        self.at = 0
        self.depth = 0
        self._growth = 0

    @property
    def token(self) -> str:
        """The next token; empty at the end."""
        return self.tokens[self.at]

    def peek(self, ahead: int = 1) -> str:
        return self.tokens[self.at + ahead]

    def take(self) -> str:
        token = self.tokens[self.at]
        self.at += bool(token)
        return token

    def accept(self, token: str) -> bool:
        if self.tokens[self.at] == token:
            self.at += 1
            return True
        return False

    def expect(self, token: str, context: str = "") -> None:
        if self.tokens[self.at] != token:
            raise self.missing(f"expected '{token}'{context and ' '}{context}")
        self.at += 1

    def location(self, at: int | None = None) -> Location:
        return Location(self.source, self.at if at is None else at)

    def error(self, message: str, at: int | None = None, help: str | None = None) -> InvalidIR:
        """An error at the next token, or at token number `at`."""
        return InvalidIR(message, self.location(at), help)

    def missing(self, message: str) -> InvalidIR:
        """An error for something absent. It points just past the last token, as mlir-opt's does."""
        if self.at == 0:
            return self.error(message)
        end = self.source.offset(self.at - 1) + len(self.tokens[self.at - 1])
        return InvalidIR(message, self.place(end))

    def place(self, offset: int) -> Location:
        return Location(Offsets(self.source), offset)

    def bounded(self, value: ValueT) -> ValueT:
        """Refuses a value that its aliases make too long or too deep, before it has any text."""
        length, depth = value.measure
        limits = self.budget.limits
        if depth > limits.nesting or length > limits.output_bytes:
            self.budget.check_nesting(depth, self.location(self.at - 1))
            self.budget.reserve_output(length, self.location(self.at - 1))
        return value

    def charge_growth(self, size: int) -> None:
        """Pays for memory that a short text can ask much of."""
        self._growth += size
        self.budget.reserve_output(self._growth, self.location(self.at - 1))

    def nested(self, read: Callable[[], T]) -> T:
        """Runs `read` one level deeper, within the limit on nesting."""
        self.depth += 1
        if self.depth > self.budget.limits.nesting:
            self.budget.check_nesting(self.depth, self.location())
        found = read()
        self.depth -= 1
        return found

    def opened(self, read: Callable[[], T]) -> T:
        """Runs `read` over the inside of the next token, if that is a compound one."""
        token = self.tokens[self.at]
        if token[-1:] != ">" or len(token) < 3 or token[0] == '"':
            return self.nested(read)
        source, tokens, at = self.source, self.tokens, self.at
        self.source = OpenedToken(source, at, token)
        self.tokens, self.at = self.source.tokens(), 0
        found = self.nested(read)
        if self.token:
            raise self.error(f"unexpected '{self.token}'")
        self.source, self.tokens, self.at = source, tokens, at + 1
        return found

    def separated(self, item: Callable[[], T], separator: str = ",") -> list[T]:
        """One item or more."""
        items = [item()]
        while self.tokens[self.at] == separator:
            self.at += 1
            items.append(item())
        return items

    def listed(self, brackets: str, item: Callable[[], T], context: str = "") -> list[T]:
        """Any number of items between two brackets, given as in `"[]"`."""
        self.expect(brackets[0], context)
        items = [] if self.tokens[self.at] == brackets[1] else self.separated(item)
        self.expect(brackets[1], context)
        return items

    def at_keyword(self) -> bool:
        token = self.tokens[self.at]
        return token.isascii() and token[:1].isidentifier() and token[-1] != ">"

    def keyword(self) -> str:
        if not self.at_keyword():
            raise self.error("expected valid keyword")
        return self.take()

    def choice(self, cases: Collection[str]) -> str:
        """One of `cases`, bare or quoted."""
        if self.token.strip('"') not in cases:
            message = f"expected one of [{', '.join(cases)}], got: {self.token}"
            today = [each for each in _SPLIT_CASES.get(self.token.strip('"'), ()) if each in cases]
            raise self.error(message, help=f"today it is {' or '.join(today)}" if today else None)
        return self.take().strip('"')

    def key(self, problem: str) -> str:
        """A bare or a quoted name."""
        if self.token.startswith('"'):
            return self.string()
        if not self.at_keyword():
            raise self.error(problem)
        return self.take()

    def at_digit(self) -> bool:
        return "0" <= self.tokens[self.at][:1] <= "9"

    def at_integer(self) -> bool:
        token = self.peek() if self.token == "-" else self.token
        return token.isascii() and (token.isdigit() or token.startswith("0x"))

    def unbounded_integer(self) -> int:
        if not self.at_integer():
            raise self.error("expected integer value")
        sign = -1 if self.accept("-") else 1
        if len(self.token) > _MOST_DIGITS:
            raise self.error("integer value too large")
        token = self.take()
        return sign * int(token, 16 if token.startswith("0x") else 10)

    def integer(self) -> int:
        """One that fits 64 signed bits."""
        token = self.tokens[self.at]
        if len(token) < _SURE_DIGITS and token.isdigit() and token.isascii():
            self.at += 1
            return int(token)
        value = self.unbounded_integer()
        if not -(1 << 63) <= value < 1 << 63:
            raise self.error("integer value too large", self.at - 1)
        return value

    def string(self) -> str:
        token = self.tokens[self.at]
        if token[:1] != '"':
            raise self.error("expected string")
        if not _STRING.fullmatch(token):
            raise self.error("expected '\"' in string literal")
        self.at += 1
        return self._unescape(token[1:-1])

    def hex_string(self, problem: str) -> bytes:
        digits = _HEX.fullmatch(self.token)
        if not digits or len(self.token) % 2:
            raise self.error(problem)
        self.at += 1
        return bytes.fromhex(digits[1])

    def symbol_name(self) -> str:
        if len(self.token) < 2 or self.token[0] != "@":
            raise self.error("expected valid '@'-identifier for symbol name")
        name = self.take()[1:]
        return self._unescape(name[1:-1]) if name[0] == '"' else name

    def _unescape(self, text: str) -> str:
        def byte(escape: re.Match[bytes]) -> bytes:
            if not escape[1]:
                raise self.error("unknown escape in string literal", self.at - 1)
            return _NAMED_ESCAPES.get(escape[1]) or bytes([int(escape[1], 16)])

        if "\\" not in text:
            return text
        raw = _ESCAPE.sub(byte, text.encode(errors="surrogateescape"))
        return raw.decode(errors="surrogateescape")
