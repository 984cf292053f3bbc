"""mlir-opt's command line: one dash or two, and any flag that is not known here names a pass."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from transformd.interpreter.passes.pipeline import boolean
from transformd.ir.core.diagnostics import did_you_mean
from transformd.service.cli.backend import ENGINES, OPTIONS
from transformd.service.cli.shapes import SHAPES
from transformd.service.expectations import SPLIT_MARKER

SWITCHES = {
    "emit-bytecode": "write bytecode in place of text; it needs --mlir-opt",
    "help": "show this text",
    "mlir-disable-diagnostic-notes": "leave out the notes of each diagnostic",
    "mlir-print-debuginfo": "print the location of each op and block argument",
    "mlir-print-local-scope": "print everything in place, with no aliases or resources",
    "mlir-print-op-generic": "print the generic form",
    "mlir-print-unique-ssa-ids": "never reuse a value's number in another region",
    "version": "show the version",
}
VALUED = {
    **OPTIONS,
    "check": "auto, on or off: compare the numbers before and after",
    "mlir-diagnostic-verbosity-level": "errors, warnings or remarks: the least that is shown",
    "mlir-elide-elementsattrs-if-larger": "elide constants of more elements, but not splats",
    "mlir-elide-resource-strings-if-larger": "leave out resources of more characters",
    "mlir-print-elementsattrs-with-hex-if-larger": "print larger constants in hex; -1 for never",
    "o": "write the IR to this file",
    "output-split-marker": "what stands between the outputs of a split file",
    "pass-pipeline": "run a pipeline, such as builtin.module(canonicalize,cse)",
    "shapes": "the sizes to check with, such as 'f=4x8,8x2 g=16'",
    "transform-preload-library": "transform-library-paths=FILE,...: load named sequences",
}
OPTIONALLY_VALUED = {
    "split-input-file": "run each part of the file on its own; the value is the marker",
    "verify-diagnostics": "check the expected-* comments; the value is all or only-expected",
}
WITHOUT_EFFECT = (
    "allow-unregistered-dialect",
    "color",
    "mlir-disable-threading",
    "mlir-pass-statistics",
    "mlir-print-assume-verified",
    "mlir-print-op-on-diagnostic",
    "mlir-print-stacktrace-on-diagnostic",
    "mlir-timing",
    "verify-each",
    "verify-roundtrip",
)
"""Accepted, since they change neither standard output nor the exit code of a sound run."""

_VALUE_PATTERNS = {
    "check": "auto|on|off",
    "engine": "|".join(ENGINES),
    "mlir-diagnostic-verbosity-level": "errors|warnings|remarks",
    "mlir-elide-elementsattrs-if-larger": "[0-9]{1,18}",
    "mlir-elide-resource-strings-if-larger": "[0-9]{1,18}",
    "mlir-print-elementsattrs-with-hex-if-larger": "-1|[0-9]{1,18}",
    "shapes": rf"{SHAPES}( {SHAPES})*",
    "verify-diagnostics": "all|only-expected",
}
_DEFAULTS = {"split-input-file": SPLIT_MARKER, "verify-diagnostics": "all"}
_NOT_BUILT = ("mlir-", "emit-bytecode-", "no-implicit-module", "run-reproducer", "irdl-file")
_ANCHORED = re.compile(r"\s*([\w.]+)\s*(\(.*\))\s*", re.DOTALL)


class UsageError(Exception):
    pass


@dataclass
class Flags:
    input: str = "-"
    switches: set[str] = field(default_factory=set)
    values: dict[str, str] = field(default_factory=dict)
    passes: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)

    def number(self, name: str, default: int | None = None) -> int | None:
        """None stands for no bound, as -1 does."""
        if name not in self.values:
            return default
        return None if self.values[name] == "-1" else int(self.values[name])


def parse_flags(arguments: Sequence[str]) -> Flags:
    flags, inputs, rest = Flags(), [], iter(arguments)
    for argument in rest:
        name, equals, value = argument.lstrip("-").partition("=")
        if argument == "-" or not argument.startswith("-"):
            inputs.append(argument)
        elif name in SWITCHES or name in WITHOUT_EFFECT or name == "h":
            _set_switch(flags, "help" if name == "h" else name, value)
        elif name in OPTIONALLY_VALUED:
            _set_value(flags, name, value or _DEFAULTS[name])
        elif name in VALUED:
            given = value if equals else next(rest, None)
            if given is None:
                raise UsageError(f"the option '{argument}' needs a value")
            _set_value(flags, name, given)
        elif name.startswith(_NOT_BUILT):
            near = did_you_mean(name, [*SWITCHES, *VALUED])
            raise UsageError(f"the option '--{name}' is not supported{f'; {near}' if near else ''}")
        else:
            flags.passes.append(f"{name}{{{value}}}" if value else name)
    if len(inputs) > 1:
        raise UsageError("too many positional arguments: give one input file")
    flags.input = inputs[0] if inputs else "-"
    if pipeline := flags.values.get("pass-pipeline"):
        if flags.passes or flags.libraries:
            raise UsageError("'-pass-pipeline' option can't be used with individual pass options")
        flags.passes.append(_anchored(pipeline))
    return flags


def _anchored(pipeline: str) -> str:
    parts = _ANCHORED.fullmatch(pipeline)
    if not parts:
        raise UsageError(
            "expected pass pipeline to be wrapped with the anchor operation type, "
            "e.g. 'builtin.module(...)'"
        )
    if parts[1] not in ("any", "builtin.module"):
        raise UsageError(f"can't run '{parts[1]}' pass manager on 'builtin.module' op")
    return f"builtin.module{parts[2]}"


def _set_switch(flags: Flags, name: str, value: str) -> None:
    try:
        (flags.switches.add if boolean(value) else flags.switches.discard)(name)
    except ValueError as error:
        raise UsageError(f"invalid value '{value}' for '--{name}': {error}") from None


def _set_value(flags: Flags, name: str, value: str) -> None:
    pattern = _VALUE_PATTERNS.get(name)
    if pattern and not re.fullmatch(pattern, value):
        wanted = "a number" if "0-9" in pattern else f"one of {pattern.replace('|', ', ')}"
        raise UsageError(f"invalid value '{value}' for '--{name}': expected {wanted}")
    if name == "transform-preload-library":
        flags.libraries += value.removeprefix("transform-library-paths=").split(",")
    else:
        flags.values[name] = value


def usage(passes: Sequence[str]) -> str:
    rows = {f"--{name}": text for name, text in SWITCHES.items()}
    rows |= {f"--{name}=VALUE": text for name, text in VALUED.items()}
    rows |= {f"--{name}[=VALUE]": text for name, text in OPTIONALLY_VALUED.items()}
    lines = [f"  {name:52} {text}" for name, text in sorted(rows.items())]
    return "\n".join(
        [
            "usage: transformd opt [OPTIONS] [PASSES] [FILE]\n\noptions, with one dash or two:",
            *lines,
            "\naccepted, with no effect:",
            *(f"  --{name}" for name in WITHOUT_EFFECT),
            "\npasses, as --NAME or --NAME='OPTION=VALUE ...':",
            *(f"  --{name}" for name in passes),
        ]
    )
