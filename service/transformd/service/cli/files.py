"""Files and standard streams. `-` stands for standard input or output."""

from __future__ import annotations

import sys
from pathlib import Path


def display_name(path: str) -> str:
    return "<stdin>" if path == "-" else path


def read_text(path: str) -> str:
    """MLIR text is bytes: those that are not UTF-8 are kept, as surrogate escapes."""
    data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    return data.decode("utf-8-sig", errors="surrogateescape")


def write_text(path: str, text: str) -> None:
    data = text.encode(errors="surrogateescape")
    if path == "-":
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        Path(path).write_bytes(data)
