"""A temporary folder for one job. The server owns it, since a worker may be killed at any time."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def made() -> Iterator[str]:
    folder = tempfile.mkdtemp(prefix="transformd-")
    try:
        yield folder
    finally:
        with suppress(OSError):  # a linker that has yet to die can add nothing under another name
            os.rename(folder, f"{folder}.ended")
            folder += ".ended"
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def used(folder: str) -> Iterator[None]:
    """For the temporary files of this process, and of those that it starts."""
    default, variable = tempfile.tempdir, os.environ.get("TMPDIR")
    tempfile.tempdir = os.environ["TMPDIR"] = folder
    try:
        yield
    finally:
        tempfile.tempdir = default
        if variable is None:
            del os.environ["TMPDIR"]
        else:
            os.environ["TMPDIR"] = variable
