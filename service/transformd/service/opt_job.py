"""The server's half of `cli/remote_opt.py`. It opens no file: the command sends those it needs."""

from __future__ import annotations

import json
from io import StringIO
from typing import Any

from transformd.interpreter import api
from transformd.service.cli import files, opt_cases
from transformd.service.cli.opt_flags import UsageError, parse_flags
from transformd.service.delegation import engines
from transformd.service.jobs import Reply
from transformd.service.request_fields import BoundedDict, BoundedList, Closed


class OptRequest(Closed):
    """Each text is bytes, read as Latin-1."""

    arguments: BoundedList[str]
    files: BoundedDict[str] | None = None
    in_colour: bool = False


class _Screen(StringIO):
    def isatty(self) -> bool:
        return True


def needs(request: OptRequest) -> bytes:
    """Names the files to send. With no such list, the command takes the long way."""
    paths: dict[str, None] = {}
    try:
        flags = parse_flags([*map(_text, request.arguments)])
        opt_cases.request_for(flags, lambda path: paths.setdefault(path) or "", lambda path: [path])
    except (UsageError, OSError):
        return b"{}"
    if flags.switches & {"help", "version", "show-dialects"} or flags.values.keys() & {
        "mlir-opt",
        "mlir-opt-allow",
    }:
        return b"{}"
    return json.dumps({"needs": [*paths | {flags.input: None}]}).encode()


def run(request: OptRequest, mlir_opt: engines.Other) -> Reply:
    texts = {
        _text(path): files.as_text(_bytes(text)) for path, text in (request.files or {}).items()
    }
    try:
        flags = parse_flags([*map(_text, request.arguments)])
        template = opt_cases.request_for(flags, texts.__getitem__, lambda path: [path])
        text = texts[flags.input]
    except (UsageError, OSError, KeyError):
        return Reply("invalid", b"{}")
    engine: Any = flags.values.get("engine", "auto")
    statuses: list[api.Status] = []

    def run_case(case: api.Request) -> api.Report:
        report = engines.run(case, engine, mlir_opt)
        statuses.append(report.status)
        return report

    errors = _Screen() if request.in_colour else StringIO()
    printed, saved, code = opt_cases.run_text(flags, template, text, run_case, errors)
    status: api.Status = next((each for each in statuses if each != "ok"), "ok")
    return Reply(status, _answer(code, errors.getvalue(), printed, saved, flags.input))


def refusal(request: OptRequest, status: api.Status, message: str) -> Reply:
    """The long way gives each part of a split file a time limit and a worker of its own."""
    if any("split-input-file" in each for each in request.arguments):
        return Reply(status, b"{}")
    path = _text([*(request.files or ["-"])][-1])
    return Reply(
        status, _answer(1, f"{files.display_name(path)}:0:0: error: {message}\n", "", None, path)
    )


def _answer(code: int, errors: str, printed: str, saved: str | None, path: str) -> bytes:
    fields = {"code": code, "errors": errors, "printed": printed, "saved": saved, "input": path}
    return json.dumps(fields).encode()


def _bytes(text: str) -> bytes:
    return text.encode("latin-1", errors="replace")


def _text(text: str) -> str:
    return _bytes(text).decode(errors="surrogateescape")
