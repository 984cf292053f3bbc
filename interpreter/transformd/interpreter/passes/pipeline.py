"""Reads the text of a pass pipeline."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from transformd.ir.core import InvalidIR, Location
from transformd.ir.core.source import Source

if TYPE_CHECKING:
    from lark import Lark

_ONE_PLAIN_PASS = re.compile(r"([\w-]+)(?:\{((?:[\w-]++(?:=[\w.,/-]*+)?(?: |(?=\})))*+)\})?")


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
            stages.append(Stage(str(name), location, {k: unwrap(v) for k, _, v in pairs}))
    return stages


def unwrap(value: str) -> str:
    return value[1:-1] if value[:1] + value[-1:] in ('""', "''", "{}") else value
