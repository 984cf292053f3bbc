"""Runs each transform op, pattern set and pass on a payload, and on one ten times its size.

    python benchmarks/scaling.py [--ops 400] [--cases 1] [REGEX]

The payloads are the test suite's cases, grown into long functions, many functions and long loops.
The cost is the CPU time of the step itself, legality conditions included. The run fails if a step
costs over 15 times as much, unless the output has grown likewise.
"""

from __future__ import annotations

import gc
import re
import shlex
import sys
import time
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import growing

from transformd.interpreter import api
from transformd.interpreter.engine.interpreter import Observer
from transformd.interpreter.passes.manager import PassStep
from transformd.ir.core import Operation

ROOT = Path(__file__).parents[1]
FOLDERS = "tests/cases", "tests/legality/sound", "examples"
LIMIT = 15
NOISE = 0.05
"""Seconds. A step that stays below this on the large payload is too quick to judge."""
_NOT_PASSES = "split-input", "verify-", "check", "allow-", "mlir-", "shapes"

Growth = Callable[[Operation, int], None]


class Case(NamedTuple):
    name: str
    request: api.Request


def cases() -> Iterator[Case]:
    for path in sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.mlir")):
        text = path.read_text()
        _, command, flags = text.partition("\n")[0].partition("// RUN: transformd opt")
        passes = list(_passes(flags)) if command else ["transform-interpreter"]
        for number, part in enumerate(text.split("// -----") if passes else ()):
            request = api.Request(part, passes=passes, entry_point=None, keep_script=True)
            yield Case(f"{path.relative_to(ROOT)}#{number}", request)


def _passes(flags: str) -> Iterator[str]:
    for flag in shlex.split(flags):
        name, _, options = flag.lstrip("-").partition("=")
        if name == "pass-pipeline":
            yield options
        elif not name.startswith(_NOT_PASSES):
            yield f"{name}{{{options}}}"


def _name(op: Operation) -> str:
    if isinstance(op, PassStep):
        return op.name
    if op.name == "transform.apply_patterns" and op.regions[0].blocks:
        sets = [each.name.removeprefix(f"{op.name}.") for each in op.regions[0].entry]
        return f"apply_patterns {' '.join(sets)}"
    return op.name.removeprefix("transform.")


class Run(api.Job, Observer):
    """Grows the payload once it is read, and charges time and changes to the innermost step."""

    def __init__(self, case: Case, grow: Growth | None = None, copies: int = 1) -> None:
        super().__init__(case.request)
        self.grow, self.copies = grow, copies
        self.seconds: dict[str, float] = defaultdict(float)
        self.changes: Counter[str] = Counter()
        self.open, self.mark = [""], (0.0, 0)
        self.input_size = self.output_size = 0
        gc.collect()
        self.is_ok = api.report_of(self).status == "ok"
        self.seconds.pop("", None)
        self.work = self.input_size + self.changes.total()

    def parse(self, *arguments):
        root = super().parse(*arguments)
        self.input_size = sum(len(function.walk()) for function in growing.functions(root))
        if self.grow:
            self.grow(root, self.copies)
        return root

    def prepare(self, *arguments, **options):
        interpreter = super().prepare(*arguments, **options)
        interpreter.observers = [*interpreter.observers, self]
        return interpreter

    def print(self, root):
        self.output_size = sum(1 + len(op.operands) for op in root.walk())
        return ""

    def started(self, step):
        self._charge()
        # A repeated script that looks at the whole payload in each turn is itself quadratic.
        is_whole = self.grow is growing.one_at_a_time and (
            not step.op.operands or any(value.op is None for value in step.op.operands)
        )
        self.open.append("" if is_whole else _name(step.op))

    def finished(self, step, failure):
        self._charge()
        self.open.pop()

    def _charge(self) -> None:
        now = time.process_time(), self.rewriter.changes
        self.seconds[self.open[-1]] += now[0] - self.mark[0]
        self.changes[self.open[-1]] += now[1] - self.mark[1]
        self.mark = now


def _ways(case: Case, once: Run, step: str) -> list[Growth]:
    """Those in which the script still succeeds, and the step has more to do."""

    def works(grow: Growth) -> bool:
        run = Run(case, grow, 3)
        has_more = run.changes[step] > once.changes[step] or not once.changes[step]
        return run.is_ok and step in run.seconds and has_more

    long = next(filter(works, [growing.long_functions, growing.one_at_a_time]), None)
    ways = [*filter(None, [long]), *filter(works, [growing.many_functions])]
    in_loops = Run(case, growing.long_loops, 3)
    has_loops = in_loops.is_ok and in_loops.output_size > once.output_size
    return [*ways, growing.long_loops] if has_loops else ways


def _growth(case: Case, grow: Growth, copies: int) -> dict[str, tuple[float, float, float]]:
    """For each step, its two times and the most that their ratio may be. Tries again if over."""
    best: dict[str, tuple[float, float, float]] = {}
    for _ in range(2):
        small, large = Run(case, grow, copies), Run(case, grow, 10 * copies)
        if not large.is_ok:
            print(f"{case.name} is refused at {10 * copies} copies, as {grow.__name__}")
            return {}
        limit = LIMIT * max(1, large.output_size / small.output_size / 10)
        for step, seconds in small.seconds.items():
            less, more, known = max(seconds, 1e-6), large.seconds[step], best.get(step)
            if known is None or more / less < known[1] / known[0]:
                best[step] = less, more, limit
        if not any(_is_over(*each) for each in best.values()):
            break
    return best


def _is_over(less: float, more: float, limit: float) -> bool:
    return more > NOISE and more > limit * less


def _show(step: str, case: Case, grow: Growth, less: float, more: float, limit: float) -> bool:
    """Prints one row, and returns whether it fails the run."""
    is_over = _is_over(less, more, limit)
    times = f"{less * 1e3:8.1f} ms{more * 1e3:9.1f} ms{more / less:7.1f}x"
    print(f"{step:52.52}{times} {'OVER' if is_over else '':5}{grow.__name__:15}{case.name}")
    return is_over


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run only the steps that match")
    parser.add_argument(
        "--ops", type=int, default=400, help="ops read and changed, in the smaller run"
    )
    parser.add_argument("--cases", type=int, default=1, help="how many to grow for each step")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    gc.disable()  # when it runs is a matter of chance, and the step that it falls in would pay
    users: dict[str, list[tuple[Case, Run]]] = defaultdict(list)
    for case in cases():
        if (once := Run(case)).is_ok and once.input_size:
            for step in once.seconds:
                users[step].append((case, once))
        gc.freeze()
    steps = [s for s in sorted(users) if re.search(options.pattern, s)]
    measured: dict[tuple[str, Growth], dict[str, tuple[float, float, float]]] = {}
    over, not_grown = set(), []
    for step in steps:
        # First the cases that are mostly this step's work.
        busiest = sorted(users[step], key=lambda user: -user[1].changes[step] / user[1].work)
        growable = ((case, once, _ways(case, once, step)) for case, once in busiest)
        chosen = list(islice((each for each in growable if each[2]), options.cases))
        not_grown += [] if chosen else [step]
        for case, once, ways in chosen:
            for grow in ways:
                if (case.name, grow) not in measured:
                    copies = max(4, options.ops // once.work)
                    measured[case.name, grow] = _growth(case, grow, copies)
                if found := measured[case.name, grow].get(step):
                    over |= {step} if _show(step, case, grow, *found) else set()
    print(f"{len(steps) - len(not_grown)} steps measured. No case grows for: {not_grown}")
    sys.exit(f"over {LIMIT} times: {', '.join(sorted(over))}" if over else 0)


if __name__ == "__main__":
    main()
