"""Random tiling schedules on awkward shapes keep the numbers, or are refused with a reason."""

import random
import re

import pytest

import payloads
import scripts
from transformd.interpreter import api

SIZES = {"M": 7, "N": 5, "K": 12, "H": 15, "W": 3, "P": 2, "Q": 3}
IDENTITY = "affine_map<(i, j) -> (i, j)>"
ZERO = "%zero = arith.constant 0.0 : f32"


def generic(maps, iterators, operands, body, tag):
    return f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = {iterators}}}
      {operands} attrs = {{{tag}}} {{ {body} }}""".replace("'", '"')


# Each row: the kinds of the root's loops, its arguments, its result, and the body.
# `<MN>` is a tensor with those sizes; a size that is a letter may be made dynamic.
PAYLOADS = {
    "matmul": (
        "ppr",
        "%a: <MK>, %b: <KN>, %c: <MN>",
        "<MN>",
        f"""{ZERO}
        %e = linalg.abs {{producer}} ins(%a : <MK>) outs(%a : <MK>) -> <MK>
        %f = linalg.fill {{producer}} ins(%zero : f32) outs(%c : <MN>) -> <MN>
        %r = linalg.matmul {{root}} ins(%e, %b : <MK>, <KN>) outs(%f : <MN>) -> <MN>""",
    ),
    "accumulated": (
        "pp",
        "%a: <MK>, %b: <KN>, %c: <MN>",
        "<MN>",
        """%m = linalg.matmul {producer} ins(%a, %b : <MK>, <KN>) outs(%c : <MN>) -> <MN>
        %r = linalg.add {root} ins(%m, %c : <MN>, <MN>) outs(%c : <MN>) -> <MN>""",
    ),
    "shared_init": (
        "pp",
        "%a: <MK>, %b: <KN>, %c: <MN>",
        "<MN>",
        f"""{ZERO}
        %f = linalg.fill {{producer}} ins(%zero : f32) outs(%c : <MN>) -> <MN>
        %m = linalg.matmul {{producer}} ins(%a, %b : <MK>, <KN>) outs(%f : <MN>) -> <MN>
        %r = linalg.abs {{root}} ins(%m : <MN>) outs(%f : <MN>) -> <MN>""",
    ),
    "used_later": (
        "ppr",
        "%a: <MK>, %b: <KN>, %c: <MN>, %d: <MK>",
        "<MN>",
        "%e = "
        + generic(
            f"{IDENTITY}, {IDENTITY}",
            ["parallel"] * 2,
            "ins(%a : <MK>) outs(%d : <MK>)",
            "^bb0(%x: f32, %y: f32): %s = arith.addf %x, %y : f32 linalg.yield %s : f32",
            "producer",
        )
        + """ -> <MK>
        %m = linalg.matmul {root} ins(%e, %b : <MK>, <KN>) outs(%c : <MN>) -> <MN>
        %r = linalg.matmul ins(%e, %b : <MK>, <KN>) outs(%m : <MN>) -> <MN>""",
    ),
    "indexed": (
        "rp",
        "%a: <KM>, %c: <M>",
        "<M>",
        "%r = "
        + generic(
            f"{IDENTITY}, affine_map<(i, j) -> (j)>",
            ["reduction", "parallel"],
            "ins(%a : <KM>) outs(%c : <M>)",
            """^bb0(%x: f32, %y: f32):
            %i = linalg.index 0 : index
            %j = linalg.index 1 : index
            %d = arith.subi %i, %j : index
            %n = arith.index_cast %d : index to i32
            %w = arith.sitofp %n : i32 to f32
            %t = arith.mulf %x, %w : f32
            %s = arith.maximumf %y, %t : f32
            linalg.yield %s : f32""",
            "root",
        )
        + " -> <M>",
    ),
    "padded_convolution": (
        "pr",
        "%a: <K>, %b: <W>, %c: <M>",
        "<M>",
        f"""{ZERO}
        %p = tensor.pad %a low[2] high[1] {{ ^bb0(%i: index): tensor.yield %zero : f32 }}
          {{producer}} : <K> to <H>
        %r = """
        + generic(
            "affine_map<(i, j) -> (2 * i + j)>, affine_map<(i, j) -> (j)>, "
            "affine_map<(i, j) -> (i)>",
            ["parallel", "reduction"],
            "ins(%p, %b : <H>, <W>) outs(%c : <M>)",
            """^bb0(%x: f32, %w: f32, %y: f32):
            %t = arith.mulf %x, %w : f32
            %s = arith.addf %y, %t : f32
            linalg.yield %s : f32""",
            "root",
        )
        + " -> <M>",
    ),
    "pad": (
        "pp",
        "%a: <MN>, %v: f32",
        "<KM>",
        """%e = linalg.abs {producer} ins(%a : <MN>) outs(%a : <MN>) -> <MN>
        %r = tensor.pad %e low[5, 0] high[0, 2] {
          ^bb0(%i: index, %j: index): tensor.yield %v : f32 } {root} : <MN> to <KM>""",
    ),
    "pack": (
        "pp",
        "%a: <MN>, %c: <QP42>, %v: f32",
        "<QP42>",
        """%e = linalg.abs {producer} ins(%a : <MN>) outs(%a : <MN>) -> <MN>
        %r = linalg.pack %e padding_value(%v : f32) outer_dims_perm = [1, 0]
          inner_dims_pos = [0, 1] inner_tiles = [4, 2] into %c {root} : <MN> -> <QP42>""",
    ),
    "unpack": (
        "pp",
        "%a: <QP42>, %c: <MN>",
        "<MN>",
        """%r = linalg.unpack %a outer_dims_perm = [1, 0] inner_dims_pos = [0, 1]
          inner_tiles = [4, 2] into %c {root} : <QP42> -> <MN>""",
    ),
    "unpacked": (
        "pp",
        "%a: <QP42>, %c: <MN>",
        "<MN>",
        """%u = linalg.unpack %a outer_dims_perm = [1, 0] inner_dims_pos = [0, 1]
          inner_tiles = [4, 2] into %c {producer} : <QP42> -> <MN>
        %r = linalg.abs {root} ins(%u : <MN>) outs(%c : <MN>) -> <MN>""",
    ),
    "softmax": (
        "prp",
        "%a: <MWN>, %c: <MWN>",
        "<MWN>",
        "%r = linalg.softmax {root} dimension(1) ins(%a : <MWN>) outs(%c : <MWN>) -> <MWN>",
    ),
}


def numbers(rng, loops, kinds):
    """A number for each loop of those kinds, of which one at least is not 0."""
    row = [rng.choice([0, 1, 2, 3, 4, 5, 8]) if kind in kinds else 0 for kind in loops]
    if not any(row):
        row[loops.index(kinds[0])] = 2
    return row


def step(name, operands, results, types="!op"):
    """`results` names the result that later steps use `%next`."""
    kinds = f"({', '.join(['!op'] * len(results))})" if results[1:] else "!op"
    return f"{', '.join(results)} = transform.structured.{name} {operands} : ({types}) -> {kinds}"


def sequential(name, keyword, extra=""):
    def draw(rng, loops):
        sizes, order = numbers(rng, loops, "pr"), rng.sample(range(len(loops)), len(loops))
        results = ["%next", *(f"%loop{n}" for n, size in enumerate(sizes) if size)]
        return step(name, f"%op tile_sizes {sizes} {keyword} {order} {extra}", results)

    return draw


def parallel(rng, loops):
    clause = f"{rng.choice(['tile_sizes', 'num_threads'])} {numbers(rng, loops, 'p')}"
    return step("tile_using_forall", f"%op {clause}", ["%next", "%loop"])


def fuse_in_parallel(rng, loops):
    sizes = numbers(rng, loops, "p")
    return step("fuse", f"%op tile_sizes {sizes} {{use_forall}}", ["%next", "%loop"])


def into_container(rng, loops):
    sizes = numbers(rng, loops, "pr")
    nest = ["%next", "%loop", *(f"%inner{n}" for n in range(sum(map(bool, sizes)) - 1))]
    tiled = rng.choice(
        [parallel(rng, loops), step("tile_using_for", f"%op tile_sizes {sizes}", nest)]
    )
    found = step("match", "attributes {producer} in %root", ["%producers"])
    fused = step("fuse_into_containing_op", "%producers into %loop", ["%in", "%by"], "!op, !op")
    return "\n".join([found, tiled, fused])


def split(rng, loops):
    where = f"{rng.randint(1, 8)} {{dimension = {rng.randrange(len(loops))}}}"
    return f"%next = transform.structured.split %op after {where} : !op"


def computed_split(name, results, flag=""):
    def draw(rng, loops):
        loop = f"dimension = {rng.randrange(len(loops))}"
        kind = rng.choice(["!op", "!transform.param<i64>"])
        return f"""{results} = transform.structured.{name} %op
            {{{loop}, target_size = {rng.randint(1, 6)}}} : (!op) -> {kind}
          %next = transform.structured.split %op after %at {{{loop}{flag}}} : !op, {kind}"""

    return draw


def reduction(name, keyword):
    def draw(rng, loops):
        by = f"%op by {keyword} = {numbers(rng, loops, 'r')}"
        return step(name, by, ["%fill", "%next", "%merge", "%loop"])

    return draw


def split_reduction(rng, loops):
    flag = rng.choice(["", ", inner_parallel", ", use_scaling_algorithm", ", use_alloc"])
    options = f"split_factor = {rng.choice([3, 4])}, insert_split_dimension = {rng.randrange(2)}"
    return step("split_reduction", f"%op {{{options}{flag}}}", ["%new", "%fill", "%next", "%merge"])


STEPS = {
    "for": sequential("tile_using_for", "interchange ="),
    "forall": parallel,
    "fuse": sequential("fuse", "interchange"),
    "fuse_and_clean": sequential("fuse", "interchange", "{apply_cleanup}"),
    "fuse_forall": fuse_in_parallel,
    "into_container": into_container,
    "split": split,
    "multitile": computed_split("multitile_sizes", "%low, %high, %at"),
    "continuous": computed_split("continuous_tile_sizes", "%sizes, %at", ", multiway"),
    "scalarize": lambda rng, loops: step("scalarize", "%op", ["%next"]),
}
REDUCTION_STEPS = {
    "reduction_for": reduction("tile_reduction_using_for", "tile_sizes"),
    "reduction_forall": reduction("tile_reduction_using_forall", "tile_sizes"),
    "reduction_threads": reduction("tile_reduction_using_forall", "num_threads"),
    "split_reduction": split_reduction,
}


def request(rng, last):
    """A schedule that ends in the step named `last`, perhaps after another."""
    rows = [row for row in PAYLOADS.values() if last in STEPS or "r" in row[0]]
    loops, arguments, result, body = rng.choice(rows)
    dynamic = rng.choice(["", "", "MNPQ", "MNKHWPQ"])

    def tensor(match):
        sizes = ["?" if axis in dynamic else SIZES.get(axis, axis) for axis in match[1]]
        return f"tensor<{'x'.join(map(str, sizes))}xf32>"

    function = f"func.func @f({arguments}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"
    draws = [*rng.sample(list(STEPS.values()), rng.randrange(2)), (STEPS | REDUCTION_STEPS)[last]]
    lines = [step("match", "attributes {root} in %root", ["%op0"])]
    for at, draw in enumerate(draws):
        text = re.sub(r"%(?!root|op\b|next)(\w+)", rf"%\1_{at}", draw(rng, loops))
        lines.append(text.replace("%op", f"%op{at}").replace("%next", f"%op{at + 1}"))
    script = scripts.schedule("\n".join(lines))
    shapes = [
        [int(SIZES.get(axis, axis)) for axis in axes]
        for axes in re.findall(r": (?:<(\w+)>|f32)", arguments)
    ]
    return api.Request(
        re.sub(r"<([A-Z\d]+)>", tensor, function),
        script,
        passes=rng.choice([[], ["canonicalize"]]),
        check="on",
        shapes={"f": shapes},
    )


@pytest.mark.parametrize("last", STEPS | REDUCTION_STEPS)
def test_schedules_keep_the_numbers(last):
    rng, applied = random.Random(last), 0
    for _ in range(12):
        asked = request(rng, last)
        report = api.run(asked)
        story = f"{asked.payload}\n{asked.script}\n{report.diagnostics}\n{report.check}"
        if report.status == "mismatch":  # an idle tile may compute a slice out of bounds
            assert {"refuted", "unverified"} & {each.outcome for each in report.legality}, story
        else:
            assert report.status in ("ok", "failed"), story
        if report.status == "ok":
            assert report.check.verdict == "same", story
            applied += 1
    assert applied


@pytest.mark.parametrize("extent", [0, 1, 2, 7])
def test_two_tile_sizes_serve_a_loop_that_turns_out_empty(extent):
    tiles = """%low, %high, %at = transform.structured.multitile_sizes %op
        {dimension = 0, target_size = 3} : (!op) -> !op
      %parts = transform.structured.split %op after %at {dimension = 0} : !op, !op
      %first, %second = transform.split_handle %parts : (!op) -> (!op, !op)
      transform.structured.tile_using_for %first tile_sizes [%low] : (!op, !op) -> (!op, !op)
      transform.structured.tile_using_for %second tile_sizes [%high] : (!op, !op) -> (!op, !op)"""
    script = scripts.schedule(scripts.LINALG_OPS + tiles)
    payloads.assert_same(payloads.function("sub", [["?"]] * 3), script, [[extent]] * 3)
