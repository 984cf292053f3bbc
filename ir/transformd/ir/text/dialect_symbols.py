"""Reads `#dialect.name<...>` and `!dialect.name<...>`. An unknown dialect's are kept as written."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.core.interned import Interned
from transformd.ir.define import registry
from transformd.ir.text.tokens import STRING, SUFFIX

if TYPE_CHECKING:
    from transformd.ir.text.parser import Parser

T = TypeVar("T")
Rest = tuple[str | Interned, ...]

_MARK = re.compile(rf'{STRING}|->|[<>()\[\]{{}}"]|[#!]{SUFFIX}(?!<)', re.ASCII)
_CLOSERS = {"<": ">", "(": ")", "[": "]", "{": "}"}
_PRETTY = re.compile(r"[A-Za-z][\w.]*+(?:<|\Z)", re.ASCII)
_DIALECT = re.compile(r"[A-Za-z_][\w$]*", re.ASCII)


def read_symbol(
    p: Parser,
    find: Callable[[str], Callable[[Parser], T] | None],
    opaque: Callable[[str, Rest], T],
) -> T:
    """`find` gives the reader of a known name. `opaque` gets the text, cut at each alias in it."""
    sigil, name = p.token[0], p.token[1:]
    if p.peek() == "<" and p.source.offset(p.at + 1) != p.source.offset(p.at) + len(p.token):
        raise p.error(f"unexpected space between '{p.token}' and '<'", p.at + 1)
    if parse := find(name):
        p.at += 1
        return parse(p)
    dialect, dot, mnemonic = name.partition(".")
    if not dot and p.peek() != "<":
        aliases = p.known_attributes if sigil == "#" else p.known_types
        near = did_you_mean(p.token, (key for key in aliases if key[0] == sigil))
        raise p.error(f"undefined symbol alias id '{name}'", help=near)
    mnemonic = mnemonic if dot else p.peek(2)
    if _is_opaque(dialect, sigil + mnemonic):
        if not _DIALECT.fullmatch(dialect):
            raise p.error(f"invalid dialect namespace '{dialect}'")
        return _read_opaque(p, opaque)
    parse = None if dot else find(f"{dialect}.{mnemonic}")
    if parse is None:
        raise _unknown(p, dialect, mnemonic)
    p.at += 3
    found = parse(p)
    p.expect(">")
    return found


def _is_opaque(dialect: str, symbol: str) -> bool:
    owner = registry.all_dialects.get(dialect)
    if owner is None:
        return True
    return owner.is_open and (symbol in owner.opaque_symbols or not owner.opaque_symbols)


def _unknown(p: Parser, dialect: str, mnemonic: str) -> Exception:
    kind = "attribute" if p.token[0] == "#" else "type"
    known = [name for name in registry.mnemonics(kind) if name.partition(".")[0] == dialect]
    opaque = registry.all_dialects[dialect].opaque_symbols
    known += [f"{dialect}.{each[1:]}" for each in opaque if each[0] == p.token[0]]
    if not known:
        return p.error(f"dialect '{dialect}' provides no {kind} parsing hook")
    near = did_you_mean(f"{dialect}.{mnemonic}", known)
    return p.error(f"unknown {kind} `{mnemonic}` in dialect `{dialect}`", help=near)


def _read_opaque(p: Parser, opaque: Callable[[str, Rest], T]) -> T:
    dialect, dot, mnemonic = p.take().partition(".")
    pieces = _read_body(p) if p.token == "<" else [""]
    if dot:
        pieces[0] = f"{mnemonic}{pieces[0]}"
    else:
        pieces[0] = str(pieces[0])[1:]
        pieces[-1] = str(pieces[-1])[:-1]
    pretty = _PRETTY.match(str(pieces[0]))
    if pretty and (str(pieces[-1]).endswith(">") if "<" in pretty[0] else len(pieces) == 1):
        return opaque(f"{dialect}.{pieces[0]}", tuple(pieces[1:]))
    pieces[-1] = f"{pieces[-1]}>"
    return opaque(f"{dialect}<{pieces[0]}", tuple(pieces[1:]))


def _read_body(p: Parser) -> list[str | Interned]:
    """From `<` to its `>`: text, and between two texts the value of an alias."""
    text, start = p.source.text, p.source.offset(p.at)
    pieces: list[str | Interned] = []
    opened: list[str] = []
    for mark in _MARK.finditer(text, start):
        token = mark[0]
        if token in _CLOSERS:
            opened.append(token)
        elif token == '"':
            raise p.error("expected '\"' in string literal")
        elif token in _CLOSERS.values():
            if token == _CLOSERS[opened[-1]]:
                opened.pop()
            elif not text.startswith(">=", mark.start()):
                break
        elif value := p.known_attributes.get(token) or p.known_types.get(token):
            pieces += text[start : mark.start()], value
            start = mark.end()
        if not opened:
            while p.source.offset(p.at) < mark.end():
                p.at += 1
            pieces.append(text[start : mark.end()])
            return [s.replace("\r\n", "\n") if isinstance(s, str) else s for s in pieces]
    raise p.error(f"unbalanced '{opened[-1]}' character in pretty dialect name")
