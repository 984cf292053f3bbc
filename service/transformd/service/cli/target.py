"""`transformd target`: this machine as a target; and the flags for targets, devices and knobs."""

from __future__ import annotations

import json
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence
from typing import Any

from transformd.interpreter.tuning.knobs import KnobValue
from transformd.service import host
from transformd.service.cli import files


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
    try:
        found: dict[str, Any] = json.loads(text)
    except json.JSONDecodeError as error:
        raise ArgumentTypeError(f"{name}:{error.lineno}:{error.colno}: {error.msg}") from None
    return found


def add_device_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--device",
        type=_device,
        action="append",
        dest="devices",
        metavar="NAME[=X.Y]",
        help="an entry of tf.devices, with a GPU's compute capability: /device:GPU:0=7.0",
    )


def _device(text: str) -> dict[str, str | None]:
    name, equals, capability = text.partition("=")
    return {"name": name, "description": f"compute capability: {capability}" if equals else None}


def knob_values(text: str) -> tuple[str, list[KnobValue]]:
    """`NAME=8,16`. A value that is not JSON is a string."""
    name, equals, values = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"expected NAME=VALUE, got '{text}'")
    return name, [_value(each.strip()) for each in values.split(",")]


def knob_value(text: str) -> tuple[str, KnobValue]:
    name, _ = knob_values(text)
    return name, _value(text.partition("=")[2])


def _value(text: str) -> KnobValue:
    try:
        found = json.loads(text)
    except ValueError:
        return text
    return found if isinstance(found, KnobValue) else text
