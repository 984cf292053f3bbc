"""Diagnostics as a SARIF 2.1.0 log, which code review tools show beside the source."""

from __future__ import annotations

import os
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from transformd.service.diagnostic_schemas import Diagnostic, Hint, Location
from transformd.service.schemas import TransformResponse

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {"error": "error", "warning": "warning", "remark": "note", "note": "note"}
_ROOT = "SRCROOT"

Json = dict[str, Any]


class Log:
    def __init__(self) -> None:
        self._results: list[Json] = []
        self._faults: list[Json] = []

    def add(self, payload: str, response: TransformResponse) -> None:
        whole = Location(file=payload, line=0, column=0)
        for each in (*response.diagnostics, *response.hints):
            # A reviewer can open the text that was sent; a loc(...) may name any file.
            related = [
                *(_location(_place(note, whole), note.message) for note in each.notes),
                *(_location(caller, "called from") for caller in each.called_from),
            ]
            if each.written_at and each.location:
                related.append(_location(each.location, "came from"))
            self._results.append(
                {
                    "ruleId": _rule(each, response.status),
                    "level": _LEVELS[each.severity],
                    "message": _message(each.message + (f"\n{each.help}" if each.help else "")),
                    "locations": [_location(_place(each, whole))],
                    "relatedLocations": [{"id": n, **at} for n, at in enumerate(related)],
                    "analysisTarget": _artifact(payload),
                }
            )

    def add_fault(self, message: str) -> None:
        """For a file that got no verdict."""
        self._faults.append({"level": "error", "message": _message(message)})

    def document(self) -> Json:
        rules = [{"id": name} for name in dict.fromkeys(each["ruleId"] for each in self._results)]
        invocation = {
            "executionSuccessful": not self._faults,
            "toolExecutionNotifications": self._faults,
        }
        run = {
            "tool": {
                "driver": {"name": "transformd", "version": version("transformd"), "rules": rules}
            },
            "invocations": [invocation],
            "originalUriBaseIds": {_ROOT: {"uri": Path.cwd().as_uri().removesuffix("/") + "/"}},
            "columnKind": "unicodeCodePoints",
            "results": self._results,
        }
        return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _place(diagnostic: Diagnostic, whole: Location) -> Location:
    """A fault in a flag is located in `passes` or the like, which no reviewer can open."""
    at = diagnostic.written_at or diagnostic.location
    return at if at and (at.file == whole.file or os.path.exists(at.file)) else whole


def _rule(diagnostic: Diagnostic, status: str) -> str:
    if isinstance(diagnostic, Hint):
        return diagnostic.code
    return status if diagnostic.severity == "error" and status != "ok" else diagnostic.severity


def _message(text: str) -> Json:
    """In SARIF, `{0}` is a placeholder and `[text](target)` a link."""
    plain = re.sub(r"\[([^][]*)\](?=\()", r"\\[\1\\]", text)
    return {"text": plain.replace("{", "{{").replace("}", "}}")}


def _artifact(file: str) -> Json:
    path = Path(os.path.abspath(file))
    if not path.is_relative_to(Path.cwd()):
        return {"uri": path.as_uri()}
    return {"uri": quote(os.fsencode(path.relative_to(Path.cwd()))), "uriBaseId": _ROOT}


def _location(at: Location, message: str | None = None) -> Json:
    physical: Json = {"artifactLocation": _artifact(at.file)}
    if at.line > 0:
        physical["region"] = {"startLine": at.line}
        if at.column > 0:
            physical["region"]["startColumn"] = at.column
    return {"physicalLocation": physical} | ({"message": _message(message)} if message else {})
