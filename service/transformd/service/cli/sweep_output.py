"""A sweep's points as a table, CSV or JSON lines. A point has a row for each op that it tiled."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from transformd.service.step_schemas import Tiling
from transformd.service.sweeps import Point

_COLUMNS = ("status", "check", "op", "line", "tile", "tile_bytes", "fits", "error", "note")
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def _rows(points: Sequence[Point]) -> list[list[object]]:
    rows: list[list[object]] = [["target", *points[0].knobs, *_COLUMNS]]
    rows[0][-2:-2] = _figures(points[0])
    for point in points:
        errors = [each.message for each in point.diagnostics if each.severity == "error"]
        start = [
            point.target or "",
            *map(spelled, point.knobs.values()),
            point.status,
            point.check.verdict,
        ]
        end = errors[-1].partition("\n")[0] if errors and point.status != "ok" else ""
        tiles = [_cells(each) for each in point.tilings] or [[""] * 5]
        rows += [[*start, *cells, *_figures(point).values(), end, _note(point)] for cells in tiles]
    return rows


def _figures(point: Point) -> dict[str, object]:
    """The columns of a point that was timed or saved."""
    found: dict[str, object] = getattr(point, "figures", {})
    return found


def spelled(value: object) -> object:
    """As `--knob` takes it."""
    return str(value).lower() if isinstance(value, bool) else value


def _note(point: Point) -> str:
    """Why a result was not checked, and the hints."""
    is_unchecked = point.status == "ok" and point.check.verdict == "not_checked"
    notes = [point.check.reason if is_unchecked else None, *(each.message for each in point.hints)]
    return "; ".join(dict.fromkeys(filter(None, notes)))


def _cells(tiling: Tiling) -> list[object]:
    sizes = "x".join("?" if size is None else str(size) for size in tiling.sizes)
    is_known = tiling.tile_bytes is not None
    fits = tiling.fits or ("none" if tiling.caches and is_known else "")
    line = tiling.location.line if tiling.location else ""
    return [tiling.op, line, sizes, tiling.tile_bytes if is_known else "", fits]


def table(cells: Sequence[Sequence[object]]) -> str:
    """The first row is the head. A column with nothing in it is left out."""
    head, *rows = cells
    used = [column for column in range(len(head)) if any(row[column] != "" for row in rows)]
    table = Table(box=None, pad_edge=False)
    for column in used:
        is_numeric = all(type(row[column]) in (int, float) or row[column] == "" for row in rows)
        table.add_column(Text(str(head[column])), justify="right" if is_numeric else "left")
    for row in rows:
        table.add_row(*(Text(str(row[column])) for column in used))
    text = io.StringIO()
    Console(file=text, width=10_000).print(table)
    return "".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines())


def _csv(points: Sequence[Point]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([map(_as_text, row) for row in _rows(points)])
    return text.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run a name that starts as a formula does."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_STARTS_A_FORMULA) else cell


FORMATS: dict[str, Callable[[Sequence[Point]], str]] = {
    "table": lambda points: table(_rows(points)),
    "csv": _csv,
    "jsonl": lambda points: "".join(f"{point.model_dump_json()}\n" for point in points),
}
