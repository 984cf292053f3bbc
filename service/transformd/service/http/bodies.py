"""Reads a request's body, as JSON or as a form, into its schema."""

from __future__ import annotations

import json
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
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
_OBJECT_START = re.compile(rb"\s*\{")
_IR_FIELDS = ("payload", "script", "before", "after", "text")

schemas: dict[str, type[BaseModel]] = {}
"""The models that `documented` has named, for the OpenAPI document."""


class Malformed(Exception):
    """The request does not fit its schema. The text says where."""


class _InMemory(MultiPartParser):
    spool_max_size = _UNLIMITED  # no request writes a file

    def on_part_end(self) -> None:
        """For one stray byte, Starlette would read the whole of a plain field as Latin-1."""
        super().on_part_end()
        if self._current_part.file is None:
            self.items[-1] = self.items[-1][0], _decoded(self._current_part.data)


def _decoded(data: bytes | bytearray) -> str:
    return data.decode("utf-8-sig", errors="surrogateescape")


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
        body = (await request.body()).removeprefix(BOM_UTF8)
        if not _OBJECT_START.match(body):
            raise Malformed(_not_an_object(body))
        return model.model_validate_json(body)
    except ValidationError as error:
        raise Malformed(describe(error.errors())) from None


def _not_an_object(body: bytes) -> str:
    if re.match(rb"\w+=", body):
        found = "URL-encoded, as from curl's -d or --data-urlencode"
    elif body.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        found = "UTF-16, and JSON must be UTF-8"
    else:
        found = "not a JSON object" if body else "empty"
    return f"body: it is {found}: send a JSON object, or a multipart form, as with curl's -F"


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
    libraries: dict[str, str] = {}
    for name, part in form.multi_items():
        text = _decoded(await part.read()) if isinstance(part, UploadFile) else part
        field = model.model_fields.get(name)
        is_list = field and get_origin(field.annotation) is list
        if name in options and not is_list:
            raise Malformed(f"{name}: it is given twice, and takes one value")
        if name == "library" and "libraries" in model.model_fields:
            _add(libraries, getattr(part, "filename", None) or name, text)
        elif field and name in _IR_FIELDS:
            # It skips validation, which would refuse the bytes that are not UTF-8.
            options[name], texts[name] = "", text
        elif is_list:
            value = _structured(text)
            options.setdefault(name, []).extend(value if isinstance(value, list) else [value])
        else:
            options[name] = _structured(text)
    job = model.model_validate(options)
    if libraries:
        for label, text in options.get("libraries", {}).items():
            _add(libraries, label, text)
        texts["libraries"] = libraries
    return job.model_copy(update=texts)


def _add(libraries: dict[str, str], label: str, text: str) -> None:
    libraries[f"{label}#{len(libraries)}" if label in libraries else label] = text


def _structured(text: str) -> Any:
    if text.lstrip().startswith(("{", "[")) or text == "null":
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text
