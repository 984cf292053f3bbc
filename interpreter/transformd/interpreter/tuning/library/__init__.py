"""The schedules that ship with the product. Each file declares what it takes from the others."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

FAMILIES = ("matmul", "convolution", "elementwise", "reduction")

_START = "module attributes {transform.with_named_sequence} {\n"
_DECLARATIONS = re.compile(r"  // Defined in (\w+)\.mlir\.\n(?:  \S+ private .*\n)+\n?")


@cache
def source(name: str) -> str:
    return files(__package__).joinpath(f"{name}.mlir").read_text()


def bundle(families: Iterable[str], main: str = "") -> str:
    """One script that needs no other, with its comments. `main` is put first."""
    names = list(dict.fromkeys(families))
    for name in names:
        names += [each for each in _DECLARATIONS.findall(source(name)) if each not in names]
    aliases: dict[str, None] = {}
    parts = [main] if main else []
    for name in names:
        head, _, body = source(name).partition(_START)
        lines = head.splitlines(keepends=True)
        aliases |= dict.fromkeys(line for line in lines if line.startswith("!"))
        comment = "".join(f"  {line}" for line in lines if line.startswith("//"))
        parts.append(f"{comment}\n{_DECLARATIONS.sub('', body).removesuffix('}' + chr(10))}")
    return "".join([*aliases, "\n", _START, "\n".join(parts), "}\n"])
