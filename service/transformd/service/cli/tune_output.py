"""What `tune` shows: its progress, its summary and its report."""

from __future__ import annotations

import json
import sys
from collections import Counter
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from transformd.service.cli import timings
from transformd.service.cli.sweep_output import spelled, table
from transformd.service.measuring.schemas import Measurement, MeasureResponse
from transformd.service.measuring.search import Event, Search, Tuner

if TYPE_CHECKING:
    from transformd.service.measuring.models import Model

_BULKY = {"ir", "pinned_script", "hints"}
_OUTCOMES = {
    "measured": "measured",
    "repeated": "gave the same IR as another",
    "skipped": "ruled out by the script",
    "failed": "failed",
}


def is_kept(search: Search) -> bool:
    """A kernel that no schedule makes faster stays as it is."""
    best = search.best
    return bool(best and not (best.vs_unscheduled and best.vs_unscheduled < 1))


def _setting(point: Measurement) -> str:
    return " ".join(f"{name}={spelled(value)}" for name, value in point.knobs.items())


def _figures(point: Measurement) -> str:
    timing = point.timing
    parts = [timings.duration(timing.seconds), timings.speed_of(timing)] if timing else []
    return ", ".join(filter(None, [*parts, _setting(point)]))


class Log:
    """On a terminal the best so far stands beside a bar. Elsewhere each new best gets a line."""

    def __init__(self, tuner: Tuner, threads: int) -> None:
        self._tuner, self._threads = tuner, threads
        self._points: dict[Search, list[dict[str, Any]]] = {each: [] for each in tuner.searches}
        self._stack = ExitStack()
        self._status = "starting"

    def __enter__(self) -> None:
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.live import Live

            live = Live(console=Console(stderr=True), get_renderable=self._bar, transient=True)
            self._stack.enter_context(live)

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _bar(self) -> Any:
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        tuner, row = self._tuner, Table.grid(padding=(0, 1))
        bar = ProgressBar(tuner.seconds, tuner.seconds - tuner.left, width=24)
        row.add_row(bar, f"{max(tuner.left, 0):.0f} s left", Text(self._status, no_wrap=True))
        return row

    def add(self, event: Event) -> None:
        search, found, outcome = event
        self._points[search].append({"outcome": outcome, **found.model_dump(exclude=_BULKY)})
        name = f"{search.title}: " if len(self._points) > 1 else ""
        if outcome == "failed":
            print(f"{name}{_setting(found)}: {found.error}", file=sys.stderr)
        if search.best:
            count = sum(each.attempts for each in self._points)
            self._status = f"{count} tried; {name}best {_figures(search.best)}"
            if found is search.best and outcome == "measured" and not sys.stderr.isatty():
                print(f"{name}best so far: {_figures(found)}", file=sys.stderr)

    def summary(self, model: Model | None) -> str:
        searches = self._tuner.searches
        totals = sum((each.outcomes for each in searches), Counter[str]())
        counts = ", ".join(
            f"{totals[key]} {text}" for key, text in _OUTCOMES.items() if totals[key]
        )
        size = sum(each.space.size for each in searches)
        machine = timings.machine(self._tuner.cpu or "", self._threads)
        lines = [f"{totals.total():,} of {size:,} points on {machine}", counts]
        lines += self._one(searches[0], model) if len(searches) == 1 else self._many()
        if model and (left := Counter(op.name for op in model.uncovered)):
            listed = ", ".join(f"{count} {name}" for name, count in left.items())
            lines.append(f"no schedule was applied to: {listed}")
        return "\n".join(lines)

    def _one(self, search: Search, model: Model | None) -> list[str]:
        best = search.best
        assert best
        lines = [f"{'best':12}{_setting(best) or 'the script has no knobs'}"]
        lines += timings.describe(best, search.final or MeasureResponse(status="ok"))
        if not search.final:
            versus = f": {timings.ratio(best.vs_numpy)} of NumPy" if best.vs_numpy else ""
            lines.append(f"the finalists were not measured again{versus}")
        if model and not is_kept(search):
            lines.append("no schedule is faster, so the kernel is left as it was")
        return lines

    def _many(self) -> list[str]:
        rows: list[list[object]] = [["kernel", "count", "time", "speed", "speedup", "knobs"]]
        searches = self._tuner.searches
        for search in searches:
            best, cells = search.best, ["", "", "", _why_not(search)]
            if best and best.timing:
                baseline = search.final.unscheduled if search.final else None
                speedup = timings.ratio(best.vs_unscheduled, baseline)
                knobs = _setting(best) if is_kept(search) else "left as it was"
                cells = [
                    timings.time_of(best.timing),
                    timings.speed_of(best.timing),
                    speedup,
                    knobs,
                ]
            rows.append([search.title, search.count, *cells])
        total = sum(each.count * (each.seconds or 0) for each in searches)
        tuned = sum(bool(each.best) for each in searches)
        lines = [table(rows).rstrip("\n")]
        lines.append(f"{tuned} of {len(searches)} kernels tuned: {timings.duration(total)} in all")
        is_noisy = any(
            each.best.timing.is_noisy for each in searches if each.best and each.best.timing
        )
        return [*lines, timings.NOISE_WARNING] if is_noisy else lines

    def as_json(self) -> str:
        kernels = [
            {
                "title": search.title,
                "count": search.count,
                "size": search.space.size,
                "best": search.best and search.best.model_dump(exclude=_BULKY),
                "unscheduled": final and final.unscheduled and final.unscheduled.model_dump(),
                "numpy": final and final.numpy and final.numpy.model_dump(),
                "points": points,
            }
            for search, points in self._points.items()
            for final in [search.final]
        ]
        document = {"cpu": self._tuner.cpu, "threads": self._threads, "searches": kernels}
        return json.dumps(document, indent=2) + "\n"


def _why_not(search: Search) -> str:
    errors = (
        [each for each in search.failure.diagnostics if each.severity == "error"]
        if search.failure
        else []
    )
    return (
        f"left as it was: {errors[-1].message.splitlines()[0]}" if errors else "not reached in time"
    )
