"""The flags of `run` and `sweep` that stand for fields of a request. The fields declare them."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Mapping, Sequence
from types import UnionType
from typing import Any, Literal, get_args, get_origin

from transformd.interpreter.request import declared
from transformd.service.cli import files, shapes, target

# For a field whose flag is not its value as it stands. An entry of a mapping is a pair.
_READERS: dict[str, Callable[[str], object]] = {
    "libraries": lambda path: (path, files.read_text(path)),
    "shapes": shapes.parse,
    "target": target.read_target,
    "devices": target.device,
    "knobs": target.knob_value,
}


def add_to(parser: ArgumentParser, *, is_sweep: bool = False) -> None:
    for field, about in declared():
        if about.flag and (about.in_sweep or not is_sweep):
            kind = _first_choice(field.type)
            options: dict[str, Any] = {"action": "store_true"}
            if get_origin(kind) is Literal:
                options = {"choices": get_args(kind)}
            elif kind is not bool:
                reader = _READERS.get(field.name, kind if kind in (int, float) else str)
                options = {"type": reader, "metavar": about.metavar}
                options["action"] = "append" if _is_repeated(field.type) else "store"
            text = about.description[0].lower() + about.description[1:].removesuffix(".")
            parser.add_argument(about.flag, dest=field.name, default=SUPPRESS, help=text, **options)


def given(options: Namespace, *, is_sweep: bool = False) -> dict[str, Any]:
    """The fields whose flags were given."""
    found = {}
    for field, about in declared():
        if about.flag and (about.in_sweep or not is_sweep) and field.name in options:
            value = getattr(options, field.name)
            found[field.name] = dict(value) if get_origin(field.type) is Mapping else value
    return found


def _first_choice(kind: Any) -> Any:
    return get_args(kind)[0] if get_origin(kind) is UnionType else kind


def _is_repeated(kind: Any) -> bool:
    return get_origin(kind) is Mapping or get_origin(_first_choice(kind)) is Sequence
