"""The canonicalization patterns of the ops that tiling makes."""

from __future__ import annotations

from transformd.interpreter.build.rules import patterns
from transformd.interpreter.canonical.tensor.dims import dim_of_empty
from transformd.interpreter.canonical.tensor.of_linalg import extract_of_fill, reshape_of_fill
from transformd.interpreter.transforms.pattern_sets import slice_bubbling, subsets
from transformd.ir.core import Operation
from transformd.ir.dialects import affine, linalg, memref, scf, tensor
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()
RULES.on(tensor.Dim)(dim_of_empty)
RULES.on(tensor.Extract)(extract_of_fill)
RULES.on(tensor.CollapseShape, tensor.ExpandShape)(reshape_of_fill)


@RULES.on(
    *(affine.Apply, affine.Extremum, affine.For, scf.For, scf.Parallel),
    *(tensor.Cast, tensor.Empty, tensor.ExtractSlice, tensor.InsertSlice, tensor.Pad),
    *(memref.SubView, memref.View, linalg.Structured),
)
def canonicalize(op: Operation, rewriter: Rewriter) -> bool:
    """Whichever of the op's own patterns applies first."""
    return any(pattern(op, rewriter) for pattern in patterns.for_op(op))


SLICE_RULES = RuleTable(subsets.CONSECUTIVE, slice_bubbling.RULES)
SLICE_RULES.on(tensor.ExtractSlice)(canonicalize)
