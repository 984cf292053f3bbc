"""A mapping is kept, repaired or refused. The executor is the witness of each decision."""

import random
from pathlib import Path

import pytest

import scripts
from kernels import (
    add,
    allocate,
    copy,
    double,
    fill,
    forall,
    function,
    launch,
    run,
    to_blocks,
    to_threads,
    twice,
)
from transformd.interpreter import api
from transformd.interpreter.executor.check import compare
from transformd.ir.text import parse

EXAMPLE = (Path(__file__).parents[2] / "examples" / "gpu.mlir").read_text()
NO_SYNC = "sync_after_distribute = false"
WARPS, LANES, LINEAR = "warp<linear_dim_0>", "lane<linear_dim_0>", "thread<linear_dim_0>"
MIRROR = "7 - d0"
BARRIER = "gpu.barrier\n"


def each(target, source, read="d0", size=8, mapping="thread<x>"):
    return forall(size, add(target, source, read), mapping)


def in_warps(body):
    return forall(2, body, WARPS, "%warp")


def by_lane(target, source, read="d0"):
    place = "%i = affine.apply affine_map<(d0, d1) -> (d0 * 32 + d1)>(%warp, %lane)\n"
    return forall(8, place + add(target, source, read), LANES, "%lane")


KEPT = {
    "one loop": (each("%a", "%a"), to_threads()),
    "idle threads": (each("%a", "%a", size=5) + each("%b", "%a", MIRROR), to_threads()),
    "own elements": (each("%a", "%a") + each("%b", "%a"), to_threads(8, NO_SYNC)),
    "own elements in a loop": (twice(each("%a", "%a")), to_threads(8, NO_SYNC)),
    "a fill that is only read": (fill("%a") + each("%b", "%a", MIRROR), to_threads()),
    "a copy to itself": (each("%a", "%a") + copy("%a", "%a"), to_threads()),
    "own copies": (allocate("%t") + each("%t", "%a") + each("%b", "%t"), to_threads()),
    "shared memory": (
        allocate("%shared") + twice(each("%shared", "%a") + each("%a", "%shared", MIRROR)),
        to_threads(),
    ),
    "lanes of warps": (in_warps(by_lane("%a", "%a")), to_threads(64)),
    "a mask": (each("%a", "%a", size=4, mapping=f"{LINEAR} mask<0x5a>"), to_threads()),
    "a mask with bits to spare": (
        each("%a", "%a", size=2, mapping=f"{LINEAR} mask<0x5a>"),
        to_threads(),
    ),
    "lanes beside an idle warp": (in_warps(by_lane("%a", "%a")), to_threads(96)),
    "a read in each block": (
        "%v = memref.load %b[%c0] : memref<64xf32>\n"
        + forall(4, "memref.store %v, %a[%i] : memref<64xf32>\n", "block<x>"),
        to_blocks("grid_dims = [6, 1, 1]"),
    ),
}
REPAIRED = {
    "a fill before a loop with idle lanes": (
        fill("%a") + each("%a", "%b", size=4, mapping=LANES),
        ["added-barrier"],
    ),
    "another's copy": (
        allocate("%t") + each("%t", "%a") + each("%b", "%t", MIRROR),
        ["shared-buffer"],
    ),
    "a freed buffer in a loop": (
        twice(
            "%t = memref.alloc() : memref<64xf32>\n"
            + each("%t", "%a")
            + each("%a", "%t", MIRROR)
            + "memref.dealloc %t : memref<64xf32>\n"
        ),
        ["shared-buffer"],
    ),
    "a fill that is then updated": (fill("%a") + each("%a", "%a"), ["added-barrier"]),
    "an update outside the loops": (each("%a", "%b") + double("%a"), ["one-thread"]),
    "an update that is then read": (
        double("%a") + each("%b", "%a"),
        ["added-barrier", "one-thread"],
    ),
    "a loop of updates": (twice(add("%a", "%a", variable="%c0")), ["one-thread"]),
    "a read before the next round": (twice(each("%a", "%a") + copy("%b", "%a")), ["added-barrier"]),
}
REFUSED = {
    "no barrier": (
        each("%a", "%a") + each("%b", "%a", MIRROR),
        to_threads(8, NO_SYNC),
        "races with",
    ),
    "no barrier between rounds": (
        twice(each("%a", "%b") + BARRIER + each("%b", "%a", MIRROR) + each("%a", "%a")),
        to_threads(8, NO_SYNC),
        "races with",
    ),
    "another's copy, too large to share": (
        allocate("%large") + each("%large", "%a") + each("%b", "%large", MIRROR),
        to_threads(),
        "does not see",
    ),
    "an update by a whole warp": (each("%a", "%a", size=2, mapping=WARPS), to_threads(96), "races"),
    "a barrier beside idle threads": (
        forall(5, add("%a", "%a") + BARRIER),
        to_threads(),
        "3 idle threads do not reach a barrier",
    ),
    "one id twice": (
        forall(4, forall(4, add("%a", "%b", write="d0 + 4")), variable="%j").replace(
            "(d0) -> (d0 + 4)>(%i)", "(d0, d1) -> (d0 + d1 * 4)>(%i, %j)"
        ),
        to_threads(),
        "only 4 of a loop's 16 iterations",
    ),
    "too few lanes": (each("%a", "%b", size=40, mapping=LANES), to_threads(64), "only 32 of"),
    "too few mask bits": (
        each("%a", "%b", size=4, mapping=f"{LINEAR} mask<0x3>"),
        to_threads(),
        "only 2 of",
    ),
    "an update in each block": (
        add("%b", "%b", variable="%c0") + each("%a", "%a", mapping="block<x>"),
        to_blocks("grid_dims = [8, 1, 1]"),
        "races with",
    ),
    "blocks in a loop": (
        twice(each("%a", "%b", mapping="block<x>") + add("%b", "%a", variable="%c0")),
        to_blocks("grid_dims = [8, 1, 1]"),
        "races with",
    ),
}


def mapped(body, steps, **fields):
    return run(function(launch(body)), steps, **fields)


def assert_same(report):
    assert (report.status, report.check.verdict) == ("ok", "same"), (
        report.diagnostics or report.check
    )


@pytest.mark.parametrize("name", KEPT)
def test_a_right_mapping_is_proved(name):
    report = mapped(*KEPT[name], check="on")
    assert_same(report)
    assert {each.outcome for each in report.legality} == {"proved"}
    assert not report.hints


@pytest.mark.parametrize("name", REPAIRED)
def test_code_outside_the_loops_is_repaired(name):
    body, hints = REPAIRED[name]
    steps = to_threads(64 if "lane" in body else 8)
    report = mapped(body, steps, check="on")
    assert_same(report)
    assert sorted(hint.code for hint in report.hints) == hints
    assert mapped(body, steps, check="off").ir == report.ir


@pytest.mark.parametrize("name", REFUSED)
def test_a_wrong_mapping_is_refuted(name):
    body, steps, witness = REFUSED[name]
    report = mapped(body, steps)
    assert report.status == "mismatch"
    assert witness in report.diagnostics[0].message
    trusting = steps.replace(": (!op) -> !op\n", "{transformd.trusted} : (!op) -> !op\n")
    assert mapped(body, trusting).status == "ok"
    assert mapped(body, trusting, check="on").check.verdict == "different"


@pytest.mark.parametrize(
    ("body", "doubt"),
    [
        ('"my.op"(%a) : (memref<64xf32>) -> ()\n', "whose effects are not known"),
        (add("%a", "%b", variable="%tx"), "reads thread ids is meant for [8, 1, 1]"),
        (forall(8, allocate("%shared") + fill("%shared")), "share that one buffer"),
        (
            forall(8, f"scf.for %k = %c0 to %i step %c1 {{\n{BARRIER}}}\n"),
            "depends on the iteration",
        ),
    ],
)
def test_what_cannot_be_told_is_unverified(body, doubt):
    report = mapped(body, to_threads())
    assert report.status == "unverified"
    assert doubt in report.diagnostics[0].message + report.diagnostics[0].help


def test_a_fourth_linear_dimension_gets_its_blocks():
    ids = " ".join(f"block<linear_dim_{n}>" for n in range(4))
    place = "%i = affine.linearize_index [%p, %q, %r, %s] by (2, 2, 2, 2) : index\n"
    loop = forall("2, 2, 2, 2", place + add("%a", "%a"), ids, "%p, %q, %r, %s")
    assert_same(run(function(loop), to_blocks("generate_gpu_launch", "func.func"), check="on"))


def test_a_large_grid_is_checked_on_its_first_and_last_blocks():
    large = EXAMPLE.replace("32x", "1024x").replace("x48", "x1024")
    report = api.run(api.Request(large, check="on"))
    assert_same(report)
    assert "first and last" in report.check.reason
    wrong = api.run(api.Request(large)).ir.replace("(d0 * 4)", "(d0 * 3)")
    assert compare(parse(large), parse(wrong)).check.kind == "race"


def test_the_trace_tells_who_runs_what():
    report = mapped(fill("%a") + each("%a", "%a", size=3), to_threads(4), trace=True)
    [record] = report.trace.steps[-1].mappings
    [loop] = record.loops
    assert (record.over, record.grid, record.block) == ("threads", [1, 1, 1], [4, 1, 1])
    assert (loop.ids, loop.busy, loop.idle, loop.has_barrier) == (["x"], 3, 1, True)
    assert loop.iterations == [(0,), (1,), (2,), None]
    assert [(each.kind, each.op) for each in record.repairs] == [("barrier", "scf.forall")]


def test_a_barrier_stays_where_a_caller_may_need_it():
    helper = f"func.func private @wait() {{\n{BARRIER}return\n}}\n"
    body = add("%a", "%a", variable="%tx") + "func.call @wait() : () -> ()\n"
    body += add("%b", "%a", MIRROR, variable="%tx")
    payload = helper + function(launch(body, threads=8))
    report = run(payload, scripts.patterns("gpu.eliminate_barriers"))
    assert "gpu.barrier" in report.ir


def random_body(rng, depth=0):
    body = ""
    for _ in range(rng.randint(1, 4 - depth)):
        target, source = rng.sample(["%a", "%b", "%t", "%shared"], 2)
        read, size = rng.choice(["d0", "d0", MIRROR, "d0 + 8"]), rng.choice([8, 8, 5])
        body += rng.choice(
            [
                each(target, source, read, size),
                each(target, source, read, size, LINEAR),
                each(target, target, size=size),
                fill(target),
                copy(target, source),
                double(target),
                add(target, source, variable="%c1"),
                BARRIER,
                twice(random_body(rng, depth + 1)) if depth < 2 else "",
            ]
        )
    return body


@pytest.mark.parametrize("seed", range(20))
def test_whatever_is_accepted_computes_the_same(seed):
    rng = random.Random(seed)
    start = (
        allocate("%t") + allocate("%shared") + copy("%t", "%a") + copy("%shared", "%b") + BARRIER
    )
    body = start + random_body(rng) + BARRIER + each("%a", "%shared")
    steps = to_threads(8, rng.choice(["", "", NO_SYNC]))
    steps += scripts.patterns("gpu.eliminate_barriers")
    if (status := mapped(body, steps).status) == "ok":
        check = mapped(body, steps, check="on").check
        assert check.verdict == "same" or "reaches no output" in check.reason, check
    else:
        assert status in ("mismatch", "unverified")
        assert NO_SYNC in steps
