"""The search itself, on made-up times."""

import threading

from transformd.service.measuring.schemas import (
    Measurement,
    MeasureRequest,
    MeasureResponse,
    Timing,
)
from transformd.service.measuring.search import Search, Tuner
from transformd.service.measuring.spaces import Space


def distance(knobs):
    return 1 + sum((value - 3) ** 2 for value in knobs.values())


def explore(space, count):
    tried = []
    while len(tried) < count and not space.is_exhausted:
        tried.append(point := space.ask())
        space.tell(point, distance(space.knobs(point)))
    return tried


def test_a_small_space_is_tried_in_full_from_the_scripts_own_setting():
    space = Space({"a": range(5), "b": range(4)}, {"a": 2, "b": None})
    tried = explore(space, 99)
    assert tried[0] == (2, 0) and len(tried) == len(set(tried)) == 20


def test_a_large_space_is_searched_with_no_repeat():
    space = Space(dict.fromkeys("abc", range(30)), dict.fromkeys("abc", 29))
    tried = explore(space, 80)
    assert tried[0] == (29, 29, 29) and len(set(tried)) == 80
    assert min(distance(space.knobs(each)) for each in tried) <= 10  # under 1% of the points are


def timed(request, cost):
    def point(knobs):
        timing = Timing(
            seconds=cost(knobs), least=cost(knobs), spread=0, samples=9, is_noisy=False, gflops=None
        )
        return Measurement(knobs=knobs, status="ok", stage="run", digest=str(knobs), timing=timing)

    return MeasureResponse(status="ok", cpu="kind", points=[*map(point, request.points)])


def search(measure):
    return Search("kernel", MeasureRequest(payload=""), Space({"a": range(7)}, {}), measure)


def test_the_finals_overrule_a_lucky_sample():
    def measure(request):
        is_lucky = request.points == [{"a": 6}]
        return timed(request, lambda knobs: 1e-6 if is_lucky else distance(knobs) / 1e3)

    events = list(Tuner([found := search(measure)], 600).run())
    assert found.best.knobs == {"a": 3}
    assert [each.outcome for each in events] == ["measured"] * 7 + ["final"] * 4


def test_points_go_to_several_replicas_at_once():
    together = threading.Barrier(3, timeout=60)

    def measure(request):
        if request.cpu and len(request.points) == 1:
            together.wait()
        return timed(request, lambda knobs: distance(knobs) / 1e3)

    list(Tuner([found := search(measure)], 600, at_once=3).run())
    assert found.outcomes == {"measured": 7}


def test_however_short_the_time_one_point_is_tried():
    searches = [search(lambda request: timed(request, distance)) for _ in range(2)]
    list(Tuner(searches, 1e-9).run())
    assert [each.attempts for each in searches] == [1, 0]
