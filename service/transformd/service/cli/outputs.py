"""Where the outputs of many payloads go."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path


class Clash(Exception):
    """An output would overwrite an input or another output."""


def mirrored(payloads: Sequence[str], folder: str) -> list[str]:
    """Each payload's path below the deepest folder that holds them all, moved into `folder`."""
    paths = [os.path.abspath(each) for each in payloads]
    top = os.path.commonpath([os.path.dirname(each) for each in paths])
    return [os.path.join(folder, os.path.relpath(each, top)) for each in paths]


def require_apart(outputs: Iterable[str], inputs: Iterable[str]) -> None:
    taken = {_identity(path): f"the input {path}" for path in inputs if path != "-"}
    for path in outputs:
        if (identity := _identity(path)) in taken:
            raise Clash(f"the output {path} would overwrite {taken[identity]}")
        taken[identity] = "another output"


def _identity(path: str) -> object:
    """The same for two names of one file, through links too."""
    try:
        found = Path(path).stat()
    except OSError:
        return os.path.realpath(path)
    return found.st_dev, found.st_ino
