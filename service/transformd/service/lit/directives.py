"""CHECK lines, which the `filecheck` package reads and compiles to regular expressions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from io import StringIO
from typing import NamedTuple

from filecheck.compiler import compile_uops
from filecheck.error import ParseError
from filecheck.ops import RE, Capture, CheckOp, Subst, UOp
from filecheck.options import Options
from filecheck.parser import Parser, pattern_for_opts

from transformd.ir.core import DiagnosticError, Location, Unsupported
from transformd.ir.core.source import Source
from transformd.service.lit.check_flags import CheckFlags
from transformd.service.lit.numeric import Block, Format, Variables

_BLANKS = re.compile(r"[ \t]+")
_LINE = re.compile(r"\[\[@LINE ?(?:([+-]) ?(\d{1,9}))?\]\]")
_BRACKETED = r"\[(?:\\.|\[[^]]*\]|[^]\\])*\]"
_BLOCK = re.compile(
    r"\[\[#(?P<numeric>.*?)\]\]|"
    rf"(\{{\{{)(.*?)(\}}\}})|(\[\[\$?\w+:)((?:\\.|{_BRACKETED}|[^]\\[])*)(\]\])"
)
_POSIX_PIECE = re.compile(r"(\[\^?)(\]?(?:\[:\w+:\]|[^]])*)\]|\\([^1-9])|\]")
_IN_A_SET = re.compile(r"(\[:\w+:\])|[][\\]|^-")
_KINDS = "NEXT|SAME|NOT|DAG|LABEL|EMPTY"
_SUFFIX = re.compile(rf"(?:-(?:{_KINDS}|COUNT-\d{{1,9}}))?(?:\{{LITERAL\}})?")
_MISSPELT_SUFFIX = (
    rf"_(?:{_KINDS})|[-_]COUNT-[\w-]*"
    r"|[-_](?:(?:DAG|NEXT|SAME|EMPTY)-NOT|NOT-(?:DAG|NEXT|SAME|EMPTY))"
)
"""FileCheck refuses these, where it takes any other suffix for plain text."""
_NEVER = re.compile("(?!)")


class Definition(NamedTuple):
    name: str
    format: Format | None
    """None for a string."""


class Directive:
    def __init__(
        self,
        op: CheckOp,
        blocks: Mapping[str, Block],
        location: Location,
        options: Options,
        flags: int,
    ) -> None:
        """`blocks` are its numeric blocks, by the variable that stands for each in `op`."""
        self.op = op
        self.location = location
        self.kind = op.name
        self.count: int = getattr(op, "count", 1)
        self._blocks = blocks
        self._options = options
        self._flags = re.MULTILINE | flags

    def error(self, message: str) -> DiagnosticError:
        return DiagnosticError(f"{self.op.check_name}: {message}", self.location)

    def pattern(self, variables: Variables) -> tuple[re.Pattern[str], list[Definition]]:
        """Its group `v0` is the first variable that it defines, and so on."""
        defined: list[Definition] = []
        if self.kind == "EMPTY":
            return re.compile(r"(?<=\n)(?=\n|\Z)"), defined
        try:
            plain = CheckOp("", "CHECK", "", 0, [*self._with_named_groups(variables, defined)])
        except ValueError as error:
            raise self.error(str(error)) from None
        try:
            compiled, _ = compile_uops(plain, {}, self._options)
            return re.compile(compiled.pattern, self._flags), defined
        except Exception as error:  # the package wraps only some of what `re` raises
            raise self.error("invalid regex") from error

    def _with_named_groups(self, variables: Variables, defined: list[Definition]) -> Iterator[UOp]:
        """The package numbers groups by counting brackets, which `[(]` or `((` upsets."""
        groups: dict[str, str] = {}

        def define(name: str, regex: str, form: Format | None = None) -> RE:
            old = variables.get(name)
            if old is not None and (None if isinstance(old, str) else old.format) != form:
                raise ValueError(f"{name} was defined before with another format or kind")
            groups[name] = f"v{len(defined)}"
            defined.append(Definition(name, form))
            return RE(f"(?P<{groups[name]}>{regex})")

        for each in self.op.uops:
            if isinstance(each, Capture):
                yield define(each.name, each.pattern)
            elif not isinstance(each, Subst):
                yield RE(f"(?:{each.content})") if isinstance(each, RE) else each
            elif block := self._blocks.get(each.variable):
                if early := next((name for name in block.uses if name in groups), None):
                    raise ValueError(f"the number {early} is used on the line that defines it")
                regex, form = block.resolve(variables)
                yield define(block.defines, regex, form) if block.defines else RE(regex)
            elif each.variable in groups:
                yield RE(f"(?P={groups[each.variable]})")
            elif isinstance(value := variables.get(each.variable), str):
                yield RE(re.escape(value))
            else:
                raise ValueError(f"undefined variable: {each.variable}")


def canonical(text: str, flags: CheckFlags) -> str:
    text = text.replace("\r\n", "\n")
    return text if flags.switches["strict-whitespace"] else _BLANKS.sub(" ", text)


def read(source: Source, flags: CheckFlags, command: Location) -> list[Directive]:
    prefixes = "|".join(map(re.escape, [*flags.prefixes, *flags.comment_prefixes]))
    suffix = f"{_SUFFIX.pattern}|{_MISSPELT_SUFFIX}"
    found: list[Directive] = []
    used: dict[str, None] = {}
    for line in re.finditer(rf"(?<![\w-])({prefixes})({suffix}):(.*)", source.text):
        if line[1] in flags.prefixes:
            used[line[1]] = None
            if not _SUFFIX.fullmatch(line[2]):
                at = Location(source, line.start())
                raise DiagnosticError(f"'{line[1]}{line[2]}:' is not a directive", at)
            found.append(
                _directive(line[1], line[2], line[3], Location(source, line.start()), flags)
            )
    unused = [prefix for prefix in flags.prefixes if prefix not in used]
    is_implicit_only = flags.never and flags.prefixes == ["CHECK"]
    is_excused = is_implicit_only or (used and flags.switches["allow-unused-prefixes"])
    if unused and not is_excused:
        raise DiagnosticError(f"no check strings found with prefix '{unused[0]}:'", command)
    first = next((each for each in found if each.kind not in ("DAG", "NOT")), None)
    if first and first.kind in ("NEXT", "SAME", "EMPTY"):
        raise first.error("there is no check before it")
    return found


def implicit(flags: CheckFlags, command: Location) -> list[Directive]:
    return [_directive("IMPLICIT-CHECK", "-NOT", text, command, flags) for text in flags.never]


def _directive(prefix: str, suffix: str, text: str, at: Location, flags: CheckFlags) -> Directive:
    switches, text = flags.switches, canonical(text.removesuffix("\r"), flags)
    is_literal = "{LITERAL}" in suffix
    may_be_whole_line = not (is_literal or suffix.startswith("-NOT"))
    options = Options(
        "",
        check_prefixes=["CHECK"],
        strict_whitespace=switches["strict-whitespace"],
        match_full_lines=switches["match-full-lines"] and may_be_whole_line,
    )
    names_a_line = not is_literal and _LINE.search(text)
    blocks: dict[str, Block] = {}
    if not is_literal:
        text = _as_the_package_reads(text, at, blocks)
    parser = Parser(
        options, StringIO(f"CHECK{suffix}:{text}"), pattern_for_opts(options)[0], _NEVER
    )
    try:
        op = replace(next(parser), prefix=prefix)
    except ParseError as error:
        raise DiagnosticError(error.message, at) from None
    except ValueError as error:  # a character class that it lacks
        raise Unsupported(str(error), at) from None
    directive = Directive(op, blocks, at, options, re.IGNORECASE if switches["ignore-case"] else 0)
    if op.name == "EMPTY" and op.arg.strip():
        raise directive.error("it takes no pattern")
    has_variable = names_a_line or any(
        blocks[each.variable].expression
        if isinstance(each, Subst) and each.variable in blocks
        else isinstance(each, Capture | Subst)
        for each in op.uops
    )
    if op.name == "LABEL" and has_variable:
        raise directive.error("a label may not define or use a variable")
    return directive


def _as_the_package_reads(text: str, at: Location, blocks: dict[str, Block]) -> str:
    """Works out `@LINE`, and respells each POSIX regex for the package and `re`.

    Each numeric block moves to `blocks`, and leaves a variable in its place.
    """
    assert at.position
    line = at.position.line
    text = _LINE.sub(lambda found: str(line + int("".join(found.groups("")) or 0)), text)

    def respell(block: re.Match[str]) -> str:
        if block["numeric"] is not None:
            name = f"__numeric_block_{len(blocks)}"
            try:
                blocks[name] = Block(block["numeric"], line)
            except ValueError as error:
                raise DiagnosticError(str(error), at) from None
            return f"[[{name}]]"
        start, regex, end = (part for part in block.groups() if part is not None)
        return start + _POSIX_PIECE.sub(_respelled, regex) + end

    return _BLOCK.sub(respell, text)


def _respelled(piece: re.Match[str]) -> str:
    """In POSIX, a backslash makes even a letter literal, and is itself literal in a set."""
    start, members, escaped = piece.groups()
    if start:
        return start + _IN_A_SET.sub(lambda each: each[1] or _literal(each[0]), members) + "]"
    return _literal(escaped or "]")


def _literal(character: str) -> str:
    return f"\\U{ord(character):08x}"
