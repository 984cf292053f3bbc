"""The scf dialect: structured loops and branches."""

from transformd.ir.dialects.loop_like import CountedLoop
from transformd.ir.dialects.scf.branches import ExecuteRegion, If, IndexSwitch
from transformd.ir.dialects.scf.flow import Yield
from transformd.ir.dialects.scf.forall import Forall, InParallel
from transformd.ir.dialects.scf.loops import Condition, For, While
from transformd.ir.dialects.scf.parallel import Parallel, Reduce, ReduceReturn

__all__ = [
    "Condition",
    "CountedLoop",
    "ExecuteRegion",
    "For",
    "Forall",
    "If",
    "InParallel",
    "IndexSwitch",
    "Parallel",
    "Reduce",
    "ReduceReturn",
    "While",
    "Yield",
]
