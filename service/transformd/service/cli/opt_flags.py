"""mlir-opt's command line: one dash or two, and any flag that is not known here names a pass."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from transformd.interpreter.passes.pipeline import boolean
from transformd.service.expectations import SPLIT_MARKER

SWITCHES = {
    "allow-unregistered-dialect": "accepted; unknown dialects always pass in generic form",
    "help": "show this text",
    "mlir-disable-threading": "accepted; a run uses one thread",
    "mlir-print-local-scope": "print maps in place, with no aliases",
    "mlir-print-op-generic": "print the generic form",
    "verify-diagnostics": "check diagnostics against the expected-* comments",
    "verify-each": "accepted; the verifier is always on",
}
VALUED = {
    "check": "auto, on or off: compare the numbers before and after",
    "o": "write the IR to this file",
    "pass-pipeline": "run a pipeline, such as builtin.module(canonicalize,cse)",
    "transform-preload-library": "transform-library-paths=FILE,...: load named sequences",
}


class UsageError(Exception):
    pass


@dataclass
class Flags:
    input: str = "-"
    switches: set[str] = field(default_factory=set)
    values: dict[str, str] = field(default_factory=dict)
    passes: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)
    split_marker: str | None = None


def parse_flags(arguments: Sequence[str]) -> Flags:
    flags, inputs, rest = Flags(), [], iter(arguments)
    for argument in rest:
        name, equals, value = argument.lstrip("-").partition("=")
        if argument == "-" or not argument.startswith("-"):
            inputs.append(argument)
        elif name in SWITCHES or name == "h":
            _set_switch(flags, "help" if name == "h" else name, value)
        elif name == "split-input-file":
            flags.split_marker = value or SPLIT_MARKER
        elif name in VALUED:
            given = value if equals else next(rest, None)
            if given is None:
                raise UsageError(f"the option '{argument}' needs a value")
            _set_value(flags, name, given)
        elif name.startswith("mlir-"):
            raise UsageError(f"the option '--{name}' is not supported")
        else:
            flags.passes.append(f"{name}{{{value}}}" if value else name)
    if len(inputs) > 1:
        raise UsageError("too many positional arguments: give one input file")
    flags.input = inputs[0] if inputs else "-"
    return flags


def _set_switch(flags: Flags, name: str, value: str) -> None:
    try:
        (flags.switches.add if boolean(value) else flags.switches.discard)(name)
    except ValueError as error:
        raise UsageError(f"invalid value '{value}' for '--{name}': {error}") from None


def _set_value(flags: Flags, name: str, value: str) -> None:
    if name == "pass-pipeline":
        flags.passes.append(value)
    elif name == "transform-preload-library":
        flags.libraries += value.removeprefix("transform-library-paths=").split(",")
    elif name == "check" and value not in ("auto", "on", "off"):
        raise UsageError(f"invalid value '{value}' for '--check': expected auto, on or off")
    else:
        flags.values[name] = value


def usage(passes: Sequence[str]) -> str:
    rows = {f"--{name}": text for name, text in SWITCHES.items()}
    rows |= {f"--{name}=VALUE": text for name, text in VALUED.items()}
    rows["--split-input-file[=MARKER]"] = "run each part of the file on its own"
    lines = [f"  {name:44} {text}" for name, text in sorted(rows.items())]
    return "\n".join(
        [
            "usage: transformd opt [OPTIONS] [PASSES] [FILE]\n\noptions, with one dash or two:",
            *lines,
            "\npasses, as --NAME or --NAME='OPTION=VALUE ...':",
            *(f"  --{name}" for name in passes),
        ]
    )
