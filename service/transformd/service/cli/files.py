"""Files and standard streams. `-` stands for standard input or output."""

from __future__ import annotations

import sys
from codecs import BOM_UTF8
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path


def display_name(path: str) -> str:
    return "<stdin>" if path == "-" else path


def read_text(path: str, limit: int | None = None) -> str:
    """MLIR text is bytes: those that are not UTF-8 are kept, as surrogate escapes.

    Of a file that is past `limit`, only enough is read to show that.
    """
    with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream:
        data = stream.read(-1 if limit is None else len(BOM_UTF8) + limit + 1)
    return data.decode("utf-8-sig", errors="surrogateescape")


def write_text(path: str, text: str) -> None:
    data = text.encode(errors="surrogateescape")
    if path == "-":
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        Path(path).write_bytes(data)


def write_report(path: str, text: str) -> None:
    """Its folder is made if need be: the work that it reports has already been done."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    write_text(path, text)


def mlir_files(paths: Sequence[str]) -> list[str]:
    """A folder stands for the .mlir files below it, in order of name."""
    found = []
    for path in paths:
        below = sorted(map(str, Path(path).rglob("*.mlir"))) if Path(path).is_dir() else [path]
        if not below:
            raise FileNotFoundError(f"there is no .mlir file in {path}")
        found += below
    return found
