"""Decides what mlir-opt may run. It has passes that read and write files or start programs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from transformd.interpreter.ops import upstream_ops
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
from transformd.service.delegation.generic_form import unguarded

_INTERPRETER = "transform-interpreter"
_INTERPRETER_OPTIONS = ("entry-point", "debug-payload-root-tag", "debug-bind-trailing-args")
_PLAIN_VALUE = re.compile(r"[\w$#^.,:+-]*", re.ASCII)  # it cannot end an option or a pass
# In the generic form every op starts a line, so no attribute can hide one.
_TRANSFORM_OP = re.compile(
    r'^ *(?:%[^"\n]* = )?"(transform\.[^"\n]*)"\([^)\n]*\)(.*)', re.MULTILINE
)


@cache
def _allowed() -> Mapping[str, Sequence[str]]:
    lines = Path(__file__).with_name("allowed_passes.txt").read_text().splitlines()
    rows = [line.split() for line in lines if not line.startswith("#")]
    return {name: options for name, *options in rows}


def pipeline_flags(stages: Sequence[Stage]) -> list[str]:
    """The flags for a pipeline, written afresh from the parts that are allowed."""
    if all(stage.inner is None for stage in stages):  # as flags, passes nest by themselves
        return [f"--{stage.name}={_options(stage)}" for stage in stages]
    return [f"--pass-pipeline=builtin.module({','.join(_unanchored(stages))})"]


def _unanchored(stages: Sequence[Stage]) -> Iterator[str]:
    for stage in stages:
        yield from map(_spell, (stage.inner or ()) if stage.name == "builtin.module" else [stage])


def _spell(stage: Stage) -> str:
    if stage.inner is None:
        return f"{stage.name}{{{_options(stage)}}}"
    return f"{stage.name}({','.join(map(_spell, stage.inner))})"


def _options(stage: Stage) -> str:
    known = {**_allowed(), _INTERPRETER: _INTERPRETER_OPTIONS}
    _check_pass(stage.name, stage.options, known, stage.location)
    return " ".join(f"{key}={value}" if value else key for key, value in stage.options.items())


def _check_pass(
    name: str, options: Mapping[str, str], known: Mapping[str, Sequence[str]], location: Location
) -> None:
    if name not in known:
        advice = (
            did_you_mean(name, known)
            or "passes that touch files, start tools or nest pipelines are not"
        )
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


def screen(generic: str) -> None:
    """Refuses a text whose script could run more than is allowed."""
    for found in _TRANSFORM_OP.finditer(generic):
        name, rest = found.groups()
        try:
            if name not in upstream_ops():
                raise Unsupported(f"'{name}' is not allowed in mlir-opt", Location())
            if name == "transform.apply_registered_pass":
                _check_registered_pass(rest)
        except DiagnosticError as error:
            refusal = error.diagnostic
            raise Unsupported(refusal.message, _location(rest, generic), refusal.help) from None


def _check_registered_pass(properties: str) -> None:
    p = Parser(ScannedSource("", properties), Budget())
    p.expect("<")
    entries = p.dictionary()
    name, options = entries.get("pass_name"), getattr(entries.get("options"), "mapping", {})
    assert isinstance(name, StringAttr) or name is None
    texts = {key: _option_text(value, name.value if name else "") for key, value in options.items()}
    _check_pass(name.value if name else "", texts, _allowed(), Location())


def _option_text(value: Attribute, pass_name: str) -> str:
    if isinstance(value, ArrayAttr):
        return ",".join(_option_text(each, pass_name) for each in value.elements)
    if isinstance(value, StringAttr | IntegerAttr | FloatAttr):
        return str(value.value)
    # A param is known only at run time, and its text could set any option of its pass.
    is_param = value.text.startswith("#transform.param_operand<") and pass_name != "inline"
    return "" if is_param or isinstance(value, UnitAttr) else value.text


def _location(line: str, generic: str) -> Location:
    alias = re.search(r"loc\((#loc\d*)\)$", line)
    found = alias and re.search(rf'^{alias[1]} = loc\("(.*)":(\d+):(\d+)\)$', generic, re.MULTILINE)
    at = (int(found[2]), int(found[3])) if found else (0, 0)
    return Location(declared=FileLoc(unguarded(found[1]) if found else "payload", at, at))
