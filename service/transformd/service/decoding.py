"""Turns the bytes of a request's body, JSON or a form, into its schema.

The cost grows with the body, so a large one is decoded in a worker. What comes back holds a bounded
number of values, and is cheap for the server to keep and to pass on.
"""

from __future__ import annotations

import re
import sys
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import from_json, to_json

from transformd.service import json_objects
from transformd.service.forms import Part, parts_of
from transformd.service.request_fields import MOST_ENTRIES, BoundedList, Closed
from transformd.service.schemas import EXAMPLE

Model = TypeVar("Model", bound=BaseModel)
T = TypeVar("T")

_MOST_VALUES_IN_A_JOB = 100_000
_MOST_VALUES_IN_A_BODY = 2_000_000
_MOST_FAULTS_NAMED = 10
_LONGEST_PLACE = 200
_OBJECT_START = re.compile(rb"\s*\{")
_UP_TO_A_VALUE = re.compile(rb'(?:[^",\[{]++|"(?:[^"\\]++|\\.)*+"?)*+.?', re.DOTALL)
_IR_FIELDS = ("payload", "script", "before", "after", "text")


class Malformed(Exception):
    """The request does not fit its schema. The text says where."""


class BatchRequest(Closed):
    """`jobs` holds bodies of /v1/transform."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"jobs": [EXAMPLE]}]})

    jobs: BoundedList[Any]


def decode(body: bytes, model: type[Model], content_type: str = "") -> Model:
    """Anything that is not a form is JSON, since `curl -d` does not say that it is."""
    with _faults_described():
        if content_type.lower().startswith("multipart/form-data"):
            return _from_form(body, model, content_type)
        body = body.removeprefix(BOM_UTF8)
        _require_bounded(_json_object(body))
        return model.model_validate_json(body)


def decode_and_weigh(body: bytes, model: type[Model], content_type: str) -> tuple[Model, int]:
    """Also the bytes of memory that it takes: one emoji makes a text five times its size."""
    job = decode(body, model, content_type)
    pending: list[Any] = [job]
    weight = 0
    for each in pending:
        weight += sys.getsizeof(each)
        if isinstance(each, str):
            weight += 0 if each.isascii() else len(each)  # pickle keeps the UTF-8 beside it
        elif isinstance(each, dict):
            pending += [*each, *each.values()]
        elif isinstance(each, list):
            pending += each
        elif isinstance(each, BaseModel):
            pending += [getattr(each, name) for name in each.model_fields_set]
    return job, weight


def split_batch(body: bytes) -> list[bytes]:
    """Each job's body. A fault inside one is that job's alone."""
    fields = _json_object(body.removeprefix(BOM_UTF8))
    _require_short(fields, "")
    with _faults_described():
        return [to_json(job) for job in BatchRequest.model_validate(fields).jobs]


def or_its_fault(function: Callable[..., T], *arguments: object) -> T | Malformed:
    """For a worker, where an exception that is raised counts as a bug."""
    try:
        return function(*arguments)
    except Malformed as fault:
        return fault


def describe(errors: Sequence[Any]) -> str:
    return "; ".join(
        f"{_place('.'.join(map(str, each['loc'])))}: {each['msg']}"
        for each in errors[:_MOST_FAULTS_NAMED]
    )


def _place(path: str) -> str:
    return path[:_LONGEST_PLACE] or "body"


@contextmanager
def _faults_described() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        errors = error.errors(include_url=False, include_context=False, include_input=False)
        raise Malformed(describe(errors)) from None


def _json_object(body: bytes) -> Any:
    if not _OBJECT_START.match(body):
        raise Malformed(_not_an_object(body))
    _require_parsable(body)
    try:
        from_json(body, cache_strings=False)  # it bounds the depth, and words faults as pydantic
        return json_objects.loads(body)
    except ValueError as error:
        raise Malformed(f"body: Invalid JSON: {error}") from None


def _not_an_object(body: bytes) -> str:
    if re.match(rb"\w+=", body):
        found = "URL-encoded, as from curl's -d or --data-urlencode"
    elif body.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        found = "UTF-16, and JSON must be UTF-8"
    else:
        found = "not a JSON object" if body else "empty"
    return f"body: it is {found}: send a JSON object, or a multipart form, as with curl's -F"


def _require_parsable(text: bytes) -> None:
    """Two bytes of JSON can take a hundred in memory, so the values are counted first."""
    most = _MOST_VALUES_IN_A_BODY
    could_be_past = len(text) > most and sum(map(text.count, (b",", b"[", b"{"))) > most
    if could_be_past and next(islice(_UP_TO_A_VALUE.finditer(text), most, None), None):
        raise Malformed(f"body: it holds more than {most:,} values")


def _require_short(container: Any, path: str) -> None:
    if len(container) > MOST_ENTRIES:
        count = f"{len(container):,} entries, and may have {MOST_ENTRIES:,}"
        raise Malformed(f"{_place(path)}: it has {count}")


def _require_bounded(fields: dict[str, Any]) -> None:
    """At any depth and in any schema, before pydantic words a fault for each entry."""
    pending: list[tuple[str, Any]] = [("", fields)]
    count = 0
    while pending:
        path, container = pending.pop()
        _require_short(container, path)
        count += len(container)
        if count > _MOST_VALUES_IN_A_JOB:
            raise Malformed(f"body: a job may hold {_MOST_VALUES_IN_A_JOB:,} values")
        entries = container.items() if isinstance(container, dict) else enumerate(container)
        prefix = path and f"{_place(path)}."
        pending += [(f"{prefix}{k}", each) for k, each in entries if isinstance(each, dict | list)]


def _from_form(body: bytes, model: type[Model], content_type: str) -> Model:
    """A list repeats its field or is JSON; so is an object. Each `library` is a file."""
    try:
        parts = parts_of(body, content_type, MOST_ENTRIES)
    except ValueError as error:
        raise Malformed(f"body: not a valid form: {error}") from None
    options: dict[str, Any] = {}
    texts: dict[str, Any] = {}
    libraries: dict[str, str] = {}
    for part in parts:
        name, field = part.name, model.model_fields.get(part.name)
        is_list = field and get_origin(field.annotation) is list
        if name in options and not is_list:
            raise Malformed(f"{_place(name)}: it is given twice, and takes one value")
        if name == "library" and "libraries" in model.model_fields:
            _add(libraries, part.filename or name, part.text())
        elif field and name in _IR_FIELDS:
            # It skips validation, which would refuse the bytes that are not UTF-8.
            options[name], texts[name] = "", part.text()
        elif is_list:
            value = _structured(part)
            options.setdefault(name, []).extend(value if isinstance(value, list) else [value])
            _require_short(options[name], name)
        else:
            options[name] = _structured(part)
            _require_bounded({name: options[name]})
    _require_bounded(options)
    job = model.model_validate(options)
    if libraries:
        for label, text in (options.get("libraries") or {}).items():
            _add(libraries, label, text)
        texts["libraries"] = libraries
    return job.model_copy(update=texts)


def _add(libraries: dict[str, str], label: str, text: str) -> None:
    libraries[f"{label}#{len(libraries)}" if label in libraries else label] = text


def _structured(part: Part) -> Any:
    text = part.text()
    if text.lstrip().startswith(("{", "[")) or text == "null":
        _require_parsable(part.data)
        try:
            return json_objects.loads(text)
        except json_objects.RepeatedKey as error:
            raise Malformed(f"{_place(part.name)}: {error}") from None
        except (ValueError, RecursionError):
            pass
    return text
