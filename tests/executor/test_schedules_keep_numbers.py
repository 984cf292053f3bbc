"""Random linalg ops under random schedules must compute what they did.

A new transform joins by adding a row to `SCHEDULES`.
"""

import random
from dataclasses import dataclass

import pytest

import scripts
from payloads import assert_same, function, generic_op, windowed
from scripts import step

ROUNDS = 10


@dataclass
class Problem:
    """One linalg op in a function. Each result of `maps` is an expression in d0, d1, ..."""

    op: str
    maps: list[list[str]]
    extents: list[int]
    reductions: list[int]
    element: str = "f32"
    container: str = "tensor"
    is_dynamic: bool = False
    body: str = ""

    def text(self):
        last = {f"d{loop}": extent - 1 for loop, extent in enumerate(self.extents)}
        shapes = [["?" if self.is_dynamic else eval(e, last) + 1 for e in map] for map in self.maps]
        return function(self.op, shapes, self.element, self.container, self.body)


def generic(rng):
    loops = [f"d{n}" for n in range(rng.randint(1, 4))]
    reductions = sorted(rng.sample(range(len(loops)), rng.randint(0, min(2, len(loops)))))
    kept = [name for n, name in enumerate(loops) if n not in reductions]
    maps = [
        rng.sample(loops, len(loops)),
        rng.sample(loops, rng.randint(0, len(loops))),
        rng.sample(kept, len(kept)),
    ]
    t, cast, mixers, combiners = rng.choice(
        [
            ("f32", "sitofp", ("mulf", "subf", "divf"), ("addf", "maximumf", "minnumf")),
            ("i32", "bitcast", ("muli", "subi", "xori"), ("addi", "maxsi", "minui", "xori")),
        ]
    )
    second = "%w" if rng.random() < 0.3 else "%y"
    index = f"""%i = linalg.index {rng.randrange(len(loops))} : index
      %n = arith.index_cast %i : index to i32
      %c = arith.{cast} %n : i32 to {t}
      %w = arith.{combiners[0]} %c, %y : {t}"""
    body = f"""{{
    ^bb0(%x: {t}, %y: {t}, %o: {t}):
      {index * (second == "%w")}
      %m = arith.{rng.choice(mixers)} {second}, %x : {t}
      %s = arith.{rng.choice(combiners)} %o, %m : {t}
      linalg.yield %s : {t}
    }}"""
    op = generic_op(len(loops), [[*map(loops.index, each)] for each in maps])
    return Problem(op, maps, [rng.randint(1, 7) for _ in loops], reductions, t, body=body)


def matmul(rng):
    maps = [["d0", "d2"], ["d2", "d1"], ["d0", "d1"]]
    extents = [rng.randint(1, 12) for _ in range(3)]
    return Problem("matmul", maps, extents, [2], rng.choice(("f32", "bf16", "f16", "i8")))


def window(rng):
    stride, dilation = rng.randint(1, 3), rng.randint(1, 2)
    steps = [stride], [dilation]
    slide, extents = f"d1 * {stride} + d3 * {dilation}", [rng.randint(1, 5) for _ in range(5)]
    if rng.random() < 0.5:
        maps = [["d0", slide, "d2"], ["d3"], ["d0", "d1", "d2"]]
        return Problem(windowed("pooling_nwc_max", *steps), maps, extents[:4], [3])
    maps = [["d0", slide, "d4"], ["d3", "d4", "d2"], ["d0", "d1", "d2"]]
    return Problem(windowed("conv_1d_nwc_wcf", *steps), maps, extents, [3, 4])


def problem(rng):
    made = rng.choice((generic, generic, matmul, window))(rng)
    made.is_dynamic = rng.random() < 0.25
    made.container = "memref" if rng.random() < 0.2 else "tensor"
    return made


def sizes(rng, p, loops=None):
    """Tile sizes for some of the loops, and for at least one if there is any."""
    loops = range(len(p.extents)) if loops is None else loops
    chosen = rng.sample(list(loops), rng.randint(min(1, len(loops)), len(loops)))
    return [rng.randint(2, 5) if loop in chosen else 0 for loop in range(len(p.extents))]


def parallel_loops(p):
    return [loop for loop in range(len(p.extents)) if loop not in p.reductions]


def permutation(rng, p):
    return rng.sample(range(len(p.extents)), len(p.extents))


def tile(rng, p, target="%op", name="%t"):
    chosen = sizes(rng, p)
    op = f"structured.tile_using_for {{}} tile_sizes {chosen} interchange = {permutation(rng, p)}"
    return step(op, 1 + sum(map(bool, chosen)), target, name)


def forall(rng, p):
    how = rng.choice(("tile_sizes", "num_threads"))
    return step(f"structured.tile_using_forall {{}} {how} {sizes(rng, p, parallel_loops(p))}", 2)


def fuse(rng, p):
    chosen = sizes(rng, p)
    return step(f"structured.fuse {{}} tile_sizes {chosen}", 1 + sum(map(bool, chosen)))


def peel(rng, p):
    loop = '!transform.op<"scf.for">'
    front = rng.choice(("true", "false"))
    return f"""{tile(rng, p)} %loop = transform.cast %t#1 : !op to {loop}
        %x:2 = transform.loop.peel %loop {{peel_front = {front}}} : ({loop}) -> (!op, !op)"""


def tile_reduction(rng, p):
    chosen = sizes(rng, p, p.reductions[-1:])
    return step(f"structured.tile_reduction_using_for {{}} by tile_sizes = {chosen}", 4)


def tile_reduction_in_parallel(rng, p):
    threads = sizes(rng, p, p.reductions[-1:])
    return step(f"structured.tile_reduction_using_forall {{}} by num_threads = {threads}", 4)


def split(rng, p):
    where = f"after {rng.randint(1, 3)} {{dimension = {rng.randrange(len(p.extents))}}}"
    return f"%x = transform.structured.split %op {where} : !op"


def pad(rng, p, target="%t#0"):
    """Only parallel loops, since zero is not neutral to every reduction."""
    loops = parallel_loops(p)
    multiples = f"pad_to_multiple_of {[rng.randint(1, 3) for _ in loops]}" * bool(loops)
    options = f"{{padding_dimensions = {loops}, nofold_flags = [1]}}"
    return step(f"structured.pad {{}} {multiples} {options}", 3, target, "%p")


def pad_domain(rng, p):
    chosen = sizes(rng, p, parallel_loops(p))
    op = f"structured.pad_tiling_interface {{}} to padding_sizes {chosen} pad_to_multiple_of"
    return tile(rng, p) + step(op, 2, "%t#0")


def hoist_pad(rng, p):
    first = step("get_producer_of_operand {}[0]", 1, "%p#0", "%first")
    hoist = step(f"structured.hoist_pad {{}} by {rng.randint(1, 3)} loops", 1, "%first")
    return tile(rng, p) + pad(rng, p) + first + hoist


def promote_tensor(rng, p):
    return f"""%v = transform.get_operand %op[{rng.randrange(3)}] : (!op) -> !transform.any_value
        %x = transform.structured.promote_tensor %v : !transform.any_value"""


GENERALIZE = step("structured.generalize {}", name="%g")

SCHEDULES = {
    "tile twice": lambda rng, p: tile(rng, p) + tile(rng, p, "%t#0", "%u"),
    "forall": forall,
    "forall, then for": lambda rng, p: forall(rng, p) + tile(rng, p, "%x#0"),
    "fuse": fuse,
    "peel": peel,
    "unroll": lambda rng, p: (
        tile(rng, p) + f"transform.loop.unroll %t#1 {{factor = {rng.randint(2, 3)}}} : !op"
    ),
    "interchange": lambda rng, p: (
        GENERALIZE
        + step(f"structured.interchange {{}} iterator_interchange = {permutation(rng, p)}", 1, "%g")
    ),
    "split": split,
    "pad": lambda rng, p: tile(rng, p) + pad(rng, p),
    "pad a domain": pad_domain,
    "hoist a pad": hoist_pad,
    "pad into a destination": lambda rng, p: (
        pad(rng, p, "%op") + step("structured.rewrite_in_destination_passing_style {}", 1, "%p#1")
    ),
    "promote": lambda rng, p: tile(rng, p) + step("structured.promote {}", 1, "%t#0"),
    "promote a tensor": promote_tensor,
    "transpose a matmul": lambda rng, p: step(
        f"structured.transpose_matmul {{}} <{rng.choice(('lhs', 'rhs'))}>"
    ),
    "tile a reduction": tile_reduction,
    "tile a reduction in parallel": tile_reduction_in_parallel,
    "split a reduction": lambda rng, p: step(
        f"structured.split_reduction {{}} {{split_factor = {rng.randint(2, 3)}}}", 4
    ),
}


@pytest.mark.parametrize("name", SCHEDULES)
def test_a_schedule_keeps_the_numbers(name):
    rng, applied = random.Random(name), 0
    for _ in range(20 * ROUNDS):
        p = problem(rng)
        script = scripts.schedule(scripts.LINALG_OPS + SCHEDULES[name](rng, p))
        passes = rng.choice(([], ["canonicalize", "cse"]))
        report = assert_same(p.text(), script, or_refused=True, passes=passes)
        if report.status == "ok":
            applied += report.check.reason != "no function changed"
        if applied == ROUNDS:
            return
    pytest.fail(f"the schedule applied only {applied} times")
