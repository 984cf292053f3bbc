"""Zeros, infinities, NaNs, signs and last bits."""

import math
from fractions import Fraction

import numpy as np
import pytest

import scripts
from transformd.interpreter import api
from transformd.interpreter.executor.execution import execute, find_function


def result(text, *arguments):
    return execute(find_function(api.read(text, "test"), "f"), arguments)["result 0"].data


def padded_check(body, values, length=13):
    x, y = f"tensor<4x{length}xf32>", "tensor<4xf32>"
    payload = f"""func.func @f(%x: {x}, %w: {x}, %y: {y}) -> {y} {{
      %r = linalg.generic {{
        indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>,
                         affine_map<(i, k) -> (i)>],
        iterator_types = ["parallel", "reduction"]
      }} ins(%x, %w : {x}, {x}) outs(%y : {y}) {{
      ^bb0(%a: f32, %b: f32, %total: f32):
        {body}
        linalg.yield %s : f32
      }} -> {y}
      return %r : {y}
    }}"""
    padding = ", ".join(f"{value} : f32" for value in (*values, 0.0))
    pad = f"""structured.pad {{}} pad_to_multiple_of [8]
      {{padding_values = [{padding}], padding_dimensions = [1], transformd.trusted}}"""
    script = scripts.schedule(scripts.LINALG_OPS + scripts.step(pad, 3))
    return api.run(api.Request(payload, script, check="on")).check


LOWEST, NAN = "0xFF800000", "0x7FC00000"
PRODUCT = "%p = arith.mulf %a, %b : f32\n%s = arith.OP %total, %p : f32"
EXP = "%e = math.exp %a : f32\n%s = arith.addf %total, %e : f32"


@pytest.mark.parametrize(
    ("body", "values", "verdict"),
    [
        (PRODUCT.replace("OP", "addf"), (0.0, 0.0), "same"),
        (PRODUCT.replace("OP", "maximumf"), (0.0, 0.0), "different"),
        (PRODUCT.replace("OP", "minimumf"), (0.0, 0.0), "different"),
        (PRODUCT.replace("OP", "maximumf"), (LOWEST, 1.0), "same"),
        (PRODUCT.replace("OP", "maximumf"), (-1.0e9, 1.0), "different"),
        (PRODUCT.replace("OP", "maxnumf"), (LOWEST, 1.0), "same"),
        (PRODUCT.replace("OP", "maxnumf"), (NAN, 1.0), "same"),
        (EXP, (LOWEST, 0.0), "same"),
    ],
)
def test_padding(body, values, verdict):
    assert padded_check(body, values).verdict == verdict


def test_three_more_terms_show_in_a_sum_of_fifty_thousand():
    assert padded_check(EXP, (0.0, 0.0), 50_277).verdict == "different"
    assert padded_check(EXP, (LOWEST, 0.0), 50_277).verdict == "same"


def compare(before, after, type="tensor<16xf32>"):
    texts = (
        f"func.func @f(%x: !t, %y: !t) -> !t {{ {body}\n return %r : !t }}".replace("!t", type)
        for body in (before, after)
    )
    return api.compare(api.CompareRequest(*texts)).check


ZERO = "%r = arith.constant dense<0.0> : !t"


@pytest.mark.parametrize(
    ("before", "after", "inputs"),
    [
        ("%r = arith.maximumf %x, %y : !t", "%r = arith.maxnumf %x, %y : !t", "with NaNs"),
        ("%r = arith.subf %x, %x : !t", ZERO, "with infinities"),
        ("%r = arith.divf %x, %x : !t", ZERO.replace("0.0", "1.0"), "with zeros"),
    ],
)
def test_a_difference_that_only_special_values_show(before, after, inputs):
    assert compare(before, after).reason.endswith(f"on inputs {inputs}")


def test_fast_math_rules_out_infinities():
    assert compare("%r = arith.subf %x, %x fastmath<nnan,ninf> : !t", ZERO).verdict == "same"


def test_a_padded_zero_times_an_infinity_is_zero():
    def dot(length):
        return f"""%zero = arith.constant 0.0 : f32
          %c0 = arith.constant 0 : index
          %head = tensor.extract_slice %x[0] [5] [1] : !t to tensor<5xf32>
          %a = vector.transfer_read %head[%c0], %zero : tensor<5xf32>, vector<{length}xf32>
          %b = vector.transfer_read %y[%c0], %zero : !t, vector<{length}xf32>
          %p = arith.mulf %a, %b : vector<{length}xf32>
          %s = vector.reduction <add>, %p : vector<{length}xf32> into f32
          %r = tensor.splat %s : !t"""

    assert compare(dot(5), dot(16)).verdict == "same"


@pytest.mark.parametrize("rank", [33, 60])
def test_high_ranks(rank):
    type = f"tensor<2x{'1x' * (rank - 2)}3xf32>"
    add = "%r = linalg.add ins(%x, %y : !t, !t) outs(%y : !t) -> !t"
    assert compare("%r = arith.addf %x, %y : !t", add, type).verdict == "same"
    assert compare("%r = arith.subf %x, %y : !t", add, type).verdict == "different"


def test_a_rank_beyond_numpy_is_refused_by_name():
    type = f"tensor<{'1x' * 70}f32>"
    found = compare("%r = arith.addf %x, %y : !t", "%r = arith.addf %y, %x : !t", type)
    assert (found.verdict, "rank 70" in found.reason) == ("not_checked", True)


@pytest.mark.parametrize(("kind", "sign"), [("maximumf", 1), ("minimumf", -1)])
@pytest.mark.parametrize("zeros", [[0.0, -0.0], [-0.0, 0.0], [0.0, 0.0], [-0.0, -0.0]])
def test_the_two_zeros_are_ordered(kind, sign, zeros):
    text = f"""func.func @f(%v: vector<2xf32>) -> f32 {{
      %r = vector.reduction <{kind}>, %v : vector<2xf32> into f32
      return %r : f32
    }}"""
    signs = {math.copysign(1, each) for each in zeros}
    assert math.copysign(1, result(text, np.array(zeros))) == (sign if sign in signs else -sign)


def fma(element, *operands):
    type = f"tensor<{len(operands[0])}x{element}>"
    text = f"""func.func @f(%a: {type}, %b: {type}, %c: {type}) -> {type} {{
      %r = math.fma %a, %b, %c : {type}
      return %r : {type}
    }}"""
    return result(text, *map(np.array, operands)).tolist()


def test_fma_of_doubles_rounds_once():
    rng = np.random.default_rng(0)
    a, b, c = np.ldexp(rng.uniform(-1, 1, (3, 3000)), rng.integers(-40, 40, (3, 3000)))
    c[:1000] = -a[:1000] * b[:1000]
    a[-100:] *= 2.0**-1000
    c[-100:] *= 2.0**-1000
    rows = [*zip(a, b, c, strict=True), (1 + 2.0**-26, 1 + 2.0**-27, 2.0**-200), (1e308, 2, -1e308)]
    expected = [float(Fraction(x) * Fraction(y) + Fraction(z)) for x, y, z in rows]
    assert fma("f64", *zip(*rows, strict=True)) == expected
    assert fma("f64", [1e308, math.inf], [9.0, 1.0], [-math.inf, 1.0]) == [-math.inf, math.inf]


def test_fma_of_floats_rounds_once():
    factor = [1 + 2.0**-12]
    assert fma("f32", factor, factor, [2.0**-80]) == [1 + 2.0**-11 + 2.0**-23]
