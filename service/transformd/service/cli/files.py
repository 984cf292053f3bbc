"""Files and standard streams. `-` stands for standard input or output.

Every command reads and writes through here, which is what keeps its user's files safe: a file that
was read is never replaced, a report never replaces a source file, and a write is atomic.
"""

from __future__ import annotations

import errno
import os
import re
import stat
import sys
from codecs import BOM_UTF8
from contextlib import suppress

# `opt --server` loads this module, and has no time for `typing` or `pathlib`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_OTHER_SOURCE_SUFFIXES = (".py", ".td", ".test", ".ll", ".c", ".cpp", ".h", ".npy")
_SOURCE_SUFFIXES = (".mlir", ".mlirbc", *_OTHER_SOURCE_SUFFIXES)
_REPORT_STARTS = (b"<?xml", b"<testsuite", b'{"', b"{\n", b"[")
_SOURCE_STARTS = (b"//", b"#", b"!", b"module", b"func.func", b"transform.", b'"builtin.module"')
_COMMENT_OR_STRING = rb'//[^\r\n]*|"(?:[^"\\\r\n]|\\.)*"(?!\()'  # not a generic op's name
_SCRIPT = rb"\btransform\.(?:named_|with_named_)?sequence\b"
_PAYLOAD = rb"\AML\xefR|\.func\b|\bgpu\.module\b|\b(?:memref|ml_program|mlir)\.global\b"

_inputs: dict[object, str] = {}


class Clash(Exception):
    """An output would overwrite an input, a source file or another output: bad usage."""


def display_name(path: str) -> str:
    return "<stdin>" if path == "-" else path


def read_text(path: str, limit: int | None = None) -> str:
    """MLIR text is bytes: those that are not UTF-8 are kept, as surrogate escapes.

    Of a file that is past `limit`, only enough is read to show that.
    """
    return as_text(read_bytes(path, -1 if limit is None else len(BOM_UTF8) + limit + 1))


def as_text(data: bytes) -> str:
    return data.removeprefix(BOM_UTF8).decode(errors="surrogateescape")


def read_bytes(path: str, size: int = -1) -> bytes:
    protect([path])
    if path == "-":
        if sys.stdin is None:
            raise OSError(errno.EBADF, "it is closed", "<stdin>")
        return sys.stdin.buffer.read(size)
    with open(path, "rb") as stream:
        return stream.read(size)


def protect(paths: Iterable[str]) -> None:
    """Marks inputs that are read later or by other means, so that no output replaces them."""
    for path in paths:
        with suppress(OSError, ValueError):
            found = os.fstat(0) if path == "-" else os.stat(path)
            if stat.S_ISREG(found.st_mode):
                _inputs.setdefault((found.st_dev, found.st_ino), path)


def forget_inputs() -> None:
    """For the start of a command."""
    _inputs.clear()


def identity(path: str) -> object:
    """The same for two names of one file, through links too."""
    real = os.path.realpath(path)  # `new/../a` is `a`, once its folder has been made
    for name in (path, real):
        with suppress(OSError):
            found = os.stat(name)
            return found.st_dev, found.st_ino
    return real


def check_output(path: str, *, payload: str | None = None, is_report: bool = False) -> None:
    """Raises the `Clash` that writing would, so that a command can refuse before it works."""
    if os.path.basename(path) in ("", os.curdir, os.pardir):
        raise Clash(f"the output '{path}' is not the name of a file")
    if is_stream(path):
        return
    found = identity(path)
    if found in _inputs and not (
        payload and (_inputs[found] == payload or found == identity(payload))
    ):
        raise Clash(f"the output {path} would overwrite the input {display_name(_inputs[found])}")
    if is_report and _is_source(path):
        raise Clash(f"the report {path} would overwrite a source file: give it another name")


def write_text(path: str, text: str, *, payload: str | None = None) -> None:
    """`payload` is the one input that this output may replace: the file that it was made from."""
    write_bytes(path, text.encode(errors="surrogateescape"), payload=payload)


def require_writable(path: str, *, makes_folder: bool = False) -> None:
    """Raises now what writing would, for an output that comes after long work."""
    if path == "-":
        return
    try:
        if stat.S_ISDIR(os.stat(path).st_mode):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), path)
        if is_stream(path):
            return
    except FileNotFoundError:
        if not (makes_folder or os.path.isdir(os.path.dirname(path) or ".")):
            raise
    folder = os.path.dirname(os.path.realpath(path))
    while makes_folder and not os.path.exists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    if not os.access(folder, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        code = errno.EACCES if os.path.isdir(folder) else errno.ENOENT
        raise OSError(code, os.strerror(code), path)


def check_script_output(path: str) -> None:
    """A script replaces only a script, so `--pin` with its name forgotten loses no payload."""
    check_output(path)
    if not is_stream(path) and os.path.isfile(real := os.path.realpath(path)):
        with open(real, "rb") as stream:
            data = stream.read()
        code = re.sub(_COMMENT_OR_STRING, b"", data)
        is_script = re.search(_SCRIPT, code) and not re.search(_PAYLOAD, code)
        if data and (not is_script or real.lower().endswith((".md", *_OTHER_SOURCE_SUFFIXES))):
            raise Clash(f"the script {path} would overwrite a file that is not just a script")


def write_report(path: str, content: str | bytes) -> None:
    """For any output but IR. Its folder is made if need be, since the work has been done."""
    check_output(path, is_report=True)
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
    write_bytes(path, data)


def write_bytes(path: str, data: bytes, *, payload: str | None = None) -> None:
    check_output(path, payload=payload)
    if path == "-":
        if not data:
            return
        if sys.stdout is None:
            raise OSError(errno.EBADF, "it is closed", "<stdout>")
        rest = memoryview(data)
        while rest:  # under PYTHONUNBUFFERED, a write may take only a part
            rest = rest[sys.stdout.buffer.write(rest) or 0 :]
        sys.stdout.buffer.flush()
        return
    require_writable(path)
    try:
        if is_stream(path):
            with open(path, "ab") as stream:
                stream.write(data)
        else:
            from transformd.service.cli.signals import ending_as_ctrl_c

            with ending_as_ctrl_c():
                _replace(os.path.realpath(path), data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def _replace(path: str, data: bytes) -> None:
    """Writes beside the file, and then renames. The file keeps its permissions."""
    exists = os.path.exists(path)
    draft = os.path.join(os.path.dirname(path), f".transformd-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            if exists:
                os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
            stream.write(data)
            if identity(path) in _inputs:  # no rerun could bring it back after a power cut
                stream.flush()
                os.fsync(stream.fileno())
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


def is_stream(path: str) -> bool:
    """Such as /dev/null or a pipe, which a rename would replace and not write to."""
    is_special = os.path.exists(path) and not os.path.isfile(path)
    return path == "-" or is_special or path.startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))


def _is_source(path: str) -> bool:
    real = os.path.realpath(path)
    if not os.path.isfile(real):
        return False
    try:
        with open(real, "rb") as stream:
            head = stream.read(4096).removeprefix(BOM_UTF8).lstrip()
    except OSError:
        return False
    if not head or head.startswith(_REPORT_STARTS):
        return False
    is_text_report = path.endswith((".md", ".csv"))
    is_named_so = real.lower().endswith(_SOURCE_SUFFIXES)
    return is_named_so or (head.startswith(_SOURCE_STARTS) and not is_text_report)


def library_files(path: str) -> list[str]:
    """As in mlir-opt, a folder stands for the .mlir files directly in it."""
    names = sorted(os.listdir(path)) if os.path.isdir(path) else []
    inside = [os.path.join(path, name) for name in names if name.endswith(".mlir")]
    return [*filter(os.path.isfile, inside)] or [path]


def mlir_files(paths: Sequence[str]) -> list[str]:
    """A folder stands for the .mlir files below it, in order of name."""
    from pathlib import Path

    found = []
    for path in paths:
        below = sorted(map(str, Path(path).rglob("*.mlir"))) if Path(path).is_dir() else [path]
        if not below:
            raise FileNotFoundError(f"there is no .mlir file in {path}")
        found += below
    protect(found)
    return found
