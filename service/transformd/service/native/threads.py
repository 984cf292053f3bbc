"""Runs each outermost `scf.forall` on several threads, with no OpenMP library.

After bufferization a loop's body becomes a function of the iteration's number, and the loop a call
to a launcher that is only declared. The launchers are written in LLVM IR, where their arguments
have become plain scalars that fit in a struct.
"""

from __future__ import annotations

import re
from functools import partial

from transformd.interpreter.build.indices import as_value
from transformd.ir.core import INDEX, Block, FunctionType, Operation, Region, Value
from transformd.ir.core.traits import ConstantLike
from transformd.ir.dialects import arith, func, scf
from transformd.ir.rewrite import Point, Rewriter

TASK = "transformd.task."
"""Starts the name of each function that was outlined."""

_LAUNCHER = re.compile(r"^declare void @transformd\.launch\.(\d+)\(i64,? ?(.*)\).*$", re.MULTILINE)
_TYPE = re.compile(r"(?:[^,{}]|\{[^{}]*\})+")


def outline_loops(root: Operation) -> None:
    loops = [op for op in root.walk() if isinstance(op, scf.Forall) and not op.results]
    for number, loop in enumerate([each for each in loops if not each.enclosing(scf.Forall)]):
        if home := loop.enclosing(func.Func):
            _outline(Rewriter(), loop, home, number)


def _outline(b: Rewriter, loop: scf.Forall, home: func.Func, number: int) -> None:
    index = partial(as_value, b)

    def apply(kind: type[Operation], *operands: Value) -> Value:
        return b.insert(kind(operands, [INDEX])).results[0]

    b.set_before(loop)
    ranges, total = [], index(1)
    for bounds in zip(loop.lower_bounds, loop.upper_bounds, loop.steps, strict=True):
        lower, upper, step = map(index, bounds)
        span = apply(arith.MaxSI, apply(arith.SubI, upper, lower), index(0))
        trips = apply(arith.CeilDivSI, span, step)
        ranges.append((lower, step, trips))
        total = apply(arith.MulI, total, trips)

    body = Block([INDEX], loop.location)
    b.point, rest = Point.end(body), body.arguments[0]
    variables: list[Value] = []
    for lower, step, trips in reversed(ranges):
        digit, rest = apply(arith.RemSI, rest, trips), apply(arith.DivSI, rest, trips)
        variables.insert(0, apply(arith.AddI, lower, apply(arith.MulI, digit, step)))
    b.erase(loop.in_parallel)
    b.inline_block(loop.body.entry, Point.end(body), variables)
    b.insert(func.Return())
    captured = capture(b, body)

    type = FunctionType(tuple(body.argument_types), ())
    b.set_before(home)
    b.create(func.Func, sym_name=f"{TASK}{number}", function_type=type, body=Region([body]))
    launcher = f"transformd.launch.{number}"
    b.create(
        func.Func, sym_name=launcher, function_type=type, sym_visibility="private", body=Region()
    )
    b.set_before(loop)
    b.create(func.Call, callee=launcher, arguments=[total, *captured], outputs=[])
    b.erase(loop)


def capture(b: Rewriter, body: Block) -> list[Value]:
    """Gives `body` its own copy of each constant that it uses, and an argument for all else."""
    inside = dict.fromkeys(inner for op in body for inner in op.walk())
    blocks = {body, *(block for op in inside for region in op.regions for block in region.blocks)}
    captured = []
    for value in dict.fromkeys(v for op in inside for v in op.operands if v.block not in blocks):
        b.point = Point.start(body)
        if value.op and ConstantLike in value.op.traits:
            local = b.clone(value.op).results[0]
        else:
            local = body.add_argument(value.type)
            captured.append(value)
        b.replace_uses(value, local, inside.__contains__)
    return captured


def define_launchers(llvm_ir: str, threads: int) -> str:
    def launcher(declared: re.Match[str]) -> str:
        number, types = declared[1], [each.strip() for each in _TYPE.findall(declared[2])]
        struct = f"{{{', '.join(types)}}}"
        values = "".join(f", {type} %a{n}" for n, type in enumerate(types))
        places = "".join(
            f"  %p{n} = getelementptr {struct}, ptr %context, i32 0, i32 {n}\n"
            for n in range(len(types))
        )
        stores = "".join(f"  store {type} %a{n}, ptr %p{n}\n" for n, type in enumerate(types))
        loads = "".join(f"  %a{n} = load {type}, ptr %p{n}\n" for n, type in enumerate(types))
        return (
            f"define internal void @transformd.launch.{number}(i64 %count{values}) {{\n"
            f"  %context = alloca {struct}\n{places}{stores}"
            f"  call void @transformd.parallel(ptr @transformd.entry.{number}, ptr %context, "
            f"i64 %count, i64 {threads})\n  ret void\n}}\n"
            f"define internal void @transformd.entry.{number}(ptr %context, i64 %i) {{\n"
            f"{places}{loads}  call void @{TASK}{number}(i64 %i{values})\n  ret void\n}}"
        )

    return _LAUNCHER.sub(launcher, llvm_ir)
