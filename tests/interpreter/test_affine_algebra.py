import random
import re
from itertools import product

import pytest

import scripts
from transformd.interpreter import api
from transformd.interpreter.analysis.affine_composition import Applied, compose
from transformd.interpreter.analysis.affine_sums import simplify
from transformd.interpreter.build.indices import (
    affine_apply,
    affine_max,
    affine_min,
    composed_apply,
)
from transformd.ir.core import AffineMap
from transformd.ir.core.affine_expr import MOST_NODES, Binary, Constant, Dim, Symbol
from transformd.ir.core.diagnostics import LimitExceeded
from transformd.ir.rewrite import Rewriter
from transformd.ir.text import parse

D0, D1, S0 = Dim(0), Dim(1), Symbol(0)

ARITHMETIC = {
    "+": lambda a, b: a + b,
    "*": lambda a, b: a * b,
    "mod": lambda a, b: a % b,
    "floordiv": lambda a, b: a // b,
    "ceildiv": lambda a, b: -(-a // b),
}


def value_of(expr, point):
    if isinstance(expr, Binary):
        return ARITHMETIC[expr.operator](value_of(expr.lhs, point), value_of(expr.rhs, point))
    return expr.value if isinstance(expr, Constant) else point[expr]


def random_expr(rng, depth):
    if not depth:
        return rng.choice([D0, D1, S0, Constant(rng.randint(-5, 5))])
    operator, lhs = rng.choice(["+", "+", *ARITHMETIC]), random_expr(rng, depth - 1)
    if operator == "+":
        return Binary("+", lhs, random_expr(rng, rng.randrange(depth)))
    factors = [-1, -4] if operator == "*" else []
    return Binary(operator, lhs, rng.choice([S0, *map(Constant, [2, 3, 4, *factors])]))


def test_simplifying_keeps_the_value():
    rng = random.Random(0)
    points = [
        dict(zip((D0, D1, S0), p, strict=True)) for p in product((-7, 0, 5), (-2, 9), (1, 2, 3))
    ]
    for _ in range(500):
        expr = random_expr(rng, 4)
        simple = simplify(expr)
        assert [value_of(simple, p) for p in points] == [value_of(expr, p) for p in points], expr


def function_body(lines):
    module = parse(f"func.func @f(%v0: index, %n: index) {{\n{lines}\nreturn }}")
    return module.regions[0].entry.first.regions[0].entry


def test_builders_compose_and_fold():
    body = function_body("%v1 = affine.apply affine_map<(d0) -> (d0 * 2)>(%v0)")
    (x, n), doubled, rewriter = body.arguments, body.first.result, Rewriter()
    rewriter.set_before(body.last)

    assert affine_apply(rewriter, D0 - D1 * 2 + S0, [doubled, x, 5]) == 5
    assert affine_apply(rewriter, D0 // 2, [doubled]) is x
    assert affine_max(rewriter, AffineMap(1, 0, (D0, Constant(4))), [7]) == 7
    assert len(list(body)) == 2

    least = affine_min(rewriter, AffineMap(2, 0, (D1, D0 - 1)), [doubled, n]).op
    assert (least.map.body, least.operands) == ("()[s0, s1] -> (s0, s1 * 2 - 1)", [n, x])
    assert composed_apply(rewriter, D0 + 1, [2]).op.map is AffineMap.constant(3)


def test_composition_stops_before_a_chain_explodes():
    link = "%v{} = affine.apply affine_map<(d0) -> (d0 floordiv 3 + d0 mod 5)>(%v{})"
    last = function_body("\n".join(link.format(n + 1, n) for n in range(60))).last.previous
    (result,) = compose(Applied(last.map, last.operands)).map.results
    assert last.map.results[0].size < result.size <= MOST_NODES


def test_a_huge_expression_is_a_limit_error():
    terms = " + ".join(f"d0 floordiv {n}" for n in range(2, 5000))
    with pytest.raises(LimitExceeded, match="affine expression"):
        parse(f"#map = affine_map<(d0) -> ({terms})>")


def test_a_long_chain_of_applies_is_composed_from_its_far_end():
    link = """%x{1} = affine.apply affine_map<(d0) -> (d0 + 1)>(%x{0})
      "my.use"(%x{1}) : (index) -> ()\n"""
    body = "".join(link.format(n, n + 1) for n in range(100))
    payload = f"func.func @f(%n: index) {{ affine.for %x0 = 0 to %n {{ {body} }} return }}"
    ir = api.run(api.Request(payload, scripts.schedule(scripts.patterns("canonicalization")))).ir
    assert re.findall(r"\(d0 \+ (\d+)\)", ir) == [str(n + 1) for n in range(100)]
    assert re.findall(r"affine.apply #\w+\((.*)\)", ir) == ["%arg1"] * 100
