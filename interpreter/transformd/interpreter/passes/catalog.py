"""The passes that a pipeline may name."""

from __future__ import annotations

from transformd.interpreter.passes.cleanup import canonicalize
from transformd.interpreter.passes.pipeline import Pass, boolean
from transformd.ir.rewrite.cse import eliminate_common_subexpressions


def _region_simplification(text: str) -> bool:
    if text not in ("disabled", "normal"):
        raise ValueError("expected disabled or normal")
    return text == "normal"


def _limit(text: str) -> int | None:
    return None if int(text) < 0 else int(text)


PASSES = {
    "canonicalize": Pass(
        canonicalize,
        {
            "top-down": boolean,
            "max-iterations": _limit,
            "max-num-rewrites": _limit,
            "region-simplify": _region_simplification,
            "test-convergence": boolean,
        },
    ),
    "cse": Pass(eliminate_common_subexpressions),
}
