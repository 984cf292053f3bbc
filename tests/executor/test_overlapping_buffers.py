"""An op on overlapping buffers computes what its own loop nest does."""

import random

import scripts
from payloads import assert_same, generic_op
from transformd.interpreter import api


def view(rng, name, rank):
    """Distinct elements of %m, three along each axis."""
    strides, offset = rng.choice([[1, 3], [4, 1], [2, 7]])[:rank], rng.randrange(4)
    type = f"memref<{'3x' * rank}i32, strided<{strides}, offset: {offset}>>"
    layout = f"offset: [{offset}], sizes: {[3] * rank}, strides: {strides}"
    return f"{name} = memref.reinterpret_cast %m to {layout} : memref<32xi32> to {type}", type


def test_random_views_agree_with_explicit_loops():
    rng = random.Random(0)
    script = scripts.schedule(scripts.LINALG_OPS + scripts.step("structured.convert_to_loops {}"))
    for _ in range(40):
        maps = [rng.sample(range(2), 2), *(rng.sample(range(2), rng.randint(0, 2)) for _ in "yo")]
        views = [view(rng, f"%v{n}", len(axes)) for n, axes in enumerate(maps)]
        casts, (first, second, out) = zip(*views, strict=True)
        payload = f"""func.func @f(%m: memref<32xi32>) {{
          {" ".join(casts)}
          linalg.{generic_op(2, maps)} ins(%v0, %v1 : {first}, {second}) outs(%v2 : {out}) {{
          ^bb0(%x: i32, %y: i32, %o: i32):
            %d = arith.subi %x, %y : i32
            %s = arith.addi %d, %o : i32
            linalg.yield %s : i32
          }}
          return
        }}"""
        assert_same(payload, script)


def test_a_large_transposition_in_place_is_within_the_default_budget():
    payload = """!m = memref<512x512xf32>
    func.func @f(%m: !m) {
      linalg.transpose ins(%m : !m) outs(%m : !m) permutation = [1, 0]
      return
    }"""
    script = scripts.schedule(scripts.LINALG_OPS + "transform.structured.vectorize %op : !op")
    assert api.run(api.Request(payload, script)).status == "mismatch"
