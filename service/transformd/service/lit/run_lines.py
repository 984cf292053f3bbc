"""Reads RUN lines as pipelines of opt and FileCheck. Anything else is refused by name."""

from __future__ import annotations

import os
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from transformd.interpreter import plugins
from transformd.ir.core import Location, Unsupported
from transformd.ir.core.source import Source
from transformd.service.cli.backend import OPTIONS
from transformd.service.cli.loading import split_loads
from transformd.service.cli.opt_flags import Flags, UsageError, parse_flags
from transformd.service.lit import keywords
from transformd.service.lit.check_flags import CheckFlags, parse_check_flags

TEMPORARY = "%t"
NOWHERE = "/dev/null"

_TOKEN = re.compile(
    r"""(2>&1|2>(?!>)|[|<>&;]+)|((?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s|<>&;'"\\])+)|(\S)"""
)
_SUBSTITUTION = re.compile(r"%(?![udxX],)(%|\{[^}]*\}|[A-Za-z]\w*)")  # -D#%x,N=1 has none
_OPT = re.compile(r"mlir-opt(-\d+)?")
_FILECHECK = re.compile(r"FileCheck(-\d+)?|filecheck")
_WHAT_RUNS = "a RUN line may hold mlir-opt, transformd opt, FileCheck and not, joined by |"


@dataclass
class Command:
    flags: Flags | CheckFlags
    is_negated: bool = False
    redirects: dict[str, str] = field(default_factory=dict)
    """By `<`, `>` or `2>`. Of `2>`, the value `&1` is the command's standard output."""

    def reads(self) -> list[str]:
        flags = self.flags
        named = flags.libraries if isinstance(flags, Flags) else [flags.checks]
        return [flags.input, *named, self.redirects.get("<", "-")]


class RunLine(NamedTuple):
    number: int
    text: str
    location: Location

    def commands(self) -> list[Command]:
        assert self.location.source
        try:
            return [_command(tokens, self.location.source.name) for tokens in _stages(self.text)]
        except UsageError as error:
            raise Unsupported(str(error), self.location) from None


def find(source: Source, given: Sequence[str] = ()) -> list[RunLine]:
    """The file's RUN lines with what it defines expanded, unless others are `given`."""
    if "\r" in source.text.rstrip() and "\n" not in source.text.rstrip():
        advice = "save it with LF or CRLF line endings"
        raise Unsupported("the file's lines end in CR alone", Location(source), advice)
    if given:
        return [RunLine(n, text, Location(source)) for n, text in enumerate(given, 1)]
    lines: list[RunLine] = []
    substitutions = keywords.Substitutions()
    for line in keywords.read(source):
        if line.keyword in ("DEFINE", "REDEFINE"):
            substitutions.define(line)
        elif line.keyword == "RUN" and (text := substitutions.expand(line)).strip():
            lines.append(RunLine(line.number, text, line.location))
    return lines


def files_read(source: Source, given: Sequence[str] = ()) -> list[str]:
    """The other files that a test needs. Running it reports any line that cannot be read."""
    paths: list[str] = []
    with suppress(Unsupported):
        for line in find(source, given):
            with suppress(Unsupported):
                paths += [path for command in line.commands() for path in command.reads()]
    own = ("-", NOWHERE, source.name)
    return [path for path in dict.fromkeys(paths) if path not in own and TEMPORARY not in path]


class _Token(NamedTuple):
    text: str
    is_operator: bool


def _stages(text: str) -> Iterator[list[_Token]]:
    stage: list[_Token] = []
    for operator, word, stray in _TOKEN.findall(text):
        if stray:
            raise UsageError(f"the RUN line has an unfinished {stray}")
        if operator == "|":
            yield stage
            stage = []
        else:
            stage.append(_Token(operator or "".join(shlex.split(word)), bool(operator)))
    yield stage


def _command(tokens: Sequence[_Token], name: str) -> Command:
    words, redirects, rest = list[str](), dict[str, str](), iter(tokens)
    for text, is_operator in rest:
        if not is_operator:
            words.append(_substituted(text, name))
        elif text == "2>&1":
            redirects["2>"] = "&1"
        elif text not in ("<", ">", "2>"):
            raise UsageError(f"the shell's '{text}' is not supported: {_WHAT_RUNS}")
        elif (target := next(rest, None)) is None or target.is_operator:
            raise UsageError(f"'{text}' needs a file")
        elif text == ">" and redirects.get("2>") == "&1":
            raise UsageError("'2>&1' before '>' is not supported")
        else:
            redirects[text] = _substituted(target.text, name)
            if text != "<":
                _require_temporary(redirects[text])
    is_negated = words[:1] == ["not"]
    return Command(_flags(words[is_negated:]), is_negated, redirects)


def _flags(words: Sequence[str]) -> Flags | CheckFlags:
    tool, *arguments = words or [""]
    if _FILECHECK.fullmatch(tool):
        return parse_check_flags(arguments)
    if [tool, *arguments[:1]] == ["transformd", "opt"]:
        del arguments[0]
    elif not _OPT.fullmatch(tool):
        raise UsageError(f"the command '{tool}' is not supported: {_WHAT_RUNS}")
    named, arguments = split_loads(arguments)
    for path in named:
        if posixpath.basename(path) not in map(os.path.basename, plugins.files()):
            raise UsageError(
                f"a RUN line cannot load the plugin '{path}': give --load to `transformd test`, "
                "or to the server"
            )
    if listed := next((each for each in arguments if each.startswith("@")), None):
        raise UsageError(f"a file of flags, as in '{listed}', is not supported in a RUN line")
    flags = parse_flags(arguments)
    for option in (*OPTIONS, "help", "show-dialects", "version"):
        if option in flags.values or option in flags.switches:
            raise UsageError(f"the option '--{option}' is not supported in a RUN line")
    if flags.values.get("o", "-") != "-":
        _require_temporary(flags.values["o"])
    return flags


def _require_temporary(path: str) -> None:
    if path != NOWHERE and not path.startswith(TEMPORARY):
        raise UsageError(f"writing '{path}' is not supported: write to %t, which stays in memory")


def _substituted(word: str, name: str) -> str:
    folder = posixpath.dirname(name) or "."
    known = {"s": name, "S": folder, "p": folder, "%": "%"}

    def value(found: re.Match[str]) -> str:
        if found[1] in known or found[0].startswith(TEMPORARY):
            return known.get(found[1], found[0])
        raise UsageError(f"the substitution '{found[0]}' is not supported")

    return _SUBSTITUTION.sub(value, word)
