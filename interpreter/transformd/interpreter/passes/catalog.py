"""The passes that a pipeline may name."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from transformd.interpreter.passes.cleanup import REGION_SIMPLIFIERS, canonicalize
from transformd.interpreter.passes.pipeline import Pass, boolean
from transformd.interpreter.passes.symbols import erase_dead_symbols
from transformd.interpreter.transforms.licm import hoist_all_loop_invariants
from transformd.ir.core import Operation
from transformd.ir.rewrite import Rewriter
from transformd.ir.rewrite.cse import eliminate_common_subexpressions


def _region_simplification(text: str) -> str:
    if text not in REGION_SIMPLIFIERS:
        raise ValueError("expected disabled, normal or aggressive")
    return text


def _limit(text: str) -> int | None:
    return None if int(text) < 0 else int(text)


def _data_format(text: str) -> str:
    if text not in ("", "NHWC", "NCHW"):
        raise ValueError("expected NHWC or NCHW")
    return text


def _assign_layouts(rewriter: Rewriter, root: Operation, force_data_format: str = "") -> bool:
    from transformd.interpreter.transforms.tf_layout import assign_layouts

    return assign_layouts(rewriter, root, force_data_format)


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
    "loop-invariant-code-motion": Pass(hoist_all_loop_invariants),
    "symbol-dce": Pass(erase_dead_symbols),
    "tf-layout-assignment": Pass(
        _assign_layouts,
        {"force-data-format": _data_format},
        promise="the ops that tf-layout-assignment changed are valid TensorFlow",
    ),
}


@cache
def upstream_passes() -> dict[str, list[str]]:
    """The passes that MLIR 22 has, each with its options."""
    lines = Path(__file__).with_name("upstream_passes.txt").read_text().splitlines()
    return {name: options for name, *options in map(str.split, lines)}
