"""`transformd target`: this machine as a target; and the flags for targets, devices and knobs."""

from __future__ import annotations

import json
import re
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from transformd.interpreter.tuning.knobs import KnobValue
from transformd.ir.core import Limits
from transformd.service import host, json_objects
from transformd.service.cli import files

_PIECES = re.compile(r'"(?:[^"\\]|\\.)*"?|->|.', re.DOTALL)
_NESTING = dict.fromkeys("[{(<", 1) | dict.fromkeys("]})>", -1)


def main(arguments: Sequence[str]) -> int:
    description = "Prints this machine's cores, vector width and cache sizes, as a target."
    ArgumentParser(prog="transformd target", description=description).parse_args(arguments)
    print(json.dumps(host.describe(), indent=2))
    return 0


def read_target(name: str) -> dict[str, Any] | str:
    """`host`, or a file that holds a JSON object or #dlti text."""
    if name == "host":
        return host.describe()
    text = files.read_text(name)
    if not text.lstrip().startswith("{"):
        return text
    if max(_depths(text)) > (most := Limits().nesting):
        raise ArgumentTypeError(f"{name}: exceeded the limit of {most} levels of nesting")
    try:
        found: dict[str, Any] = json_objects.loads(text)
    except json.JSONDecodeError as error:
        raise ArgumentTypeError(f"{name}:{error.lineno}:{error.colno}: {error.msg}") from None
    except ValueError as error:
        raise ArgumentTypeError(f"{name}: {error}") from None
    return found


def device(text: str) -> dict[str, str | None]:
    name, equals, capability = text.partition("=")
    return {"name": name, "description": f"compute capability: {capability}" if equals else None}


def knob_values(text: str) -> tuple[str, list[KnobValue]]:
    """`NAME=8,16` or `NAME=[4, 8],[8, 8]`. A value that is not JSON is a string."""
    name, equals, values = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"expected NAME=VALUE, got '{text}'")
    return name, [_value(each.strip()) for each in _split(values)]


def _depths(text: str) -> Iterator[int]:
    """How many brackets are open after each of the text's `_PIECES`."""
    return accumulate(_NESTING.get(piece, 0) for piece in _PIECES.findall(text))


def _split(values: str) -> list[str]:
    """At the commas outside brackets and quotes, since an option may be a list."""
    parts: list[list[str]] = [[]]
    for piece, depth in zip(_PIECES.findall(values), _depths(values), strict=True):
        if piece == "," and depth <= 0:
            parts.append([])
        else:
            parts[-1].append(piece)
    return ["".join(part) for part in parts]


def knob_value(text: str) -> tuple[str, KnobValue]:
    name, _ = knob_values(text)
    return name, _value(text.partition("=")[2])


def _value(text: str) -> KnobValue:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return text
    return found if isinstance(found, KnobValue) else text
