"""Reads a request's body, as JSON or as a form, into its schema."""

from __future__ import annotations

import json
from codecs import BOM_UTF8
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeVar, get_origin

from pydantic import BaseModel, ValidationError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

Model = TypeVar("Model", bound=BaseModel)

_UNLIMITED = 1 << 62  # the gate limits the body as a whole
_MOST_FAULTS_NAMED = 10
_IR_FIELDS = ("payload", "script", "before", "after", "text")

schemas: dict[str, type[BaseModel]] = {}
"""The models that `documented` has named, for the OpenAPI document."""


class Malformed(Exception):
    """The request does not fit its schema. The text says where."""


class _InMemory(MultiPartParser):
    spool_max_size = _UNLIMITED  # no request writes a file


def documented(model: type[BaseModel], *, as_form: bool = False) -> dict[str, Any]:
    """The `openapi_extra` of a route that reads its own body."""
    schemas[model.__name__] = model
    media = ["application/json", "multipart/form-data"][: 1 + as_form]
    schema = {"schema": {"$ref": f"#/components/schemas/{model.__name__}"}}
    return {"requestBody": {"required": True, "content": dict.fromkeys(media, schema)}}


async def read(request: Request, model: type[Model]) -> Model:
    """Anything that is not a form is JSON, since `curl -d` does not say that it is."""
    try:
        if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            return await _read_form(request, model)
        return model.model_validate_json((await request.body()).removeprefix(BOM_UTF8))
    except ValidationError as error:
        raise Malformed(describe(error.errors())) from None


def describe(errors: Sequence[Any]) -> str:
    faults = errors[:_MOST_FAULTS_NAMED]
    return "; ".join(
        f"{'.'.join(map(str, each['loc'])) or 'body'}: {each['msg']}" for each in faults
    )


async def _read_form(request: Request, model: type[Model]) -> Model:
    """A list repeats its field or is JSON; so is an object. Each `library` is a file."""
    try:
        form = await _InMemory(request.headers, request.stream(), max_part_size=_UNLIMITED).parse()
    except (MultiPartException, ValueError, LookupError) as error:
        raise Malformed(f"body: not a valid form: {error}") from None
    options: dict[str, Any] = {}
    texts: dict[str, Any] = {}
    for name, part in form.multi_items():
        text = part
        if isinstance(part, UploadFile):
            text = (await part.read()).decode("utf-8-sig", errors="surrogateescape")
        field = model.model_fields.get(name)
        if name == "library" and "libraries" in model.model_fields:
            libraries = texts.setdefault("libraries", {})
            label = getattr(part, "filename", None) or name
            libraries[f"{label}#{len(libraries)}" if label in libraries else label] = text
        elif field and name in _IR_FIELDS:
            # It skips validation, which would refuse the bytes that are not UTF-8.
            options[name], texts[name] = "", text
        elif field and get_origin(field.annotation) is list:
            value = _structured(str(text))
            options.setdefault(name, []).extend(value if isinstance(value, list) else [value])
        else:
            options[name] = _structured(str(text))
    return model.model_validate(options).model_copy(update=texts)


def _structured(text: str) -> Any:
    if text.lstrip().startswith(("{", "[")) or text == "null":
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text
