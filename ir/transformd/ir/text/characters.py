"""Names the cause when a file is not MLIR text, or holds a character that only looks right."""

from __future__ import annotations

import re
import unicodedata

from transformd.ir.core import Budget, InvalidIR, Location, Unsupported
from transformd.ir.core.source import Source
from transformd.ir.text.cursor import Cursor
from transformd.ir.text.other_tools import advice_on_bytecode, is_bytecode

_WIDE_TEXT = re.compile(r"[^\0]{0,3}\0[^\0]?\0")
_STRAY = re.compile(r"[^ -~\t\r\n]")
_CURLY_QUOTE = re.compile("[\u201c-\u201f]")

# By a word of the character's Unicode name. Normalizing finds the others, such as wide letters.
_MEANT = {
    "ZERO WIDTH": "",
    "SOFT HYPHEN": "",
    "SPACE": " ",
    "QUOTATION MARK": '"',
    "PRIME": '"',
    "DASH": "-",
    "HYPHEN": "-",
    "MINUS": "-",
    "MULTIPLICATION": "x",
    "RIGHTWARDS ARROW": "->",
    "GREATER-THAN OR": ">=",
    "LESS-THAN OR": "<=",
}


def admit(source: Source, budget: Budget) -> None:
    """Charges for the bytes of a text, and refuses one that is not UTF-8 text at all."""
    text, start = source.text, Location(source)
    budget.charge_input(len(text), start)
    if is_bytecode(text):
        help = advice_on_bytecode(text)
        raise Unsupported("the input is MLIR bytecode, and only text is read", start, help)
    if _WIDE_TEXT.match(text):
        help = "save it as UTF-8, or convert it with `iconv -f UTF-16 -t UTF-8`"
        raise InvalidIR("the input is UTF-16 or binary, and only UTF-8 is read", start, help)
    if not text.isascii():
        try:
            budget.charge_input(len(text.encode(errors="surrogateescape")) - len(text), start)
        except UnicodeEncodeError as error:
            at = Location(Source(source.name, text, source.first_line), error.start)
            raise _unexpected(text[error.start], at) from None


def stray_character(p: Cursor) -> InvalidIR | None:
    """The better error for a parser that has stopped beside a character that MLIR does not have."""
    for at in range(max(p.at - 1, 0), min(p.at + 2, len(p.tokens))):
        token = p.tokens[at]
        is_unclosed = token.startswith('"') and token.endswith("\n")
        if stray := _CURLY_QUOTE.search(token) if is_unclosed else _STRAY.match(token):
            return _unexpected(stray[0], p.place(p.source.offset(at) + stray.start()))
    return None


def _unexpected(character: str, location: Location) -> InvalidIR:
    code = ord(character)
    if 0xDC80 <= code <= 0xDCFF:
        help = "the file is not UTF-8; other bytes may stand only in strings and comments"
        return InvalidIR(f"unexpected character: the byte 0x{code & 0xFF:02X}", location, help)
    name = unicodedata.name(character, "")
    normal = unicodedata.normalize("NFKC", character)
    meant = next((plain for word, plain in _MEANT.items() if word in name), normal)
    if not meant or not name:
        help = "delete it"
    elif meant.isascii():
        help = "replace it with a plain space" if meant == " " else f"replace it with '{meant}'"
    else:
        help = "characters beyond ASCII may stand only in strings and comments"
    return InvalidIR(f"unexpected character U+{code:04X} {name}".rstrip(), location, help)
