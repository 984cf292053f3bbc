"""A trace, for a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from transformd.service.cli.terminal import printable
from transformd.service.schemas import TransformResponse
from transformd.service.step_schemas import HandleState, Step

_MARKS = {
    "ok": ("ok", "green"),
    "silenceable_failure": ("failed", "yellow"),
    "definite_failure": ("FAILED", "red"),
}
_LEGALITY_STYLES = {"proved": "green", "refuted": "red", "unverified": "red"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_MOST_TARGETS_SHOWN = 6


def show_trace(response: TransformResponse) -> None:
    """Writes to standard error, in colour if that is a terminal."""
    console = Console(stderr=True, highlight=False, soft_wrap=True)
    for depth, lines in _in_order(response.steps or ()):
        for line in lines:
            line.plain = printable(line.plain)
            console.print(Text("  " * depth) + line)
    for omission in response.trace_omits:
        console.print(Text(f"left out: {omission}", "dim"))
    if response.ir_at_failure:
        console.print(Text("the payload at the failure:", "bold"))
        console.print(Text(response.ir_at_failure))


def _in_order(steps: Sequence[Step]) -> Iterator[tuple[int, list[Text]]]:
    """What a step leaves behind comes after the steps inside it."""
    running: list[Step] = []
    for step in (*steps, None):
        while running and (step is None or running[-1].depth >= step.depth):
            yield running[-1].depth, _effects(running.pop())
        if step:
            running.append(step)
            yield step.depth, _heading(step)


def _heading(step: Step) -> list[Text]:
    at = step.location
    place = f"{at.file}:{at.line}" if at else ""
    lines = [
        Text.assemble(
            _MARKS[step.outcome],
            " ",
            (step.name, "bold"),
            (" in mlir-opt" if step.engine == "mlir-opt" else "", "cyan"),
            (f"  {place}  {step.time_ms:.2f} ms", "dim"),
        )
    ]
    if step.message:
        lines.append(Text(f"    {step.message}", _MARKS[step.outcome][1]))
    for each in step.legality:
        times = f" ({each.count:,} ops)" if each.count > 1 else ""
        style = _LEGALITY_STYLES.get(each.outcome, "yellow")
        lines.append(Text.assemble("    ", (each.outcome, style), f": {each.condition}{times}"))
    for buffer in step.buffers:
        line = f"line {buffer.location.line}: " if buffer.location else ""
        lines.append(Text(f"    {line}{buffer.message}", "yellow" if buffer.in_loop else "dim"))
    if step.consumed:
        lines.append(Text(f"    consumes {', '.join(step.consumed)}", "dim"))
    return lines


def _effects(step: Step) -> list[Text]:
    lines = [
        Text.assemble("    ", (each.name, "magenta"), " = ", _targets(each))
        for each in step.results
    ]
    hunks = (step.diff or "").splitlines()[2:]
    return lines + [Text(f"    {line}", _DIFF_STYLES.get(line[:1], "dim")) for line in hunks]


def _targets(handle: HandleState) -> str:
    shown = [
        f"{each.text} (from line {each.origin.line})"
        if each.origin and each.origin.line
        else each.text
        for each in handle.targets[:_MOST_TARGETS_SHOWN]
    ]
    more = handle.count - len(shown)
    return ", ".join([*shown, f"and {more:,} more"] if more else shown) or "nothing"
