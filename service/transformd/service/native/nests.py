"""Gives each loop nest of a long function a function of its own.

LLVM's time grows faster than a function's length, and a whole model is often one function.
A model also repeats its layers, so nests that are alike share a function.
"""

from __future__ import annotations

from collections.abc import Hashable

from transformd.ir.core import Block, FunctionType, Operation, Region
from transformd.ir.dialects import func
from transformd.ir.dialects.linalg.structured import Structured
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.rewrite import Point, Rewriter, cse
from transformd.service.native.threads import TASK, capture

_MOST_IN_ONE_FUNCTION = 16


def crowded(root: Operation) -> list[tuple[func.Func, Operation]]:
    """The nests of the functions that have too many."""
    found = []
    for function in (op for op in root.regions[0].entry if isinstance(op, func.Func)):
        ops = (op for block in function.body.blocks for op in block)
        nests = [(function, op) for op in ops if isinstance(op, Structured) or LoopLike.of(op)]
        found += nests if len(nests) > _MOST_IN_ONE_FUNCTION else []
    return found


def outline(root: Operation) -> None:
    """For IR on buffers. A nest that gives a result stays."""
    b = Rewriter()
    names: dict[Hashable, str] = {}
    for number, (home, nest) in enumerate(crowded(root)):
        if nest.results:
            continue
        name, body, after = f"{TASK}nest{number}", Block(), nest.next
        assert after
        b.move(nest, Point.end(body))
        body.insert(func.Return())
        captured, region = capture(b, body), Region([body])
        callee = names.setdefault(cse.structure(region), name)
        b.set_before(after)
        b.create(func.Call, callee=callee, arguments=captured, outputs=[])
        if callee == name:
            b.set_before(home)
            type = FunctionType(tuple(body.argument_types), ())
            b.create(func.Func, sym_name=name, function_type=type, body=region)
