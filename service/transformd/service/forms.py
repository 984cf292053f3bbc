"""Splits a `multipart/form-data` body, in memory: no request writes a file."""

from __future__ import annotations

from typing import Any, NamedTuple

from python_multipart.multipart import MultipartParser, parse_options_header

_LONGEST_HEADER = 16_384


class Part(NamedTuple):
    name: str
    filename: str | None
    data: bytes

    def text(self) -> str:
        return self.data.decode("utf-8-sig", errors="surrogateescape")


def parts_of(body: bytes, content_type: str, most: int) -> list[Part]:
    """Raises `ValueError` for a form that is malformed, is cut short or has too many parts."""
    boundary = parse_options_header(content_type)[1].get(b"boundary")
    if not boundary:
        raise ValueError("its Content-Type names no boundary")
    reader = _Reader(most)
    callbacks: Any = {name: getattr(reader, name) for name in dir(reader) if name.startswith("on_")}
    MultipartParser(boundary, callbacks).write(body)
    if not reader.has_ended:
        raise ValueError("it ends before its last boundary")
    return reader.parts


class _Reader:
    def __init__(self, most: int) -> None:
        self.most = most
        self.parts: list[Part] = []
        self.has_ended = False
        self.on_part_begin()

    def on_part_begin(self) -> None:
        self.header = self.value = self.disposition = b""
        self.pieces: list[bytes] = []

    def on_header_field(self, data: bytes, start: int, end: int) -> None:
        self.header += data[start:end]

    def on_header_value(self, data: bytes, start: int, end: int) -> None:
        self.value += data[start:end]

    def on_header_end(self) -> None:
        if self.header.lower() == b"content-disposition":
            self.disposition = self.value[:_LONGEST_HEADER]
        self.header = self.value = b""

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        self.pieces.append(data[start:end])

    def on_part_end(self) -> None:
        options = parse_options_header(self.disposition)[1]
        if b"name" not in options:
            raise ValueError("a part has no name")
        if len(self.parts) == self.most:
            raise ValueError(f"it has more than {self.most:,} parts")
        name, filename = (
            options.get(key, b"").decode(errors="replace") for key in (b"name", b"filename")
        )
        self.parts.append(Part(name, filename or None, b"".join(self.pieces)))

    def on_end(self) -> None:
        self.has_ended = True
