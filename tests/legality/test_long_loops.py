"""Loops with hundreds of accesses to one buffer, of which only a few pairs are compared."""

import random
from itertools import product

import pytest

from scripts import answer, match
from transformd.interpreter.analysis.linear_forms import Form, unknown
from transformd.interpreter.legality import dependences, pairing

M = "memref<?x?xf32>"
COUNT = 200
"""Accesses enough for more pairs than a condition may compare."""
FUSE = match("%t", "scf.for") + (
    "%a, %b = transform.split_handle %t : (!op) -> (!op, !op)\n"
    "%f = transform.loop.fuse_sibling %a into %b : (!op, !op) -> !op"
)
JAM = """%l = transform.structured.match attributes {outer} in %root : (!op) -> !op
  transform.loop.unroll_and_jam %l {factor = 2} : !op"""


def pipeline(interval=1):
    loop = '!transform.op<"scf.for">'
    return f"""%l = transform.structured.match ops{{["scf.for"]}} in %root : (!op) -> {loop}
      %k = transform.loop.pipeline %l {{iteration_interval = {interval}}} : ({loop}) -> !op"""


def update(row, column, *, how="divf", lanes=1, in_view=False):
    """Reads and writes `%m[row, column]`, which are expressions in `i` and `j`."""
    lines = [
        f"%r# = affine.apply affine_map<(i, j) -> ({row})>(%i, %j)",
        f"%c# = affine.apply affine_map<(i, j) -> ({column})>(%i, %j)",
    ]
    place, type, vector = "%m[%r#, %c#]", M, f"vector<{lanes}xf32>"
    if in_view:
        place, type = "%s#[%zero]", f"memref<{lanes}xf32, strided<[1], offset: ?>>"
        lines.append(f"%s# = memref.subview %m[%r#, %c#] [1, {lanes}] [1, 1] : {M} to {type}")
    lines += [
        f"%v# = vector.load {place} : {type}, {vector}",
        f"%w# = arith.{how} %v#, %x{lanes} : {vector}",
        f"vector.store %w#, {place} : {type}, {vector}",
    ]
    return "\n".join(lines)


def loop(parts, variable="%i", step=1):
    body = "\n".join(part.replace("#", f"_{n}") for n, part in enumerate(parts))
    return f"scf.for {variable} = %zero to %end step %by{step} {{\n{body}\n}}"


def nest(parts, step=1):
    return loop([loop(parts, "%j", step)]) + " {outer}"


def function(*loops, flat=True):
    numbers = {"zero": 0, "end": 80 * COUNT} | ({"j": 0} if flat else {})
    numbers |= {f"by{n}": n for n in (1, 4, 8, 4 * COUNT)}
    lines = [f"%{name} = arith.constant {n} : index" for name, n in numbers.items()]
    head = f"func.func @f(%m: {M}, %x1: vector<1xf32>, %x4: vector<4xf32>) {{"
    return "\n".join([head, *lines, *loops, "return }"])


def among(parts, odd):
    return [*parts[:77], *filter(None, [odd]), *parts[77:]]


@pytest.mark.parametrize("in_view", [False, True])
@pytest.mark.parametrize(("shift", "expected"), [(0, "proved"), (1, "mismatch")])
def test_fusion_finds_the_one_column_that_is_read_early(shift, expected, in_view):
    columns = [update("i", 4 * n, lanes=4, in_view=in_view) for n in range(COUNT)]
    odd = update(f"i + {shift}", 4 * 150 + 3, in_view=in_view)
    assert answer(function(loop(columns), loop(among(columns, odd))), FUSE) == expected


@pytest.mark.parametrize(("last", "expected"), [(-4, "proved"), (-3, "mismatch")])
def test_fusion_finds_the_one_lane_that_reaches_the_next_iteration(last, expected):
    step, unrolled = 4 * COUNT, [update(0, f"i + {4 * n}", lanes=4) for n in range(COUNT)]
    odd = update(0, f"i + {step + last}", lanes=4)
    loops = loop(unrolled, step=step), loop(among(unrolled, odd), step=step)
    assert answer(function(*loops), FUSE) == expected


@pytest.mark.parametrize(("column", "expected"), [(COUNT, "proved"), (150, "mismatch")])
def test_a_pipeline_finds_the_one_element_that_is_updated_twice(column, expected):
    body = among([update("i", n) for n in range(COUNT)], update("i", column))
    assert answer(function(loop(body)), pipeline()) == expected


@pytest.mark.parametrize(
    ("odd", "expected"), [(None, "proved"), (update("i + 1", "j - 1"), "mismatch")]
)
def test_jamming_finds_the_one_access_that_is_unlike_the_others(odd, expected):
    body = among([update("i", "j")] * COUNT, odd)
    assert answer(function(nest(body), flat=False), JAM) == expected


@pytest.mark.parametrize(("how", "expected"), [("addf", "proved"), ("mulf", "mismatch")])
def test_jamming_finds_the_one_update_that_is_no_sum(how, expected):
    body = among([update(0, 0, how="addf")] * COUNT, update(0, 0, how=how))
    assert answer(function(nest(body), flat=False), JAM) == expected


@pytest.mark.parametrize("seed", range(60))
def test_the_verdict_is_that_of_comparing_every_pair(seed, monkeypatch):
    rng = random.Random(seed)
    step, variable = rng.choice([1, 4, 8]), "j" if seed % 3 == 2 else "i"
    row = rng.choice(["0", "i"])
    kinds = [
        update(
            f"{row} + {rng.choice([0, 0, 0, 1])}",
            f"{variable} + {rng.randrange(7)}",
            how=rng.choice(["addf", "divf"]),
            lanes=rng.choice([1, 1, 4]),
            in_view=rng.random() < 0.2,
        )
        for _ in range(2)
    ]
    first, second = (rng.choices(kinds, k=rng.randint(1, 5)) for _ in range(2))
    job = [
        (function(loop(first, step=step), loop(second, step=step)), FUSE),
        (function(loop(first, step=step)), pipeline(rng.randint(1, 6))),
        (function(nest(first, step), flat=False), JAM),
    ][seed % 3]
    found = answer(*job)
    monkeypatch.setattr(dependences, "first_and_last", lambda keys: range(len(keys)))
    monkeypatch.setattr(pairing, "cells_of", lambda elements: [[()]] * len(elements))
    assert answer(*job) == found


@pytest.mark.parametrize("seed", range(40))
def test_indices_that_can_be_equal_share_a_cell(seed):
    rng = random.Random(seed)
    step, runs = rng.choice([0, 3, 7, 12, 40]), [unknown(), unknown()]
    indices, reached = [], []
    for number in range(30):
        start, lanes, stride = rng.randrange(-30, 30), rng.randrange(4), rng.choice([-1, 1, 2])
        indices.append(
            [runs[number % 2] * step + unknown([Form(0)], [Form(lanes)]) * stride + start]
        )
        points = product(range(-30, 30), range(lanes + 1))
        reached.append({trip * step + lane * stride + start for trip, lane in points})
    cells = [*map(set, pairing.cells_of(indices))]
    for one, other in product(range(len(indices)), repeat=2):
        assert cells[one] & cells[other] or not reached[one] & reached[other]
