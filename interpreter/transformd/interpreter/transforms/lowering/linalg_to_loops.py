"""What the three passes from linalg to loops share."""

from __future__ import annotations

from functools import cache, partial

from transformd.interpreter.transforms.drivers import canonical_patterns
from transformd.interpreter.transforms.loops.from_linalg import LoopKind, lower_to_loops
from transformd.ir.dialects import affine, linalg
from transformd.ir.dialects.shaped import DimLike
from transformd.ir.rewrite import RuleTable


@cache
def rules(kind: LoopKind) -> RuleTable:
    table = RuleTable(canonical_patterns(DimLike, affine.Apply))
    table.on(linalg.Structured)(partial(lower_to_loops, kind=kind))
    return table
