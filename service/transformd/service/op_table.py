"""The table of supported ops, as text."""

from __future__ import annotations

import json
from dataclasses import asdict

from transformd.interpreter.support import Engine, OpSupport, supported_ops

_HEAD = """\
# Supported ops

`read`: parsed, verified and printed. `tile`: `tile_using_for` and its kin apply to it.
`execute`: the check can run it; without `read`, write it in generic form. A transform op shows the
engine that runs it; `mlir-opt` needs `--mlir-opt PATH`.

| Operator | Type Constraint | Supported |
|---|---|---|
"""


def render(format: str, dialect: str | None = None, engine: Engine | None = None) -> str:
    rows = supported_ops(dialect, engine)
    if format == "json":
        return json.dumps([asdict(row) for row in rows]) + "\n"
    filters = {"dialect": dialect, "engine": engine, "format": format}
    command = " ".join(f"--{name} {value}" for name, value in filters.items() if value)
    lines = "".join(map(_line, rows))
    return f"{_HEAD}{lines}\nTo regenerate this table: `transformd ops {command}`\n"


def _line(row: OpSupport) -> str:
    abilities = [word for word in ("read", "tile", "execute") if getattr(row, word)]
    constraints = "; ".join(row.constraints).replace("|", "\\|").replace("<", "&lt;")
    origin = f" (plugin `{row.plugin}`)" if row.plugin else ""
    return f"| `{row.name}` | {constraints} | {row.engine or ', '.join(abilities)}{origin} |\n"
