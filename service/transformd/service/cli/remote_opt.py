"""`transformd opt --server` in a few milliseconds: the server reads the flags and words the output.

Importing the engine, pydantic or even `http.client` takes longer than mlir-opt runs, so this speaks
just enough HTTP for the usual case. For all else, such as TLS, a proxy, a busy server or a usage
error, it steps aside, and `opt` does the same work through the full client.
"""

from __future__ import annotations

import _socket  # `socket` spends 4 ms on its enums
import io
import json
import os
import re
import sys

from transformd.service.cli import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_SECONDS_TO_CONNECT = 10
_SECONDS_TO_ANSWER = 600
_MOST_BYTES = 64 << 20


class _StepAside(Exception):
    pass


def attempt(arguments: Sequence[str]) -> int | None:
    """The exit code, or None if nothing has been done."""
    url = _value_of("server", arguments) or os.environ.get("TRANSFORMD_SERVER", "")
    address = re.fullmatch(r"(?:http://)?([\w.-]+):(\d{1,5})/?", url, re.ASCII)
    if not address or _may_need_a_proxy(address[1]) or _is_local(arguments):
        return None
    texts: dict[str, bytes] = {}
    try:
        answer = _ask(address[1], int(address[2]), arguments, texts)
    except (_StepAside, OSError, ValueError, OverflowError):
        if "-" in texts:
            sys.stdin = io.TextIOWrapper(io.BytesIO(texts["-"] + sys.stdin.buffer.read()))
        return None
    output = _value_of("o", arguments) or "-"
    files.check_output(output, payload=answer["input"])
    print(answer["errors"], end="", file=sys.stderr, flush=True)
    files.write_text("-", answer["printed"])
    if answer["saved"] is not None:
        files.write_text(output, answer["saved"], payload=answer["input"])
    return int(answer["code"])


def _value_of(flag: str, arguments: Sequence[str]) -> str | None:
    found = None
    for argument, following in zip(arguments, [*arguments[1:], None], strict=False):
        name, equals, value = argument.lstrip("-").partition("=")
        if name == flag and argument.startswith("-"):
            found = value if equals else following
    return found


def _may_need_a_proxy(host: str) -> bool:
    is_set = any(name.lower() in ("http_proxy", "all_proxy") for name in os.environ)
    return is_set and host not in ("127.0.0.1", "localhost")


def _is_local(arguments: Sequence[str]) -> bool:
    has_plugins = _value_of("load", arguments) or os.environ.get("TRANSFORMD_LOAD")
    return bool(has_plugins) or any(each.startswith("@") for each in arguments)


def _ask(host: str, port: int, arguments: Sequence[str], texts: dict[str, bytes]) -> Any:
    """The first answer names the files that the flags need, and the second is the result."""
    link = _socket.socket()
    try:
        link.settimeout(_SECONDS_TO_CONNECT)
        link.connect((host.encode(), port))  # as text, it would load the IDNA codec
        link.settimeout(_SECONDS_TO_ANSWER)
        fields: dict[str, Any] = {"arguments": [*map(_as_latin_1, arguments)]}
        needs = _post(link, f"{host}:{port}", fields)["needs"]
        if not all(_may_be_sent(path, arguments) for path in needs):
            raise _StepAside
        for path in needs:
            texts[path] = files.read_bytes(path, _MOST_BYTES + 1)
        if sum(map(len, texts.values())) > _MOST_BYTES:
            raise _StepAside
        fields["files"] = {_as_latin_1(k): data.decode("latin-1") for k, data in texts.items()}
        fields["in_colour"] = sys.stderr.isatty()
        return _post(link, f"{host}:{port}", fields)
    finally:
        link.close()


def _as_latin_1(text: str) -> str:
    return text.encode(errors="surrogateescape").decode("latin-1")


def _may_be_sent(path: str, arguments: Sequence[str]) -> bool:
    """No server gets a file that the user did not name. A pipe could not be read a second time."""
    words = ",".join(arguments).translate(str.maketrans("={} ", ",,,,")).split(",")
    return path == "-" or ((path in arguments or path in words) and os.path.isfile(path))


def _post(link: _socket.socket, host: str, fields: dict[str, Any]) -> Any:
    body = json.dumps(fields).encode()
    lines = ["POST /v1/opt HTTP/1.1", f"Host: {host}", f"Content-Length: {len(body)}"]
    if token := os.environ.get("TRANSFORMD_TOKEN", "").strip():
        if not token.isprintable():
            raise _StepAside
        lines.append(f"Authorization: Bearer {token}")
    link.sendall("\r\n".join([*lines, "", ""]).encode() + body)
    received = bytearray()
    while b"\r\n\r\n" not in received:
        received += _more(link)
    head, _, received = received.partition(b"\r\n\r\n")
    if not head.startswith(b"HTTP/1.1 200"):
        raise _StepAside
    length = int(head.lower().partition(b"\r\ncontent-length:")[2].partition(b"\r")[0])
    while len(received) < length:
        received += _more(link)
    answer = json.loads(received)
    if not isinstance(answer, dict) or ("code" if "files" in fields else "needs") not in answer:
        raise _StepAside
    return answer


def _more(link: _socket.socket) -> bytes:
    if data := link.recv(1 << 18):
        return data
    raise _StepAside
