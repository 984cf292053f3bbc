"""Proposes settings of a script's knobs: all if they are few, and else what Optuna picks."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from transformd.interpreter.tuning.knobs import KnobValue

MOST_POINTS_TRIED_IN_FULL = 256
_MOST_REPEATS = 8

Point = tuple[int, ...]
"""For each knob, the number of its value."""


class Space:
    """`start` is proposed first. A cost is a time, or None for a point that does not count."""

    def __init__(
        self, axes: Mapping[str, Sequence[KnobValue]], start: Mapping[str, KnobValue | None]
    ) -> None:
        self._axes = axes
        self._sizes = [len(values) for values in axes.values()]
        self.size = math.prod(self._sizes)
        self._start = tuple(
            next((n for n, value in enumerate(values) if value == start.get(name)), 0)
            for name, values in axes.items()
        )
        self._asked: set[Point] = set()
        self._costs: dict[Point, float | None] = {}
        self._optimizer = (
            _Optimizer(self._sizes, self._start) if self.size > MOST_POINTS_TRIED_IN_FULL else None
        )

    @property
    def is_exhausted(self) -> bool:
        return len(self._asked) == self.size

    def knobs(self, point: Point) -> dict[str, KnobValue]:
        return {
            name: values[n] for (name, values), n in zip(self._axes.items(), point, strict=True)
        }

    def ask(self) -> Point:
        if self._optimizer:
            point = self._optimizer.ask(self._asked, self._costs)
        else:  # near the best first, in case the time runs out
            timed = {point: cost for point, cost in self._costs.items() if cost is not None}
            best = min(timed, key=timed.__getitem__, default=self._start)
            left = (each for each in product(*map(range, self._sizes)) if each not in self._asked)
            point = min(left, key=lambda p: sum(abs(a - b) for a, b in zip(p, best, strict=True)))
        self._asked.add(point)
        return point

    def tell(self, point: Point, cost: float | None) -> None:
        self._costs[point] = cost
        if self._optimizer:
            self._optimizer.tell(point, cost)


class _Optimizer:
    """A knob's values count as ordered, as tile sizes are."""

    def __init__(self, sizes: Sequence[int], start: Point) -> None:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._sizes = sizes
        self._pruned = optuna.trial.TrialState.PRUNED
        self._study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
        self._trials: dict[Point, Any] = {}
        self._random = random.Random(0)
        self._enqueue(start)

    def _enqueue(self, point: Point) -> None:
        self._study.enqueue_trial({str(axis): n for axis, n in enumerate(point)})

    def ask(self, asked: set[Point], costs: Mapping[Point, float | None]) -> Point:
        """Once Optuna only repeats itself, a random new point moves it on."""
        repeats = 0
        while True:
            trial = self._study.ask()
            point = tuple(trial.suggest_int(str(n), 0, k - 1) for n, k in enumerate(self._sizes))
            if point not in asked:
                self._trials[point] = trial
                return point
            self._finish(trial, costs.get(point))
            if (repeats := repeats + 1) == _MOST_REPEATS:
                while point in asked:
                    point = tuple(map(self._random.randrange, self._sizes))
                self._enqueue(point)

    def tell(self, point: Point, cost: float | None) -> None:
        self._finish(self._trials.pop(point), cost)

    def _finish(self, trial: Any, cost: float | None) -> None:
        if cost is None:
            self._study.tell(trial, state=self._pruned)
        else:
            self._study.tell(trial, math.log(cost))
