"""The transform ops: thin layers from handles to `transforms`.

Importing this package makes the transform dialect known. Its modules load in the order below, each
only if the ones before it lack the op that a script names.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path

from transformd.interpreter.ops.spellings import advice_on_name, advice_on_syntax
from transformd.ir.define import registry

_MODULES = (
    "sequences",
    "navigation",
    "params",
    "queries",
    "control",
    "handle_lists",
    "use_def",
    "patterns",
    "cleanups",
    "predicates",
    "matchers",
    "match_structured",
    "alternatives",
    "tune",
    "constraints",
    "printing",
    "registered_pass",
    "tile_using_for",
    "loops",
    "structured_forms",
    "layout_patterns",
    "packing",
    "tile_using_forall",
    "fusion",
    "splitting",
    "reductions",
    "parallel_loops",
    "vector_patterns",
    "loop_motion",
    "vectorization",
    "promotion",
    "reformulation",
    "padding",
)


@cache
def upstream_ops() -> frozenset[str]:
    """The transform ops that MLIR 22 has."""
    return frozenset(Path(__file__).with_name("upstream_ops.txt").read_text().split())


registry.dialects["transform"] = registry.Dialect(
    [f"{__name__}.{module}" for module in _MODULES], upstream_ops, advice_on_name, advice_on_syntax
)
