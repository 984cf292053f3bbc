"""Reads and runs pass pipelines."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from transformd.ir.core import InvalidIR, Location, Operation, Unsupported
from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.core.source import Source
from transformd.ir.rewrite import Rewriter

if TYPE_CHECKING:
    from lark import Lark

_ONE_PLAIN_PASS = re.compile(r"([\w-]+)(?:\{((?:[\w-]++(?:=[\w.,-]*+)?(?: |(?=\})))*+)\})?")


class Pass(NamedTuple):
    """`run` gets the rewriter, the op, and each given option as a keyword with underscores.

    `options` turn each option's text into its value, and raise ValueError if it has none.
    A pass with a `promise` is right only if that holds, and `run` says whether it changed anything.
    """

    run: Callable[..., object]
    options: Mapping[str, Callable[[str], Any]] = {}
    promise: str | None = None


class Stage(NamedTuple):
    """A pass, or with `inner`, a pipeline for each op called `name`."""

    name: str
    location: Location
    options: Mapping[str, str] = {}
    inner: Sequence[Stage] | None = None


def boolean(text: str) -> bool:
    if text.lower() not in ("", "1", "true", "0", "false"):
        raise ValueError("expected true or false")
    return text.lower() in ("", "1", "true")


@cache
def _grammar() -> Lark:
    from lark import Lark

    return Lark.open("pipeline.lark", rel_to=__file__, parser="lalr")


def parse_pipeline(text: str) -> list[Stage]:
    source = Source("passes", text)
    if plain := _ONE_PLAIN_PASS.fullmatch(text):  # loading lark takes longer than a small job
        pairs = [option.partition("=") for option in (plain[2] or "").split()]
        return [Stage(plain[1], Location(source), {key: value for key, _, value in pairs})]
    from lark import UnexpectedInput

    try:
        return _stages(_grammar().parse(text).children[0], source)
    except UnexpectedInput as error:
        where = Location(source, max(error.pos_in_stream or 0, 0))
        example = (
            "a pipeline looks like builtin.module(func.func(canonicalize{top-down=false}),cse)"
        )
        raise InvalidIR("failed to parse the pass pipeline", where, example) from None


def _stages(tree: Any, source: Source) -> list[Stage]:
    stages = []
    for item in tree.children:
        name, *rest = item.children
        location = Location(source, name.start_pos)
        if item.data == "nest":
            stages.append(Stage(str(name), location, inner=_stages(rest[0], source)))
        else:
            pairs = [str(option.children[0]).partition("=") for option in rest]
            stages.append(Stage(str(name), location, {k: _unwrap(v) for k, _, v in pairs}))
    return stages


def _unwrap(value: str) -> str:
    return value[1:-1] if value[:1] + value[-1:] in ('""', "''", "{}") else value


def prepare(
    stages: Sequence[Stage], passes: Mapping[str, Pass], promise: Callable[[str], object]
) -> Callable[[Rewriter, Operation], None]:
    """Refuses unknown passes and options now, before any work is done."""
    runs = [_prepare(stage, passes, promise) for stage in stages]

    def run(rewriter: Rewriter, op: Operation) -> None:
        for each in runs:
            each(rewriter, op)

    return run


def _prepare(
    stage: Stage, passes: Mapping[str, Pass], promise: Callable[[str], object]
) -> Callable[[Rewriter, Operation], object]:
    if stage.inner is not None:
        inner = prepare(stage.inner, passes, promise)

        def run_nested(rewriter: Rewriter, op: Operation) -> None:
            if op.name == stage.name and op.parent is None:  # the pipeline's own anchor
                return inner(rewriter, op)
            for child in [each for region in op.regions for b in region.blocks for each in b]:
                if stage.name in (child.name, "any") and child.regions:
                    inner(rewriter, child)
            return None

        return run_nested
    found = passes.get(stage.name)
    if found is None:
        raise Unsupported(
            f"the pass '{stage.name}' is not supported by the builtin engine",
            stage.location,
            did_you_mean(stage.name, passes) or f"the passes are: {', '.join(sorted(passes))}",
        )
    options = {key.replace("-", "_"): _option(stage, found, key) for key in stage.options}

    def run(rewriter: Rewriter, op: Operation) -> None:
        if found.run(rewriter, op, **options) and found.promise:
            promise(found.promise)

    return run


def _option(stage: Stage, found: Pass, key: str) -> Any:
    if key not in found.options:
        raise Unsupported(
            f"the option '{key}' of the pass '{stage.name}' is not supported",
            stage.location,
            f"its options are: {', '.join(found.options) or 'none'}",
        )
    try:
        return found.options[key](stage.options[key])
    except ValueError as error:
        message = f"invalid value '{stage.options[key]}' for the option '{key}': {error}"
        raise InvalidIR(message, stage.location) from None
