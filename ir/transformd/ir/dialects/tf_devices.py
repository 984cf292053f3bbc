"""TensorFlow's device names, and the `tf.devices` attribute that lists them on a module."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from transformd.ir.core import (
    UNIT,
    ArrayAttr,
    Attribute,
    DictionaryAttr,
    IntegerAttr,
    OpaqueAttr,
    Operation,
    StringAttr,
)

KEY = "tf.devices"
NAME_FORM = "a name is /job:J/replica:R/task:T/device:TYPE:N, and any part may be left out"

_METADATA = "#tf_type.gpu_device_metadata"
_WORD, _NUMBER = r"[A-Za-z]\w*|\*", r"\d{1,9}|\*"
_PARTS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"job:(?P<job>{_WORD})",
        rf"replica:(?P<replica>{_NUMBER})",
        rf"task:(?P<task>{_NUMBER})",
        rf"device:(?P<type>{_WORD})(?::(?P<number>{_NUMBER}))?",
        rf"(?P<short_type>cpu|CPU|gpu|GPU):(?P<number>{_NUMBER})",
    )
]
_METADATA_FIELD = re.compile(r"\s*(cc_major|cc_minor)\s*=\s*(\d{1,9})\s*", re.ASCII)


class DeviceName(NamedTuple):
    """A part that is left out, or is `*`, is None."""

    job: str | None = None
    replica: int | None = None
    task: int | None = None
    type: str | None = None
    number: int | None = None

    @staticmethod
    def parse(text: str) -> DeviceName | None:
        lead, *parts = text.split("/") if text != "/" else [""]
        given: dict[str, str | None] = {}
        for part in parts:
            match = next(filter(None, (each.fullmatch(part) for each in _PARTS)), None)
            if match is None:
                return None
            given |= {key: None if word == "*" else word for key, word in match.groupdict().items()}
            if short := given.pop("short_type", None):
                given["type"] = short.upper()
        if lead:
            return None
        replica, task, number = (
            int(digits) if (digits := given.get(key)) else None
            for key in ("replica", "task", "number")
        )
        return DeviceName(given.get("job"), replica, task, given.get("type"), number)

    def may_be(self, other: DeviceName) -> bool:
        """Whether the two agree on every part that both give."""
        return all(None in pair or pair[0] == pair[1] for pair in zip(self, other, strict=True))


class Capability(NamedTuple):
    """A GPU's CUDA compute capability."""

    cc_major: int
    cc_minor: int


class Device(NamedTuple):
    spelling: str
    name: DeviceName
    capability: Capability | None = None


def as_attribute(devices: Iterable[Device]) -> DictionaryAttr:
    return DictionaryAttr.of({each.spelling: _as_metadata(each.capability) for each in devices})


def _as_metadata(capability: Capability | None) -> Attribute:
    if capability is None:
        return UNIT
    major, minor = capability
    return OpaqueAttr(f"{_METADATA}<cc_major = {major}, cc_minor = {minor}>")


def holder_of(op: Operation) -> Operation | None:
    """The nearest module that lists devices: `op`, or one around it."""
    modules = (each for each in (op, *op.ancestors()) if each.name == "builtin.module")
    return next((each for each in modules if KEY in each.attributes), None)


class _Malformed(Exception):
    """Holds a message and its help."""


def read(module: Operation) -> Sequence[Device]:
    """Raises `InvalidIR`, in TensorFlow's words, if the attribute is malformed."""
    try:
        return parse(module.attributes[KEY])
    except _Malformed as fault:
        raise module.error(*fault.args) from None


@lru_cache(maxsize=4)  # a pod lists thousands of devices, and each function asks
def parse(listed: Attribute) -> Sequence[Device]:
    """For an attribute that `read` has accepted."""
    if isinstance(listed, DictionaryAttr):
        return [_device(name, metadata) for name, metadata in listed.entries]
    if not isinstance(listed, ArrayAttr):
        advice = "give a list of names, or a dictionary from name to unit or " + _METADATA
        raise _Malformed(f"unsupported '{KEY}' attribute", advice)
    devices = []
    for index, name in enumerate(listed.elements):
        if not isinstance(name, StringAttr):
            raise _Malformed(f"bad '{KEY}' attribute at index {index}, not a string")
        devices.append(_device(name.value, UNIT))
    return devices


def _device(spelling: str, metadata: Attribute) -> Device:
    name = DeviceName.parse(spelling)
    if name is None:
        raise _Malformed(f"bad '{KEY}' attribute, '{spelling}', not a valid device", NAME_FORM)
    if metadata in (UNIT, DictionaryAttr(())):
        return Device(spelling, name)
    fields = _metadata_fields(metadata)
    if sorted(key for key, _ in fields) != [*Capability._fields]:
        raise _Malformed(
            f"bad '{KEY}' attribute, '{spelling}' has malformed metadata: {metadata}",
            f"give unit, or {_as_metadata(Capability(7, 0))}",
        )
    return Device(spelling, name, Capability(**dict(fields)))


def _metadata_fields(metadata: Attribute) -> list[tuple[str, int]]:
    """TensorFlow wrote a plain dictionary before it had an attribute for this."""
    if isinstance(metadata, DictionaryAttr):
        return [(key, n.value) for key, n in metadata.entries if isinstance(n, IntegerAttr)]
    head, _, body = metadata.text.removesuffix(">").partition("<")
    found = [_METADATA_FIELD.fullmatch(field) for field in body.split(",")]
    is_sound = head == _METADATA and all(found)
    return [(match[1], int(match[2])) for match in found if match and is_sound]
