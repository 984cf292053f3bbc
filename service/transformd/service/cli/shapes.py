"""The `--shapes` option."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from argparse import ArgumentParser

_SIZES = "(-?[0-9]{1,18}(x[0-9]{1,18})*)?"
SHAPES = rf"\S+={_SIZES}(,{_SIZES})*"


def add_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--shapes",
        action="append",
        default=[],
        type=parse,
        metavar="F=4x8,,16",
        help="the sizes of the arguments of @F; an empty one is left to be chosen",
    )


def parse(text: str) -> tuple[str, list[list[int]]]:
    from argparse import ArgumentTypeError

    if not re.fullmatch(SHAPES, text):
        raise ArgumentTypeError(f"expected a function and its sizes, such as f=4x8,8x2: {text}")
    name, _, listed = text.rpartition("=")
    shapes = listed.split(",")
    return name.removeprefix("@"), [[int(n) for n in shape.split("x") if n] for shape in shapes]
