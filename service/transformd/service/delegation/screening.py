"""Decides what mlir-opt may run. It has passes that read and write files or start programs."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from transformd.interpreter.ops import upstream_ops
from transformd.interpreter.passes.catalog import pass_names, upstream_passes
from transformd.interpreter.passes.pipeline import Stage
from transformd.ir.core import (
    ArrayAttr,
    Attribute,
    Budget,
    DiagnosticError,
    FloatAttr,
    IntegerAttr,
    Location,
    StringAttr,
    UnitAttr,
    Unsupported,
)
from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.core.location_attributes import FileLoc
from transformd.ir.text import Parser
from transformd.ir.text.scanner import ScannedSource
from transformd.service.delegation.generic_form import place_of

PIPELINE = "--pass-pipeline="
_INTERPRETER = "transform-interpreter"
_INTERPRETER_OPTIONS = ("entry-point", "debug-payload-root-tag", "debug-bind-trailing-args")
_PLAIN_VALUE = re.compile(r"[\w$#^.,:+-]*", re.ASCII)  # it cannot end an option or a pass
_WORD = re.compile(r"\w[\w-]*", re.ASCII)
_HOW_TO_ALLOW = "the operator can list a tool's own passes and ops in `--mlir-opt-allow FILE`"
_NOWHERE = FileLoc("payload", (0, 0), (0, 0))
# In the generic form every op starts a line, so no attribute can hide one.
_TRANSFORM_OP = re.compile(
    r'^ *(?:%[^"\n]* = )?"(transform\.[^"\n]*)"\([^)\n]*\)(.*)', re.MULTILINE
)


@dataclass(frozen=True)
class Allowed:
    """The passes that may run, each with the options that it may be given, and transform ops."""

    passes: Mapping[str, Sequence[str]]
    ops: frozenset[str] = frozenset()
    """Besides MLIR 22's."""

    @staticmethod
    @cache
    def upstream() -> Allowed:
        return Allowed({}).with_file(str(Path(__file__).with_name("allowed_passes.txt")))

    def with_file(self, path: str | None) -> Allowed:
        """A line is a transform op, or a pass and its options. `#` starts a comment."""
        if path is None:
            return self
        passes, ops = dict(self.passes), set(self.ops)
        for number, line in enumerate(Path(path).read_text("utf-8-sig").splitlines(), 1):
            name, *options = line.partition("#")[0].split() or [""]
            if name.startswith("transform.") and not options:
                ops.add(name)
            elif name and all(map(_WORD.fullmatch, [name, *options])):
                passes[name] = [*passes.get(name, ()), *options]
            elif name:
                wanted = "a transform op, or a pass and its options with no dashes in front"
                raise OSError(f"{path}:{number}: expected {wanted}")
        return Allowed(passes, frozenset(ops))

    def flags(self, stages: Sequence[Stage]) -> list[str]:
        """The flags for a pipeline, written afresh from the parts that are allowed."""
        if all(stage.inner is None for stage in stages):  # as flags, passes nest by themselves
            return [f"--{stage.name}={self._options(stage)}" for stage in stages]
        inner = [
            each
            for stage in stages
            for each in ((stage.inner or ()) if stage.name == "builtin.module" else [stage])
        ]
        return [f"{PIPELINE}builtin.module({','.join(map(self._spell, inner))})"]

    def _spell(self, stage: Stage) -> str:
        if stage.inner is None:
            return f"{stage.name}{{{self._options(stage)}}}"
        return f"{stage.name}({','.join(map(self._spell, stage.inner))})"

    def _options(self, stage: Stage) -> str:
        known = ChainMap({_INTERPRETER: _INTERPRETER_OPTIONS}, self.passes)  # type: ignore[arg-type]
        _check_pass(stage.name, stage.options, known, stage.location)
        return " ".join(f"{key}={value}" if value else key for key, value in stage.options.items())

    def screen(self, generic: str) -> None:
        """Refuses a text whose script could run more than is allowed."""
        for found in _TRANSFORM_OP.finditer(generic) if '"transform.' in generic else ():
            name, rest = found.groups()
            try:
                if name not in upstream_ops() and name not in self.ops:
                    raise Unsupported(
                        f"'{name}' is not allowed in mlir-opt", Location(), _HOW_TO_ALLOW
                    )
                if name == "transform.apply_registered_pass":
                    self._check_registered_pass(rest)
            except DiagnosticError as error:
                refusal, at = (
                    error.diagnostic,
                    Location(declared=place_of(rest, generic) or _NOWHERE),
                )
                raise Unsupported(refusal.message, at, refusal.help) from None

    def _check_registered_pass(self, properties: str) -> None:
        p = Parser(ScannedSource("", properties), Budget())
        p.expect("<")
        entries = p.dictionary()
        given, options = entries.get("pass_name"), getattr(entries.get("options"), "mapping", {})
        name = given.value if isinstance(given, StringAttr) else ""
        # A param is known only at run time, and its text could set any option of its pass.
        takes_params = name != "inline" and name in self.upstream().passes
        texts = {key: _option_text(value, takes_params) for key, value in options.items()}
        _check_pass(name, texts, self.passes, Location())


def _check_pass(
    name: str, options: Mapping[str, str], known: Mapping[str, Sequence[str]], location: Location
) -> None:
    if name not in known:
        advice = did_you_mean(name, [*known, *pass_names()]) or _HOW_TO_ALLOW
        if name in upstream_passes():
            advice = (
                "test passes, and those that touch files, start tools or nest pipelines, are not"
            )
        elif name in pass_names():
            advice = "only the builtin engine has it"
        raise Unsupported(f"the pass '{name}' is not allowed in mlir-opt", location, advice)
    for key, value in options.items():
        if key not in known[name]:
            advice = f"the allowed options are: {', '.join(known[name]) or 'none'}"
            raise Unsupported(
                f"the option '{key}' of the pass '{name}' is not allowed", location, advice
            )
        if not _PLAIN_VALUE.fullmatch(value):
            advice = "a value may hold letters, digits and the signs _$#^.,:+-"
            raise Unsupported(f"the value of the option '{key}' is not allowed", location, advice)


def _option_text(value: Attribute, takes_params: bool) -> str:
    if isinstance(value, ArrayAttr):
        return ",".join(_option_text(each, takes_params) for each in value.elements)
    if isinstance(value, StringAttr | IntegerAttr | FloatAttr):
        return str(value.value)
    is_param = takes_params and value.text.startswith("#transform.param_operand<")
    return "" if is_param or isinstance(value, UnitAttr) else value.text
