"""Turns the text of a pipeline into passes, and refuses what is wrong before any work is done."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from transformd.interpreter.passes import options
from transformd.interpreter.passes.catalog import find_pass, pass_names
from transformd.interpreter.passes.declare import Nest, Pass, Pipeline, Registered
from transformd.interpreter.passes.pipeline import Stage, parse_pipeline
from transformd.ir.core import InvalidIR, Location, Unsupported
from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.define import registry

MODULE = "builtin.module"
ANY = "any"

Schedule = list[Pass | Nest]


def schedule(stages: Iterable[Stage], anchor: str = MODULE) -> Schedule:
    """The passes to run on an op called `anchor`, with named pipelines spelled out.

    As on mlir-opt's command line, a pass nests by itself unless it stands inside `op(...)`. An
    outermost `builtin.module(...)` names the module itself.
    """
    found: Schedule = []
    for stage in stages:
        if stage.inner is not None and stage.name == anchor == MODULE:
            for inner in stage.inner:
                _add(found, _read(inner), anchor, inner.location, may_nest=False)
        else:
            _add(found, _read(stage), anchor, stage.location, may_nest=True)
    return found


def print_pipeline(passes: Sequence[Pass | Nest], anchor: str = MODULE) -> str:
    """Text that reads back as the same passes, with every option that has a value."""
    return str(Nest(anchor, passes))


def _read(stage: Stage) -> Registered | Nest:
    if stage.inner is not None:
        inner: Schedule = []
        for each in stage.inner:
            _add(inner, _read(each), stage.name, each.location, may_nest=False)
        return Nest(stage.name, inner)
    kind = find_pass(stage.name)
    if kind is None:
        raise Unsupported(
            f"the pass '{stage.name}' is not supported by the builtin engine",
            stage.location,
            did_you_mean(stage.name, pass_names()) or f"the passes are: {', '.join(pass_names())}",
        )
    given = {key.replace("-", "_"): _option(stage, kind, key) for key in stage.options}
    try:
        return kind(**given)
    except ValueError as error:
        raise InvalidIR(f"invalid options for '{stage.name}': {error}", stage.location) from None


def _option(stage: Stage, kind: type[Registered], key: str) -> Any:
    types = kind.option_types()
    if key not in types:
        raise Unsupported(
            f"the option '{key}' of the pass '{stage.name}' is not supported",
            stage.location,
            f"its options are: {', '.join(types) or 'none'}",
        )
    try:
        return options.read(types[key], stage.options[key])
    except ValueError as error:
        message = f"invalid value '{stage.options[key]}' for the option '{key}': {error}"
        raise InvalidIR(message, stage.location) from None


def _add(
    found: Schedule, item: Registered | Nest | str, anchor: str, at: Location, *, may_nest: bool
) -> None:
    if isinstance(item, str):
        for stage in parse_pipeline(item):
            _add(found, _read(stage), anchor, at, may_nest=True)
    elif isinstance(item, Pipeline):
        for each in item.passes():
            _add(found, each, MODULE if anchor == ANY else anchor, at, may_nest=True)
    elif isinstance(item, Nest):
        last = found[-1] if found else None
        if isinstance(last, Nest) and last.anchor == item.anchor != ANY:
            found[-1] = Nest(item.anchor, [*last.inner, *item.inner])
        else:
            found.append(item)
    else:
        assert isinstance(item, Pass)
        if _fits(item, anchor):
            found.append(item)
        elif isinstance(item.anchor, str) and may_nest:
            _add(found, Nest(item.anchor, [item]), anchor, at, may_nest=True)
        else:
            raise _misplaced(item, anchor, at)


def _fits(item: Pass, anchor: str) -> bool:
    if anchor == ANY or item.anchor in (None, anchor):
        return True
    if not isinstance(item.anchor, type):
        return False
    kind = registry.find_op(anchor)
    return kind is None or issubclass(kind, item.anchor)


def _misplaced(item: Pass, anchor: str, at: Location) -> InvalidIR:
    kind, where = type(item).__name__, f"on a PassManager intended to run on '{anchor}'"
    if isinstance(item.anchor, str):
        return InvalidIR(
            f"Can't add pass '{kind}' restricted to '{item.anchor}' {where}, did you intend to "
            "nest?",
            at,
            f"write {item.anchor}({item.name})",
        )
    return InvalidIR(
        f"unable to schedule pass '{kind}' {where}!", at, f"nest it, as in func.func({item.name})"
    )
