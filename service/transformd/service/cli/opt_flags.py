"""mlir-opt's command line: one dash or two, and any flag that is not known here names a pass."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from transformd.interpreter.passes.catalog import options_of
from transformd.interpreter.passes.pipeline import boolean, parse_pipeline, unwrap
from transformd.interpreter.passes.registered.transform_preload_library import preloaded_paths
from transformd.ir.core import InvalidIR
from transformd.ir.core.diagnostics import did_you_mean
from transformd.service.cli.backend import ENGINES, OPTIONS
from transformd.service.cli.shapes import SHAPES
from transformd.service.expectations import SPLIT_MARKER

SWITCHES = {
    "dump-pass-pipeline": "print the passes that will run",
    "emit-bytecode": "write bytecode in place of text; it needs --mlir-opt",
    "help": "show this text",
    "mlir-disable-diagnostic-notes": "leave out the notes of each diagnostic",
    "mlir-print-debuginfo": "print the location of each op and block argument",
    "mlir-print-ir-after-all": "print the IR after each pass",
    "mlir-print-ir-after-change": "print it after a pass only if the pass changed it",
    "mlir-print-ir-after-failure": "print it after a pass only if the pass failed",
    "mlir-print-ir-before-all": "print the IR before each pass",
    "mlir-print-ir-module-scope": "print the whole module around a nested pass",
    "mlir-print-local-scope": "print everything in place, with no aliases or resources",
    "mlir-print-op-generic": "print the generic form",
    "mlir-print-unique-ssa-ids": "never reuse a value's number in another region",
    "mlir-timing": "print the time that each pass took",
    "show-dialects": "list the dialects that are built in",
    "verify-roundtrip": "fail unless the input and the result print and read back",
    "version": "show the version",
}
VALUED = {
    **OPTIONS,
    "check": "auto, on or off: compare the numbers before and after",
    "mlir-diagnostic-verbosity-level": "errors, warnings or remarks: the least that is shown",
    "mlir-elide-elementsattrs-if-larger": "elide constants of more elements, but not splats",
    "mlir-elide-resource-strings-if-larger": "leave out resources of more characters",
    "mlir-print-elementsattrs-with-hex-if-larger": "print larger constants in hex; -1 for never",
    "mlir-print-ir-after": "print the IR after the passes of these names",
    "mlir-print-ir-before": "print the IR before the passes of these names",
    "o": "write the IR to this file",
    "output-split-marker": "what stands between the outputs of a split file",
    "pass-pipeline": "run a pipeline, such as builtin.module(canonicalize,cse); also -p",
    "shapes": "the sizes to check with, such as 'f=4x8,8x2 g=16'",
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
    "verify-each",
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
_ALIASES = {"h": "help", "p": "pass-pipeline"}
_PRELOAD = "transform-preload-library"
_WORD = re.compile(r"""(?:\\.|'(?:\\.|[^'\\])*'?|"(?:\\.|[^"\\])*"?|\S)+""", re.DOTALL)
_QUOTING = re.compile(r"""\\(.)|'((?:\\.|[^'\\])*)'?|"((?:\\.|[^"\\])*)"?""", re.DOTALL)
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
    """The files and folders that its passes load."""

    def dumped(self, side: str) -> list[str]:
        """The names of the passes "before" or "after" which the IR is printed."""
        flag = f"mlir-print-ir-{side}"
        if self.switches & {f"{flag}-all", f"{flag}-failure"}:
            return ["*"]
        return self.values[flag].split(",") if flag in self.values else []

    def number(self, name: str, default: int | None = None) -> int | None:
        """None stands for no bound, as -1 does."""
        if name not in self.values:
            return default
        return None if self.values[name] == "-1" else int(self.values[name])


def with_files_expanded(
    arguments: Sequence[str], read: Callable[[str], str], within: tuple[str, ...] = ()
) -> Iterator[str]:
    """`@FILE` stands for the words in that file, which are quoted as for LLVM's tools."""

    def unquoted(found: re.Match[str]) -> str:
        return found[1] or re.sub(r"(?s)\\(.)", r"\1", found[2] or found[3] or "")

    for argument in arguments:
        if not argument.startswith("@"):
            yield argument
        elif argument in within:
            raise UsageError(f"recursive expansion of: '{argument[1:]}'")
        else:
            words = [_QUOTING.sub(unquoted, word) for word in _WORD.findall(read(argument[1:]))]
            yield from with_files_expanded(words, read, (*within, argument))


def parse_flags(arguments: Sequence[str]) -> Flags:
    flags, inputs, rest = Flags(), [], iter(arguments)
    for argument in rest:
        name, equals, value = argument.lstrip("-").partition("=")
        name = _ALIASES.get(name, name)
        if argument == "-" or not argument.startswith("-"):
            inputs.append(argument)
        elif name in SWITCHES or name in WITHOUT_EFFECT:
            _set_switch(flags, name, value)
        elif name in OPTIONALLY_VALUED:
            _set_value(flags, name, value or _DEFAULTS[name])
        elif name in VALUED:
            given = value if equals else next(rest, None)
            if given is None:
                raise UsageError(f"the option '{argument}' needs a value")
            _set_value(flags, name, given)
        elif name == _PRELOAD:
            flags.passes.append(_preloading(value))
        elif name.startswith(_NOT_BUILT):
            near = did_you_mean(name, [*SWITCHES, *VALUED])
            raise UsageError(f"the option '--{name}' is not supported{f'; {near}' if near else ''}")
        else:
            flags.passes.append(f"{name}{{{value}}}" if value else name)
    if len(inputs) > 1:
        raise UsageError("too many positional arguments: give one input file")
    flags.input = inputs[0] if inputs else "-"
    if pipeline := flags.values.get("pass-pipeline"):
        if flags.passes:
            raise UsageError("'-pass-pipeline' option can't be used with individual pass options")
        flags.passes.append(_anchored(pipeline))
    for text in flags.passes:
        if _PRELOAD in text:
            with suppress(InvalidIR):  # the run reports it
                flags.libraries += preloaded_paths(parse_pipeline(text))
    return flags


def _preloading(value: str) -> str:
    paths = unwrap(value.removeprefix("transform-library-paths="))
    quote = "" if re.fullmatch(r"[\w.,/-]*", paths) else '"' if "'" in paths else "'"
    return f"{_PRELOAD}{{transform-library-paths={quote}{paths}{quote}}}"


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
    if name in ("mlir-print-ir-after", "mlir-print-ir-before"):
        for each in value.split(","):
            if options_of(each) is None:
                raise UsageError(f"for the --{name} option: Cannot find option named '{each}'!")
        value = ",".join(filter(None, [flags.values.get(name), value]))
    flags.values[name] = value


def usage(passes: Sequence[str]) -> str:
    rows = {f"--{name}": text for name, text in SWITCHES.items()}
    rows |= {f"--{name}=VALUE": text for name, text in VALUED.items()}
    rows |= {f"--{name}[=VALUE]": text for name, text in OPTIONALLY_VALUED.items()}
    lines = [f"  {name:52} {text}" for name, text in sorted(rows.items())]
    return "\n".join(
        [
            "usage: transformd opt [OPTIONS] [PASSES] [@FLAGS] [FILE]\n",
            "options, with one dash or two:",
            *lines,
            "\naccepted, with no effect:",
            *(f"  --{name}" for name in WITHOUT_EFFECT),
            "\npasses, as --NAME or --NAME='OPTION=VALUE ...':",
            *(f"  --{name}" for name in passes),
        ]
    )
