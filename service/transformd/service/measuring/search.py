"""Shares a time budget among searches, each for the fastest knobs on one payload."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from threading import Thread
from typing import NamedTuple

from transformd.service.measuring.schemas import Measurement, MeasureRequest, MeasureResponse
from transformd.service.measuring.spaces import Point, Space

Measure = Callable[[MeasureRequest], MeasureResponse]

_FINALISTS = 4
_SHARE_FOR_FINALS = 0.2
_SECONDS_A_POINT = 0.15
_LONGEST_FINAL = 4.0
_SHARE_OF_A_POINT_FOR_ONE_CALL = 0.25
_LEAST_SECONDS_FOR_A_POINT = 20
"""To schedule, compile and run it, before it counts as hung."""


@dataclass(eq=False)
class Search:
    title: str
    request: MeasureRequest
    space: Space
    measure: Measure
    count: int = 1
    """How often the model holds this kernel."""
    leaders: list[Measurement] = field(default_factory=list)
    """The fastest few, best first."""
    outcomes: Counter[str] = field(default_factory=Counter)
    final: MeasureResponse | None = None
    failure: MeasureResponse | Measurement | None = None
    """Why the payload cannot be measured, or else why the first point did not count."""
    attempts: int = 0
    spent: float = 0
    costs: dict[str, float | None] = field(default_factory=dict)
    """By digest."""

    @property
    def best(self) -> Measurement | None:
        return self.leaders[0] if self.leaders else None

    @property
    def seconds(self) -> float | None:
        return self.best.timing.seconds if self.best and self.best.timing else None

    @property
    def usual_seconds(self) -> float:
        """What measuring one point takes."""
        return self.spent / max(self.outcomes["measured"], 1)

    @property
    def is_open(self) -> bool:
        return not (self.space.is_exhausted or isinstance(self.failure, MeasureResponse))

    def record(self, point: Point, found: Measurement) -> str:
        """Gives the outcome. Noise only ever adds time, so short runs are ranked by their least."""
        cost = found.timing.least if found.timing else None
        if found.status != "ok":
            outcome = "skipped" if found.stage == "script" else "failed"
            self.failure = self.failure or found
        elif found.digest in self.costs:
            outcome, cost = "repeated", self.costs[found.digest]
        else:
            outcome = "measured"
            ranked = sorted([*self.leaders, found], key=lambda p: p.timing.least if p.timing else 0)
            self.leaders = ranked[:_FINALISTS]
        if found.digest:
            self.costs.setdefault(found.digest, cost)
        self.space.tell(point, cost)
        self.outcomes[outcome] += 1
        return outcome


class Event(NamedTuple):
    search: Search
    found: Measurement
    outcome: str
    """measured, repeated (the IR of an earlier point), skipped, failed, or final."""


class Tuner:
    """`searches` come costliest first. Several requests `at_once` are for a server's replicas."""

    def __init__(self, searches: Sequence[Search], seconds: float, at_once: int = 1) -> None:
        self.searches = searches
        self.seconds = seconds
        self.cpu: str | None = None
        self._at_once = at_once
        self._end = time.monotonic() + seconds
        self._answers = SimpleQueue[tuple[Search, Point, float, MeasureResponse | Exception]]()

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def run(self) -> Iterator[Event]:
        """The first point is tried however short the time, so that there is a result."""
        running = 0
        while True:
            # The first answer settles the kind of CPU that all the others must come from.
            while running < (self._at_once if self.cpu else 1) and (search := self._next()):
                self._start(search)
                running += 1
            if not running:
                break
            try:
                answer = self._answers.get(timeout=max(self.left, 0) if self.cpu else None)
            except Empty:
                break
            running -= 1
            yield from self._receive(*answer)
        ranked = sorted(self.searches, key=lambda each: -each.count * (each.seconds or 0))
        for search in (each for each in ranked if each.leaders):
            yield from self._final(search)

    def _next(self) -> Search | None:
        """Each gets one point. After that, time goes where the model's time goes."""
        waiting = [each for each in self.searches if each.is_open]
        if waiting and not any(each.attempts for each in self.searches):
            return waiting[0]
        if fresh := [each for each in waiting if not each.attempts]:
            return fresh[0] if self.left > 0 else None
        # One more point must leave time for the finals, which take about three points' time.
        longest = max((each.usual_seconds for each in self.searches if each.leaders), default=0)
        reserve = max(self.seconds * _SHARE_FOR_FINALS, min(4 * longest, self.seconds / 2))
        if self.left <= (reserve if longest else 0):
            return None
        usual = min((each.seconds for each in self.searches if each.seconds), default=1)
        return max(
            waiting, key=lambda s: s.count * (s.seconds or usual) / (s.spent + 0.1), default=None
        )

    def _start(self, search: Search) -> None:
        point, best, start = search.space.ask(), search.seconds, time.monotonic()
        limit = max(_LEAST_SECONDS_FOR_A_POINT, self.seconds / 4)
        patience = max(1, limit * _SHARE_OF_A_POINT_FOR_ONE_CALL)
        request = search.request.model_copy(
            update={
                "points": [search.space.knobs(point)],
                "baselines": ["numpy"] if len(self.searches) == 1 and not best else [],
                "seconds": _SECONDS_A_POINT,
                "patience": max(1, 10 * best) if best else patience,
                "give_up_after": best and max(2 * best, 0.02),
                "known": [digest for digest, cost in search.costs.items() if cost][-10_000:],
                "with_ir": True,
                "cpu": self.cpu,
                "timeout_ms": _milliseconds(min(limit, self.left) if self.cpu else 3 * limit),
            }
        )
        search.attempts += 1

        def work() -> None:
            try:
                answer: MeasureResponse | Exception = search.measure(request)
            except Exception as error:
                answer = error
            self._answers.put((search, point, time.monotonic() - start, answer))

        if self._at_once > 1:
            Thread(target=work, daemon=True).start()
        else:
            work()

    def _receive(
        self, search: Search, point: Point, spent: float, answer: MeasureResponse | Exception
    ) -> Iterator[Event]:
        if isinstance(answer, Exception):
            raise answer
        search.spent += spent
        status = answer.points[0].status if answer.points else answer.status
        if status == "limit" and self.left <= 0 and self.cpu:
            return  # the budget cut it short, which is not its fault
        if answer.points:
            self.cpu, found = self.cpu or answer.cpu, answer.points[0]
        elif status == "limit" or search.outcomes:  # a server stopped this point's whole job
            knobs, said = search.space.knobs(point), answer.diagnostics
            found = Measurement(knobs=knobs, status=status, stage="run", diagnostics=said)
        else:
            search.failure = answer
            return
        yield Event(search, found, search.record(point, found))

    def _final(self, search: Search) -> Iterator[Event]:
        """The leaders run again in turns, beside the baselines."""
        best, left = search.seconds or 0, self.left
        patience = max(0.5, min(10 * best, 2), 3 * best)
        if left < search.usual_seconds:
            return
        share = left / 4 / len(self.searches)
        request = search.request.model_copy(
            update={
                "points": [each.knobs for each in search.leaders],
                "seconds": max(min(share, _LONGEST_FINAL), _SECONDS_A_POINT),
                "patience": patience,
                "with_ir": True,
                "cpu": self.cpu,
                "timeout_ms": _milliseconds(left),
            }
        )
        answer = search.measure(request)
        timed = [(each.timing.seconds, n) for n, each in enumerate(answer.points) if each.timing]
        wrong = {each.digest for each in answer.points if each.status in ("mismatch", "failed")}
        if timed:
            search.final, search.leaders = answer, [answer.points[n] for _, n in sorted(timed)]
        search.leaders = [each for each in search.leaders if each.digest not in wrong]
        for each in answer.points:
            if each.timing or each.digest in wrong:
                yield Event(search, each, "final" if each.timing else "failed")


def _milliseconds(seconds: float) -> int:
    return max(round(seconds * 1e3), 1)
