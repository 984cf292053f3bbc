"""What the bounds say of an integer must allow the number that the folds work out."""

import os
import random

import scripts
from transformd.interpreter import api
from transformd.interpreter.analysis.formulas import all_equal
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.solver import Solver
from transformd.ir.core import Symbols
from transformd.ir.define.mixed import constant_int

OPS = "addi subi muli divsi divui ceildivsi ceildivui floordivsi remsi remui"
OPS += " minsi maxsi minui maxui andi shli shrsi shrui"
NUMBERS = [-128, -127, -9, -8, -2, -1, 0, 1, 2, 3, 7, 8, 9, 126, 127]
FOLD = scripts.schedule(scripts.patterns("canonicalization"))


def function(arguments, body):
    return f"func.func @f({arguments}) -> (i8, i8, i8) {{ {body} }}"


def entry_of(text):
    return Symbols().lookup(api.read(text, "payload"), "f").body.entry


def link(rng, name, lhs, rhs):
    if rng.random() < 0.75:
        return f"{name} = arith.{rng.choice(OPS.split())} {lhs}, {rhs} : i8"
    test = f"{name}t = arith.cmpi {rng.choice(['ult', 'sge', 'ugt', 'ne'])}, {lhs}, {rhs} : i8"
    widening, sign = rng.choice(["index_cast", "index_castui"]), rng.choice("su")
    return rng.choice(
        [
            f"{test} {name} = arith.select {name}t, {lhs}, {rhs} : i8",
            f"{test} {name} = arith.ext{sign}i {name}t : i1 to i8",
            f"""{name}t = arith.trunci {lhs} : i8 to i4
                {name} = arith.ext{sign}i {name}t : i4 to i8""",
            f"""{name}t = arith.{widening} {lhs} : i8 to index  {name}u = index.mul {name}t, {name}t
                {name} = arith.index_castui {name}u : index to i8""",
        ]
    )


def test_the_bounds_never_rule_out_what_happens():
    rng, solver, compared = random.Random(1), Solver(), 0
    for _ in range(rounds := int(os.environ.get("TRANSFORMD_SCHEDULES", 80))):
        x, y, k = rng.choices(NUMBERS, k=3)
        names, lines = ["%k", "%y", "%x"], [f"%k = arith.constant {k} : i8"]
        for name in ("%a", "%b", "%c"):
            lines.append(link(rng, name, names[-1], rng.choice(["%k", *names])))
            names.append(name)
        body = "\n".join([*lines, "return %a, %b, %c : i8, i8, i8"])
        known = f"%x = arith.constant {x} : i8  %y = arith.constant {y} : i8"
        folded = api.run(api.Request(function("", f"{known} {body}"), FOLD)).ir
        results = [constant_int(each) for each in entry_of(folded).last.operands]
        if None in results:  # one of them is undefined
            continue
        entry, reader = entry_of(function("%x: i8, %y: i8", body)), BoundsReader(is_thorough=True)
        forms = reader.forms([*entry.arguments, *entry.last.operands])
        event = all_equal(forms, reader.forms([x, y, *results]))
        assert solver.solve(event) != "impossible", (x, y, body)
        compared += 1
    assert compared > rounds // 3
