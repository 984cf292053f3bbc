"""The canonicalize and cse passes."""

from __future__ import annotations

from transformd.interpreter.build.rules import folder, patterns
from transformd.interpreter.passes.block_merging import simplify_and_merge
from transformd.ir.core import Operation
from transformd.ir.rewrite import GreedyDriver, Rewriter
from transformd.ir.rewrite.dce import simplify_control_flow

_UNLIMITED = 1000
REGION_SIMPLIFIERS = {
    "disabled": None,
    "normal": simplify_control_flow,
    "aggressive": simplify_and_merge,
}


def canonicalize(
    rewriter: Rewriter,
    root: Operation,
    *,
    top_down: bool = True,
    max_iterations: int | None = 10,
    max_num_rewrites: int | None = None,
    region_simplify: str = "normal",
    test_convergence: bool = False,
) -> None:
    converged = GreedyDriver(
        rewriter,
        folder,
        patterns,
        top_down=top_down,
        max_iterations=_UNLIMITED if max_iterations is None else max_iterations,
        max_rewrites=max_num_rewrites,
        simplify_region=REGION_SIMPLIFIERS[region_simplify],
    ).run(root)
    if test_convergence and not converged:
        raise root.bare_error("canonicalization did not converge")
