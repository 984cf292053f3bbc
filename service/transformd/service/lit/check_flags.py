"""FileCheck's command line, as a RUN line gives it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from transformd.interpreter.passes.pipeline import boolean
from transformd.service.cli.opt_flags import UsageError
from transformd.service.lit.numeric import NAME, Block, Scope, Variables

_SWITCHES = (
    "allow-empty",
    "allow-unused-prefixes",
    "enable-var-scope",
    "ignore-case",
    "match-full-lines",
    "strict-whitespace",
)
_SHAPE_THE_REPORT = ("color", "v", "vv")
_VALUES_THAT_SHAPE_THE_REPORT = {
    "dump-input": "always|fail|never",
    "dump-input-context": "[0-9]{1,9}",
    "dump-input-filter": "all|annotation-full|annotation|error",
}


@dataclass
class CheckFlags:
    checks: str = ""
    input: str = "-"
    prefixes: list[str] = field(default_factory=list)
    """Empty where the command names none."""
    comment_prefixes: list[str] = field(default_factory=list)
    never: list[str] = field(default_factory=list)
    """The patterns of `--implicit-check-not`."""
    variables: Variables = field(default_factory=dict)
    scope: Scope = field(default_factory=Scope)
    switches: dict[str, bool] = field(default_factory=lambda: dict.fromkeys(_SWITCHES, False))


def parse_check_flags(arguments: Sequence[str]) -> CheckFlags:
    flags, paths, rest = CheckFlags(), [], iter(arguments)
    for argument in rest:
        name, equals, value = re.sub("^--?", "", argument).partition("=")
        try:
            if not argument.startswith("-"):
                paths.append(argument)
            elif name.startswith("D") and equals:
                _define(flags, name[1:], value)
            elif name in _SWITCHES or name in _SHAPE_THE_REPORT:
                flags.switches[name] = boolean(value)
            else:
                _set_value(flags, name, value if equals else next(rest, ""))
        except ValueError as error:
            raise UsageError(f"invalid option '{argument}': {error}") from None
    if len(paths) != 1:
        raise UsageError("FileCheck takes one file of checks, such as %s")
    flags.checks = paths[0]
    flags.comment_prefixes = flags.comment_prefixes or ["COM", "RUN"]
    for prefix, uses in Counter([*(flags.prefixes or ["CHECK"]), *flags.comment_prefixes]).items():
        if not re.fullmatch(r"[\w-]+", prefix, re.ASCII):
            raise UsageError(f"'{prefix}' is not a valid prefix for FileCheck")
        if uses > 1:
            raise UsageError(f"'{prefix}' must be unique among check and comment prefixes")
    return flags


def _define(flags: CheckFlags, name: str, value: str) -> None:
    if name.startswith("#"):
        block = Block(f"{name[1:]}:{value}", flags.scope)
        if not block.has_expression:
            raise ValueError("it has no value")
        flags.variables[block.defines] = block.value(flags.variables)
    elif re.fullmatch(NAME, name):
        flags.scope.declare_string(name)
        flags.variables.setdefault(name, value)  # FileCheck keeps the first
    else:
        raise ValueError("invalid variable name")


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
    elif not re.fullmatch(_VALUES_THAT_SHAPE_THE_REPORT[name], value):
        raise ValueError(f"'{value}' is not one of its values")
