"""The canonicalize and cse passes."""

from __future__ import annotations

from transformd.interpreter.canonical.rules import folder, patterns
from transformd.ir.core import Operation
from transformd.ir.rewrite import GreedyDriver, Rewriter
from transformd.ir.rewrite.dce import erase_unreachable_blocks


def canonicalize(
    rewriter: Rewriter,
    root: Operation,
    *,
    top_down: bool = True,
    max_iterations: int = 10,
    max_rewrites: int | None = None,
    simplify_regions: bool = True,
) -> bool:
    """Returns whether it converged."""
    return GreedyDriver(
        rewriter,
        folder,
        patterns,
        top_down=top_down,
        max_iterations=max_iterations,
        max_rewrites=max_rewrites,
        simplify_region=erase_unreachable_blocks if simplify_regions else None,
    ).run(root)
