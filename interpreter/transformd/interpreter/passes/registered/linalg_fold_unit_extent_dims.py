"""The linalg-fold-unit-extent-dims pass."""

from __future__ import annotations

from transformd.interpreter.canonical.linalg.copies import copy_with_fill, transpose_of_fill
from transformd.interpreter.canonical.linalg.relayout import pack_of_fill
from transformd.interpreter.canonical.tensor import of_linalg
from transformd.interpreter.canonical.tensor.casts import cast_of_empty
from transformd.interpreter.canonical.tensor.dims import dim_of_empty
from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily, canonical_patterns
from transformd.interpreter.transforms.pattern_sets import (
    empties,
    result_dims,
    unit_dims,
    unit_slices,
)
from transformd.ir.core import Operation
from transformd.ir.dialects import linalg, tensor
from transformd.ir.rewrite import RuleTable

_RESHAPES = RuleTable(
    unit_slices.SLICES,
    canonical_patterns(tensor.CollapseShape, tensor.ExpandShape, but=[of_linalg.reshape_of_fill]),
)
_CLEANUP = RuleTable(
    unit_slices.INITS,
    canonical_patterns(tensor.Empty),
    empties.of_tensor_ops(single_use=False),
    result_dims.RULES,
)
_CLEANUP.on(linalg.Copy)(copy_with_fill)
_CLEANUP.on(linalg.Pack)(pack_of_fill)
_CLEANUP.on(linalg.Transpose)(transpose_of_fill)
_CLEANUP.on(tensor.Cast)(cast_of_empty)
_CLEANUP.on(tensor.CollapseShape, tensor.ExpandShape)(of_linalg.reshape_of_fill)
_CLEANUP.on(tensor.Concat)(of_linalg.concat_of_fills)
_CLEANUP.on(tensor.Dim)(dim_of_empty)
_CLEANUP.on(tensor.Extract)(of_linalg.extract_of_fill)
_CLEANUP.on(tensor.InsertSlice)(of_linalg.insert_pad_into_fill)
_CLEANUP.on(tensor.Pad)(of_linalg.pad_of_fill)


class LinalgFoldUnitExtentDimsPass(Pass, name="linalg-fold-unit-extent-dims"):
    """Drops the loops of linalg.generic that run once, and the axes of size 1 that they index."""

    use_rank_reducing_slices: bool = False

    def run(self, step: Step, op: Operation) -> None:
        rewriter, by_slices = step.rewriter, self.use_rank_reducing_slices
        drops = unit_dims.VIA_SLICES if by_slices else unit_dims.VIA_RESHAPES
        for each in op.walk()[:-1]:
            for drop in drops.for_op(each):
                rewriter.set_before(each)
                drop(each, rewriter)
        apply_greedily(rewriter, op, _CLEANUP if by_slices else RuleTable(_RESHAPES, _CLEANUP))
