"""Edits to text that mlir-opt printed, whose layout is fixed. The parser lacks its dialects."""

from __future__ import annotations

import re

from transformd.interpreter.engine.libraries import WITH_NAMED_SEQUENCE
from transformd.ir.core.attributes import quote
from transformd.ir.core.location_attributes import FileLoc
from transformd.ir.text.tokens import STRING

STDIN = "<stdin>"

# mlir-opt opens the file that a diagnostic's location names. It runs in an empty folder, and a name
# that could lead out of it goes below this path, where nothing opens.
_GUARD = "/dev/null/transformd/"
# As text, and as the two ways in which a constant's bytes are printed.
_GUARD_SPELLINGS = (_GUARD, _GUARD.encode().hex().upper(), ", ".join(map(str, _GUARD.encode())))
_STRING_OR_FILE = re.compile(rf"({STRING})(:\d)?")
_MODULE_END = re.compile(r"^\}\)(?: \{(.*)\})? : \(\) -> \(\)", re.MULTILINE)
_SEQUENCE = re.compile(
    r"^( *)transform\.named_sequence .*?(?: \{\n(?:\1 .*\n)*\1\}.*)?\n", re.MULTILINE
)
_EMPTY_SCRIPT_MODULE = re.compile(
    rf"^( +)module (?:@\S+ )?attributes \{{{WITH_NAMED_SEQUENCE}\}} \{{\n\1\}}\n", re.MULTILINE
)
_MARK = re.compile(
    rf" attributes \{{{WITH_NAMED_SEQUENCE}\}}|, {WITH_NAMED_SEQUENCE}\b"
    rf"|(?<=\{{){WITH_NAMED_SEQUENCE}, "
)


def guarded(generic: str, name: str = STDIN) -> str:
    """Gives the text's own locations its `name`, and makes every location's file unreadable."""

    def guard(found: re.Match[str]) -> str:
        if not found[2]:
            return found[0]
        file = quote(name) if found[1] == f'"{STDIN}"' else found[1]
        return f'"{_GUARD * file.startswith(("/", "."), 1)}{file[1:]}{found[2]}'

    is_as_it_should_be = name == STDIN and '"/' not in generic and '".' not in generic
    return generic if is_as_it_should_be else _STRING_OR_FILE.sub(guard, generic)


def unguarded(text: str) -> str:
    return text.replace(_GUARD, "")


def with_own_locations(ir: str) -> str:
    """Undoes `guarded`. A name that a pass copied is left: its length may be part of a type."""

    def restore(found: re.Match[str]) -> str:
        return found[0].replace(f'"{_GUARD}', '"', 1) if found[2] else found[0]

    return _STRING_OR_FILE.sub(restore, ir) if _GUARD in ir else ir


def copied_guard(ir: str) -> str | None:
    """The prefix, if a pass copied a guarded name into the IR."""
    return _GUARD if any(spelling in ir for spelling in _GUARD_SPELLINGS) else None


def last_line_of_op(generic: str, first_line: int) -> str:
    lines = generic.split("\n")[first_line - 1 :] or [""]
    if not lines[0].endswith("({"):
        return lines[0]
    end = " " * (len(lines[0]) - len(lines[0].lstrip())) + "})"
    return next((line for line in lines if line.startswith(end)), "")


def place_of(line: str, generic: str) -> FileLoc | None:
    """Where the op that ends on `line` came from."""
    alias = re.search(r"loc\((#loc_?\d*)\)$", line)
    found = alias and re.search(rf'^{alias[1]} = loc\("(.*)":(\d+):(\d+)\)$', generic, re.MULTILINE)
    if not found:
        return None
    at = int(found[2]), int(found[3])
    return FileLoc(unguarded(found[1]), at, at)


def as_library(generic: str) -> str:
    """Lets the outermost module hold named sequences, so that a script needs no wrapper."""

    def mark(end: re.Match[str]) -> str:
        others = [end[1]] if end[1] else []
        is_marked = WITH_NAMED_SEQUENCE in end[0]
        return (
            end[0]
            if is_marked
            else f"}}) {{{', '.join([*others, WITH_NAMED_SEQUENCE])}}} : () -> ()"
        )

    return _MODULE_END.sub(mark, generic)


def without_script(custom: str) -> str:
    text = _EMPTY_SCRIPT_MODULE.sub("", _SEQUENCE.sub("", custom))
    return re.sub(r"^ *module .*", lambda line: _MARK.sub("", line[0]), text, flags=re.MULTILINE)
