"""Turns the engine's declaration of a request into pydantic fields, with every list bounded."""

from __future__ import annotations

import dataclasses
import operator
from collections.abc import Mapping, Sequence
from functools import reduce
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, JsonValue, create_model

from transformd.interpreter.request import declared
from transformd.ir.text import PrintOptions

T = TypeVar("T")

MOST_ENTRIES = 10_000
BoundedList = Annotated[list[T], Field(max_length=MOST_ENTRIES, fail_fast=True)]
BoundedDict = Annotated[dict[str, T], Field(max_length=MOST_ENTRIES)]


class Closed(BaseModel):
    """A part of a request: a field that it does not know is an error."""

    model_config = ConfigDict(extra="forbid")


class Device(Closed):
    """A TensorFlow device."""

    name: str = Field(description="/job:J/replica:R/task:T/device:TYPE:N, whole or partial.")
    description: str | None = Field(None, description='May hold "compute capability: X.Y".')


def _printing_fields() -> dict[str, Any]:
    size, types = Annotated[int | None, Field(ge=0, lt=10**18)], get_type_hints(PrintOptions)
    return {
        each.name: (size if types[each.name] == int | None else types[each.name], each.default)
        for each in dataclasses.fields(PrintOptions)
    }


Printing = create_model(
    "Printing",
    __base__=Closed,
    __module__=__name__,
    __doc__="mlir-opt's printing flags.",
    **_printing_fields(),
)

_MODELS: dict[object, object] = {
    Any: JsonValue,
    PrintOptions: Printing,
    Mapping[str, str | None]: Device,
}


def _as_json(kind: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    bounded: Any = {Sequence: BoundedList, Mapping: BoundedDict}.get(origin)
    if kind in _MODELS:
        return _MODELS[kind]
    if origin in (Union, UnionType):
        return reduce(operator.or_, map(_as_json, arguments))
    return bounded[_as_json(arguments[-1])] if bounded else kind


def model_of_fields(name: str, base: type[BaseModel], *, in_sweep: bool) -> Any:
    """`base`, with the fields that a sweep has too, or with the others."""
    fields: dict[str, Any] = {}
    for field, about in declared():
        if about.in_sweep == in_sweep:
            options: dict[str, Any] = {"description": about.description, **about.bounds}
            if field.default == ():
                options["default_factory"] = list
            elif field.default_factory is not dataclasses.MISSING:
                options["default_factory"] = _MODELS.get(field.type, field.default_factory)
            elif field.default is not dataclasses.MISSING:
                options["default"] = field.default
            fields[field.name] = _as_json(field.type), Field(**options)
    return create_model(name, __base__=base, **fields)
