"""What `sweep --measure` and `--save-ir` add to the points, once all of them have been run."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

from transformd.service.cli import files, outputs, timings
from transformd.service.cli.backend import Backend
from transformd.service.cli.exit_codes import BY_STATUS, INTERRUPTED
from transformd.service.cli.signals import ending_as_ctrl_c
from transformd.service.cli.terminal import printable
from transformd.service.measuring.schemas import MeasureRequest, MeasureResponse, Timing
from transformd.service.measuring.search import Measure
from transformd.service.schemas import JobFields
from transformd.service.sweeps import Point, SweepRequest

_REQUESTS_AT_ONCE = 4


class TimedPoint(Point):
    ir_file: str | None = None
    cpu: str | None = None
    timing: Timing | None = None
    vs_unscheduled: float | None = None
    vs_numpy: float | None = None

    @property
    def figures(self) -> dict[str, object]:
        timing = self.timing
        numbers = {
            "ms": timing and timing.seconds * 1e3,
            "spread": timing and timing.spread,
            "gflops": timing and timing.gflops,
            "vs_unscheduled": self.vs_unscheduled,
            "vs_numpy": self.vs_numpy,
        }
        cells = {
            key: float(f"{n:.3g}") if isinstance(n, float) else "" for key, n in numbers.items()
        }
        noisy = "yes" if timing and timing.is_noisy else ""
        return {**cells, "noisy": noisy, "ir": self.ir_file or ""}


def _target(sweep: SweepRequest, point: Point) -> Any:
    return None if point.target is None else sweep.targets[point.target]


def save_ir(
    points: Sequence[TimedPoint], sweep: SweepRequest, backend: Backend, folder: str
) -> None:
    os.makedirs(folder, exist_ok=True)
    for point in (each for each in points if each.status == "ok"):
        job = sweep.job(knobs=point.knobs, target=_target(sweep, point), check="off")
        if (ir := backend.run(job.to_api()).report.ir) is not None:
            point.ir_file = outputs.of_point(folder, point.index)
            files.write_text(point.ir_file, ir)


def time_each(
    points: Sequence[TimedPoint], sweep: SweepRequest, measure: Measure, options: Namespace
) -> int:
    """Gives an exit code if it could not go through them. The sweep has checked them already."""
    fields: dict[str, Any] = {name: getattr(sweep, name) for name in JobFields.model_fields}
    fields["check"] = "off"
    fields |= {key: getattr(options, key) for key in ("function", "threads", "seconds", "patience")}
    with ending_as_ctrl_c():
        first = measure(MeasureRequest(**fields, points=[], baselines=["unscheduled"]))
    if first.status != "ok":
        print(*(printable(each.as_text()) for each in first.diagnostics), sep="\n", file=sys.stderr)
        return BY_STATUS[first.status]

    def time(point: TimedPoint) -> None:
        own: dict[str, Any] = {
            "points": [point.knobs],
            "target": _target(sweep, point),
            "cpu": first.cpu,
        }
        _add(point, measure(MeasureRequest(**fields, **own, baselines=["numpy"])), first)

    waiting = [each for each in points if each.status == "ok"]
    try:
        with ending_as_ctrl_c(), ExitStack() as stack:
            done: Iterable[None] = map(time, waiting)
            if Backend.of(options).server:
                pool = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
                stack.callback(pool.shutdown, wait=False, cancel_futures=True)
                done = pool.map(time, waiting)
            list(_with_progress(done, len(waiting)))
    except KeyboardInterrupt:
        return INTERRUPTED
    if first.unscheduled and not first.unscheduled.samples:
        bound = timings.time_of(first.unscheduled)
        print(
            f"the unscheduled payload took {bound}: vs_unscheduled is a lower bound",
            file=sys.stderr,
        )
    if any(each.timing and each.timing.is_noisy for each in points):
        print(timings.NOISE_WARNING, file=sys.stderr)
    return 0


def _add(point: TimedPoint, answer: MeasureResponse, baseline: MeasureResponse) -> None:
    found = answer.points[0] if answer.points else answer
    point.status, point.cpu = found.status, baseline.cpu
    point.diagnostics += [each for each in found.diagnostics if each.severity == "error"]
    for measured in answer.points:
        point.timing, point.vs_numpy = measured.timing, measured.vs_numpy
        point.hints += [each for each in measured.hints if each not in point.hints]
        if measured.timing and baseline.unscheduled:
            point.vs_unscheduled = baseline.unscheduled.seconds / measured.timing.seconds


def _with_progress(done: Iterable[None], total: int) -> Iterable[None]:
    if not sys.stderr.isatty():
        return done
    from rich.console import Console
    from rich.progress import track

    return track(done, "timing", total, console=Console(stderr=True), transient=True)
