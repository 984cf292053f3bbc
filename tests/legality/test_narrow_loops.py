"""Loops that count to the ends of their type visit the same points after each transform."""

import os
import random

import numpy as np
import pytest

from scripts import schedule
from transformd.interpreter import api
from transformd.interpreter.executor.execution import execute
from transformd.ir.core import Symbols

FOR = '!transform.op<"scf.for">'
TARGET = f"%l = transform.structured.match attributes {{target}} in %root : (!op) -> {FOR}\n"
STEPS = {
    "peel": f"%x:2 = transform.loop.peel %l : ({FOR}) -> (!op, !op)",
    "peel_front": f"%x:2 = transform.loop.peel %l {{peel_front = true}} : ({FOR}) -> (!op, !op)",
    "pipeline": f"%x = transform.loop.pipeline %l : ({FOR}) -> !op",
    "unroll_2": f"transform.loop.unroll %l {{factor = 2}} : {FOR}",
    "unroll_3": f"transform.loop.unroll %l {{factor = 3}} : {FOR}",
    "jam": f"transform.loop.unroll_and_jam %l {{factor = 2}} : {FOR}",
    "coalesce": f"%x = transform.loop.coalesce %l : ({FOR}) -> !op",
    "promote": f"transform.loop.promote_if_one_iteration %l : {FOR}",
}
PASSES = ["canonicalize", "convert-scf-to-cf", "scf-for-loop-peeling", "loop-invariant-code-motion"]


def payload(name, sign, bounds, dynamic):
    """Hashes the points in order. `dynamic` names the bounds that are arguments."""
    pairs = zip(("lo", "hi", "st"), bounds, strict=True)
    constants = "\n".join(f"%k{key} = arith.constant {n} : i8" for key, n in pairs)
    lo, hi, st = (f"%{key}" if key in dynamic else f"%k{key}" for key in ("lo", "hi", "st"))
    head = f"scf.for {sign} %i = {lo} to {hi} step {st}"
    mix = "%m = arith.muli %h, %c31 : i32  %n = arith.addi %m, %w : i32"
    body = f"%w = arith.extsi %i : i8 to i32  %h = memref.load %sum[] : memref<i32>  {mix}"
    body += " memref.store %n, %sum[] : memref<i32>"
    if name == "coalesce":
        body = f"scf.for {sign} %j = %c0 to %c2 step %c1 : i8 {{ {body} }}"
    loop = f"{head} : i8 {{ {body} }} {{target}}  %r = memref.load %sum[] : memref<i32>"
    if name == "pipeline":
        loop = f"""%r = {head} iter_args(%s = %c31) -> i32 : i8 {{
          %half = arith.shrsi %i, %c1 : i8  %rest = arith.subi %i, %half : i8
          %w = arith.extsi %rest : i8 to i32  %n = arith.addi %s, %w : i32
          scf.yield %n : i32 }} {{target}}"""
    return f"""func.func @f(%lo: i8, %hi: i8, %st: i8) -> i32 {{
      {constants}
      %c0 = arith.constant 0 : i8  %c1 = arith.constant 1 : i8  %c2 = arith.constant 2 : i8
      %c31 = arith.constant 31 : i32
      %sum = memref.alloca() : memref<i32>  memref.store %c31, %sum[] : memref<i32>
      {loop}
      return %r : i32 }}"""


def value(text, bounds):
    function = Symbols().lookup(api.read(text, "payload"), "f")
    given = [np.array(each).astype(np.int8) for each in bounds]
    return [int(each) for each in execute(function, given).values()]


def outcome(name, sign, bounds, dynamic=""):
    """The status. Where that is `ok`, the result is compared too."""
    text = payload(name, sign, bounds, dynamic)
    how = {"script": schedule(TARGET + STEPS[name])} if name in STEPS else {"passes": [name]}
    shapes = {"f": [[], [], [bounds[2]]]} if 0 < bounds[2] < 128 else {}
    report = api.run(api.Request(text, shapes=shapes, **how))
    assert report.status in ("ok", "failed", "mismatch", "unverified"), report.diagnostics
    if report.status == "ok":
        assert value(report.ir, bounds) == value(text, bounds), (name, sign, bounds, dynamic)
    return report.status


@pytest.mark.parametrize(
    ("name", "sign", "bounds", "dynamic"),
    [
        ("pipeline", "", (0, 120, 10), ""),
        ("pipeline", "", (-100, 100, 10), ""),
        ("pipeline", "", (-128, -95, 10), ""),
        ("unroll_2", "", (10, 127, 10), "hi"),
        ("unroll_2", "", (10, 127, 10), "hi st"),
        ("unroll_2", "unsigned", (20, 255, 10), "lo hi"),
        ("peel", "", (0, -128, 3), ""),
        ("peel", "unsigned", (5, 0, 3), ""),
    ],
)
def test_a_new_bound_does_not_wrap(name, sign, bounds, dynamic):
    assert outcome(name, sign, bounds, dynamic) == "ok"


def test_an_unsigned_step_above_the_sign_bit_is_defined():
    text = payload("unroll_2", "unsigned", (0, 255, 1), "hi st")
    bounded = """%big = arith.constant 60 : i8  %ok = arith.cmpi slt, %st, %big : i8
      cf.assert %ok, "true of 200 as well"  scf.for"""
    script = schedule(TARGET + STEPS["unroll_2"])
    assert api.run(api.Request(text.replace("scf.for", bounded), script)).status == "unverified"


def test_a_bounded_loop_is_unrolled_with_no_clamp():
    text = payload("unroll_2", "", (0, 100, 10), "hi")
    script = schedule(TARGET + STEPS["unroll_2"])
    assert "arith.minui" in api.run(api.Request(text, script)).ir
    bounded = '%ok = arith.cmpi sle, %hi, %khi : i8  cf.assert %ok, ""  scf.for'
    assert "arith.minui" not in api.run(api.Request(text.replace("scf.for", bounded), script)).ir


@pytest.mark.parametrize("name", [*STEPS, *PASSES])
def test_random_ranges_near_the_ends_of_the_type(name):
    rng = random.Random(name)
    for _ in range(int(os.environ.get("TRANSFORMD_SCHEDULES", 15))):
        sign = rng.choice(["", "unsigned"])
        least = 0 if sign else -128
        near = [*range(30), *range(120, 136), *range(226, 256), *[0, 255] * 8]
        step = rng.choice([1, 2, 3, 7, 10, 30, 50, 100, 127, *([128, 200] if sign else [])])
        bounds = least + rng.choice(near), least + rng.choice(near), step
        outcome(name, sign, bounds, [key for key in ("lo", "hi", "st") if rng.random() < 0.25])
