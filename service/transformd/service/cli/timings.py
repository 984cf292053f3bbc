"""Times and ratios, as the commands word them."""

from __future__ import annotations

import math

from transformd.service.measuring.schemas import Measurement, MeasureResponse, Timing

NOISE_WARNING = (
    "warning: the machine was too noisy for these times to be exact: the samples spread by more "
    "than 5%, or other work took the core"
)


def duration(seconds: float) -> str:
    units = (("s", 1), ("ms", 1e-3), ("us", 1e-6))
    name, unit = next((each for each in units if seconds >= each[1]), ("ns", 1e-9))
    return f"{rounded(seconds / unit)} {name}"


def rounded(number: float) -> str:
    """To three digits, with no exponent."""
    return f"{number:.{max(2 - math.floor(math.log10(number or 1)), 0)}f}"


def time_of(timing: Timing) -> str:
    if not timing.samples:
        return f"over {duration(timing.seconds)}"
    spread = f"±{timing.spread / 2:.1%}" if timing.samples > 2 else "(one run)"
    return f"{duration(timing.seconds)} {spread}"


def speed_of(timing: Timing) -> str:
    return f"{rounded(timing.gflops)} GFLOP/s" if timing.gflops and timing.samples else ""


def ratio(value: float | None, baseline: Timing | None = None) -> str:
    return (
        f"{'over ' if baseline and not baseline.samples else ''}{rounded(value)}x" if value else ""
    )


def describe(point: Measurement, answer: MeasureResponse) -> list[str]:
    """A line for the point, and one for each baseline."""
    calls = ", ".join(answer.numpy_calls)
    rows = [
        ("time", point.timing, ""),
        (
            "unscheduled",
            answer.unscheduled,
            f"speedup {ratio(point.vs_unscheduled, answer.unscheduled)}",
        ),
        ("numpy", answer.numpy, f"speedup {ratio(point.vs_numpy)} ({calls})"),
    ]
    lines = [
        f"{label:12}{time_of(timing):20}{speed_of(timing):15}{remark}".rstrip()
        for label, timing, remark in rows
        if timing
    ]
    is_noisy = any(timing.is_noisy for timing in (point.timing, answer.numpy) if timing)
    return [*lines, NOISE_WARNING] if is_noisy else lines


def machine(cpu: str, threads: int) -> str:
    return f"{threads} thread{'s' * (threads > 1)} of {cpu}"
