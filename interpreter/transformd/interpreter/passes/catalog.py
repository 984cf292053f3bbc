"""The passes that a pipeline may name."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cache

from transformd.interpreter.passes.declare import Registered
from transformd.ir.define import registry


def find_pass(name: str) -> type[Registered] | None:
    """Loads only the module that declares it."""
    kind: type[Registered] | None = registry.find_pass(name)
    return kind


def pass_names() -> list[str]:
    """Loads none of them."""
    return registry.pass_names()


def options_of(name: str) -> Collection[str] | None:
    """The options that MLIR 22 or a plugin gives a pass, built or not. None if there is no pass."""
    kind, upstream = find_pass(name), upstream_passes().get(name)
    return [*dict.fromkeys([*(upstream or ()), *kind.option_types()])] if kind else upstream


@cache
def upstream_passes() -> dict[str, list[str]]:
    """The passes that MLIR 22 has, each with its options."""
    with open(os.path.join(os.path.dirname(__file__), "upstream_passes.txt")) as lines:
        return {name: options for name, *options in map(str.split, lines)}
