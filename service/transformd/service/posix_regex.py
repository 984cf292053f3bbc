"""POSIX extended regular expressions over bytes, in the dialect of LLVM's tools.

The `regex` package finds the leftmost longest match. It reads Perl's syntax, so this module
respells a pattern for it, and refuses what LLVM refuses, such as `.*?` or `(?:a)`.
"""

from __future__ import annotations

import re
import string
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

MOST_SECONDS = 10
_MOST_REPEATS = 255
_DEEPEST = 100

_REPEAT = re.compile(r"[*+?]|\{(?=[0-9])(?:([0-9]{1,9})(?:(,)([0-9]{0,9}))?\})?")
_SET = re.compile(r"(\^?+)([]-]?+)((?:\[:[a-z]*:\]|[^]])*?)(-?)\]")
_MEMBER = re.compile(r"\[:([a-z]*):\]|(?!\[:)([^-])(?:-(.))?|(.)", re.DOTALL)
_ANCHOR = re.compile(r"\(\?[m<]|\\[AZ]")
"""In a respelled pattern. LLVM loses count of those that a reference or a count copies."""
_ONE_BYTE = re.compile(r"\\x..|\[[^]]*\]|\(\?s:\.\)")
_GRAPHIC = string.ascii_letters + string.digits + string.punctuation
_CLASSES = {
    "alnum": string.ascii_letters + string.digits,
    "alpha": string.ascii_letters,
    "blank": " \t",
    "cntrl": "".join(map(chr, [*range(1, 32), 127])),
    "digit": string.digits,
    "graph": _GRAPHIC,
    "lower": string.ascii_lowercase,
    "print": _GRAPHIC + " ",
    "punct": string.punctuation,
    "space": string.whitespace,
    "upper": string.ascii_uppercase,
    "xdigit": string.hexdigits,
}
_WORD_EDGES = {"[:<:]]": r"(?<!\w)(?=\w)", "[:>:]]": r"(?<=\w)(?!\w)"}

Span = tuple[int, int]


class InvalidRegex(ValueError):
    pass


class Undecided(Exception):
    """There is no telling whether LLVM would find a match."""


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def escape(text: str) -> str:
    return re.sub(r"[][()^$|*+?.\\{}]", r"\\\g<0>", text)


class _Piece(NamedTuple):
    """What takes its share of a match in one go, or one side of a group that is not repeated."""

    text: str
    opens: int = 0
    closes: int = 0
    is_choice: bool = False
    """Whether the first way in which it matches may be shorter than another."""


class Regex:
    def __init__(self, pattern: str, *, ignore_case: bool = False, by_line: bool = True) -> None:
        """With `by_line`, `.` and `[^x]` stop at a line's end, where `^` and `$` match."""
        reader = _Reader(as_bytes(pattern).decode("latin-1"), ignore_case, by_line)
        self._pieces = reader.whole()
        self._has_references = reader.has_references
        self.groups = reader.groups

    def search(self, subject: bytes | memoryview, groups: Iterable[int] = ()) -> list[Span] | None:
        """The span of the match, then that of each of `groups`, which no repeat may enclose."""
        try:
            found = _compiled(_joined(self._pieces)).search(subject, timeout=MOST_SECONDS)
            if not found:
                return None
            spans = {number: found.span(f"g{number}") for number in groups}
            if spans and not self._has_references and any(p.is_choice for p in self._pieces):
                shares = self._shares(subject, *found.span())
                spans = {number: shares[number] for number in spans}
        except TimeoutError:
            raise Undecided(f"the regex takes more than {MOST_SECONDS} s to match") from None
        return [found.span(), *spans.values()]

    def _shares(self, subject: bytes | memoryview, at: int, end: int) -> dict[int, Span]:
        """From the left, each piece takes the most that it can. `regex` gives it the first fit."""
        subject = memoryview(subject)[: end + 1]
        to_end = r"(?s:.)\Z" if len(subject) > end else r"\Z"
        spans: dict[int, Span] = {}
        for index, piece in enumerate(self._pieces):
            if piece.opens:
                spans[piece.opens] = at, at
            elif piece.closes:
                spans[piece.closes] = spans[piece.closes][0], at
            else:
                rest = _joined(p for p in self._pieces[index + 1 :] if not (p.opens or p.closes))
                share = _compiled(f"{piece.text}(?={rest}{to_end})")
                found = share.match(subject, at, timeout=MOST_SECONDS)
                assert found
                at = found.end()
        return spans


@lru_cache(256)
def _compiled(pattern: str) -> regex.Pattern[bytes]:
    return regex.compile(pattern.encode("latin-1"), regex.POSIX, cache_pattern=False)


def _joined(pieces: Iterable[_Piece]) -> str:
    return "".join(piece.text for piece in pieces)


class _Reader:
    """Each character of its text stands for one byte."""

    def __init__(self, text: str, ignore_case: bool, by_line: bool) -> None:
        self.text = text
        self.at = 0
        self.ignore_case = ignore_case
        self.by_line = by_line
        self.groups = 0
        self.closed: dict[int, str] = {}
        self.has_references = False

    def whole(self) -> list[_Piece]:
        pieces = self._alternatives(0)
        if self.at < len(self.text):
            raise InvalidRegex("parentheses not balanced")
        return pieces

    def _takes(self, expected: str) -> bool:
        is_there = self.text.startswith(expected, self.at)
        self.at += len(expected) * is_there
        return is_there

    def _alternatives(self, depth: int) -> list[_Piece]:
        branches = [self._branch(depth)]
        while self._takes("|"):
            branches.append(self._branch(depth))
        if len(branches) == 1:
            return branches[0]
        texts = [*map(_joined, branches)]
        # Trying both sides of `(.|[[:space:]])*` at each space would take exponential time.
        opening = "(?>" if all(map(_ONE_BYTE.fullmatch, texts)) else "(?:"
        return [_Piece(f"{opening}{'|'.join(texts)})", is_choice=True)]

    def _branch(self, depth: int) -> list[_Piece]:
        pieces: list[_Piece] = []
        while self.text[self.at : self.at + 1] not in ("", "|", ")"):
            is_caret = self.text[self.at] == "^"
            atom = self._atom(depth)
            if not is_caret and (repeat := _REPEAT.match(self.text, self.at)):
                self.at = repeat.end()
                atom = [*_repeated(atom, repeat)]
            pieces += atom
        if not pieces:
            raise InvalidRegex("empty (sub)expression")
        return pieces

    def _atom(self, depth: int) -> list[_Piece]:
        if _REPEAT.match(self.text, self.at):
            raise InvalidRegex("repetition-operator operand invalid")
        if self._takes("("):
            return self._group(depth + 1)
        if self._takes("["):
            return [_Piece(self._set())]
        if self._takes("\\"):
            return [_Piece(self._escaped())]
        character = self.text[self.at]
        self.at += 1
        if character in "^$":
            anchors = ("(?m:^)", "(?m:$)") if self.by_line else (r"\A", r"\Z")
            return [_Piece(anchors[character == "$"])]
        return [_Piece(self._none_of("") if character == "." else self._one_of(character))]

    def _group(self, depth: int) -> list[_Piece]:
        if depth > _DEEPEST:
            raise Undecided(f"the regex nests more than {_DEEPEST} groups")
        self.groups += 1
        number = self.groups
        inside = [] if self.text.startswith(")", self.at) else self._alternatives(depth)
        if not self._takes(")"):
            raise InvalidRegex("parentheses not balanced")
        self.closed[number] = _joined(inside)
        return [_Piece(f"(?P<g{number}>", opens=number), *inside, _Piece(")", closes=number)]

    def _escaped(self) -> str:
        """A backslash makes even a letter literal: there is no `\\d` or `\\s`."""
        character = self.text[self.at : self.at + 1]
        self.at += 1
        if not character:
            raise InvalidRegex("trailing backslash (\\)")
        if character not in "123456789":
            return self._one_of(character)
        if int(character) not in self.closed:
            raise InvalidRegex("invalid backreference number")
        if _ANCHOR.search(self.closed[int(character)]):
            raise Undecided("a backreference to a group with an anchor in it is not supported")
        self.has_references = True
        return f"(?P=g{character})"

    def _set(self) -> str:
        for spelling, edge in _WORD_EDGES.items():
            if self._takes(spelling):
                return edge
        found = _SET.match(self.text, self.at)
        if not found:
            raise InvalidRegex("brackets ([ ]) not balanced")
        self.at = found.end()
        is_negated, members, listed, last = found.groups()
        if re.search(r"\[[.=]", listed):
            raise Undecided("collating elements, as in [[.a.]] and [[=a=]], are not supported")
        for name, low, high, stray in _MEMBER.findall(listed):
            if not low and name not in _CLASSES:
                raise InvalidRegex(f"invalid character {'range' if stray == '-' else 'class'}")
            if high and (low > high or not (low + high).isascii()):
                raise InvalidRegex("invalid character range")
            members += _CLASSES.get(name) or "".join(
                map(chr, range(ord(low), ord(high or low) + 1))
            )
        return (self._none_of if is_negated else self._one_of)(members + last)

    def _one_of(self, members: str) -> str:
        spelled = self._spelled(members)
        return spelled if len(spelled) == len(r"\x00") else f"[{spelled}]"

    def _none_of(self, members: str) -> str:
        members += "\n" * self.by_line
        return f"[^{self._spelled(members)}]" if members else "(?s:.)"

    def _spelled(self, members: str) -> str:
        codes = members.encode("latin-1")
        codes += codes.swapcase() * self.ignore_case
        return "".join(f"\\x{code:02x}" for code in sorted(set(codes)))


def _repeated(atom: list[_Piece], repeat: re.Match[str]) -> Iterator[_Piece]:
    text, is_group = f"(?:{_joined(atom)})", len(atom) > 1
    if repeat[0] == "{":
        raise InvalidRegex("braces not balanced")
    least = int(repeat[1] or 0)
    most = int(repeat[3] or _MOST_REPEATS) if repeat[2] else least
    if not least <= most <= _MOST_REPEATS:
        raise InvalidRegex("invalid repetition count(s)")
    if repeat[1] and _ANCHOR.search(text):
        raise Undecided("a counted repeat of an anchor is not supported")
    if not (is_group and least):
        yield _Piece(text + repeat[0], is_choice=is_group)
        return
    if len(text) * most > 1 << 20:
        raise Undecided("the regex repeats too much")
    # Each copy of a counted group takes its own share of a match.
    is_endless = repeat[2] and not repeat[3]
    for suffix in [""] * (least - 1) + (["+"] if is_endless else ["?"] * (most - least) + [""]):
        yield _Piece(text + suffix, is_choice=True)
