"""FileCheck's command line, as a RUN line gives it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from transformd.interpreter.passes.pipeline import boolean
from transformd.service.cli.opt_flags import UsageError
from transformd.service.lit.numeric import Block, Number

_SWITCHES = (
    "allow-empty",
    "allow-unused-prefixes",
    "enable-var-scope",
    "ignore-case",
    "match-full-lines",
    "strict-whitespace",
)
_SHAPE_THE_REPORT = ("color", "v", "vv")
_VALUES_THAT_SHAPE_THE_REPORT = ("dump-input", "dump-input-context", "dump-input-filter")


@dataclass
class CheckFlags:
    checks: str = ""
    input: str = "-"
    prefixes: list[str] = field(default_factory=list)
    comment_prefixes: list[str] = field(default_factory=list)
    never: list[str] = field(default_factory=list)
    """The patterns of `--implicit-check-not`."""
    variables: dict[str, str | Number] = field(default_factory=dict)
    switches: dict[str, bool] = field(default_factory=lambda: dict.fromkeys(_SWITCHES, False))


def parse_check_flags(arguments: Sequence[str]) -> CheckFlags:
    flags, paths, rest = CheckFlags(), [], iter(arguments)
    for argument in rest:
        name, equals, value = argument.lstrip("-").partition("=")
        if not argument.startswith("-"):
            paths.append(argument)
        elif re.fullmatch(r"D\$?\w+", name) and equals:
            flags.variables[name[1:]] = value
        elif name.startswith("D#") and value:
            try:
                block = Block(f"{name[2:]}:{value}")
                text, form = block.resolve(flags.variables)
                flags.variables[block.defines] = form.read(text)
            except ValueError as error:
                raise UsageError(f"invalid definition '{argument}': {error}") from None
        elif name in _SWITCHES:
            try:
                flags.switches[name] = boolean(value)
            except ValueError as error:
                raise UsageError(f"invalid value '{value}' for '--{name}': {error}") from None
        elif name not in _SHAPE_THE_REPORT:
            _set_value(flags, name, value if equals else next(rest, ""))
    if len(paths) != 1:
        raise UsageError("FileCheck takes one file of checks, such as %s")
    flags.checks = paths[0]
    flags.prefixes = flags.prefixes or ["CHECK"]
    flags.comment_prefixes = flags.comment_prefixes or ["COM", "RUN"]
    for prefix in (*flags.prefixes, *flags.comment_prefixes):
        if not re.fullmatch(r"[\w-]+", prefix):
            raise UsageError(f"'{prefix}' is not a valid prefix for FileCheck")
    return flags


def _set_value(flags: CheckFlags, name: str, value: str) -> None:
    if name in ("check-prefix", "check-prefixes"):
        flags.prefixes += value.split(",")
    elif name == "comment-prefixes":
        flags.comment_prefixes += value.split(",")
    elif name == "implicit-check-not":
        flags.never.append(value)
    elif name == "input-file":
        flags.input = value
    elif name not in _VALUES_THAT_SHAPE_THE_REPORT:
        raise UsageError(f"FileCheck's option '--{name}' is not supported")
