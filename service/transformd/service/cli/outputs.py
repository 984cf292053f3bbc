"""Where the outputs of many payloads go."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from transformd.service.cli import files


def mirrored(payloads: Sequence[str], folder: str) -> list[str]:
    """Each payload's path below the deepest folder that holds them all, moved into `folder`."""
    paths = [os.path.abspath(each) for each in payloads]
    top = os.path.commonpath([os.path.dirname(each) for each in paths])
    return [os.path.join(folder, os.path.relpath(each, top)) for each in paths]


def renamed(payloads: Sequence[str], folder: str, suffix: str) -> list[str]:
    """Names that do not depend on the other payloads, so a build can give only the stale ones."""
    stems = [os.path.splitext(os.path.basename(each))[0] for each in payloads]
    return [os.path.join(folder, stem + suffix) for stem in stems]


def of_point(folder: str, index: int) -> str:
    return os.path.join(folder, f"{index}.mlir")


def require_distinct(outputs: Iterable[str]) -> None:
    taken = set()
    for path in outputs:
        if not files.is_stream(path) and files.identity(path) in taken:
            raise files.Clash(f"the output {path} would overwrite another output")
        taken.add(files.identity(path))
