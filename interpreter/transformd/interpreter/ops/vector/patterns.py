"""The pattern sets that lower and tidy vector ops, and the hoisting of vectors out of loops."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import (
    EachOp,
    Entity,
    OpHandle,
    Step,
    StrictTracking,
    consumes,
    produces,
)
from transformd.interpreter.ops.core.patterns import PatternSet, pattern_set
from transformd.ir.core import I32, Operation
from transformd.ir.define import attribute, flag
from transformd.ir.define.kinds import Boolean, Int64, integer_enum
from transformd.ir.dialects import func
from transformd.ir.rewrite import RuleTable

_SETS = {
    "cast_away_vector_leading_one_dim": (
        "leading_units:RULES",
        "Moves ops onto vectors without leading axes of size 1.",
    ),
    "drop_inner_most_unit_dims_from_xfer_ops": (
        "unit_axes:INNERMOST",
        "Drops the last axes of a transfer and its memref, where they have size 1.",
    ),
    "drop_unit_dims_with_shape_cast": (
        "unit_axes:WITH_SHAPE_CASTS",
        "Drops the unit axes of elementwise ops, transposes and loop-carried vectors.",
    ),
    "elementwise_to_vector": (
        "contractions:OF_PRODUCTS",
        "Turns a product of a broadcast column and row into vector.outerproduct.",
    ),
    "fold_arith_extension": (
        "contractions:OF_EXTENSIONS",
        "Lets vector.contract widen its own operands.",
    ),
    "interleave_to_shuffle": (
        "rows:INTERLEAVE_SHUFFLES",
        "Spells a vector.interleave of one axis as a shuffle.",
    ),
    "lower_bitcast": ("rows:BIT_CASTS", "Unrolls vector.bitcast into rows."),
    "lower_broadcast": (
        "rows:BROADCASTS",
        "Unrolls vector.broadcast, down to broadcasts of scalars.",
    ),
    "lower_create_mask": (
        "masks:TO_ROWS",
        "Unrolls vector.create_mask and vector.constant_mask into rows.",
    ),
    "lower_gather": ("rows:GATHERS", "Unrolls vector.gather into rows."),
    "lower_interleave": (
        "rows:INTERLEAVES",
        "Unrolls vector.interleave and vector.deinterleave into rows.",
    ),
    "lower_masked_transfers": (
        "masks:INTO_ACCESSES",
        "Gives the mask of a vector.mask to the transfer or gather inside it.",
    ),
    "lower_masks": ("masks:TO_ROWS", "The same as lower_create_mask."),
    "lower_outerproduct": (
        "contractions:OUTER_PRODUCTS",
        "Spells vector.outerproduct as a multiply-add for each row.",
    ),
    "lower_scan": ("rows:SCANS", "Unrolls vector.scan into arithmetic on slices."),
    "lower_shape_cast": ("shape_casts:RULES", "Spells vector.shape_cast as extracts and inserts."),
    "materialize_masks": (
        "masks:TO_COMPARISONS",
        "Computes masks of one axis, and the bounds of transfers, with comparisons.",
    ),
    "rank_reducing_subview_patterns": (
        "unit_axes:WITH_SUBVIEWS",
        "Makes a transfer work on a view of its memref that has no unit axes.",
    ),
    "rewrite_narrow_types": (
        "narrow_types:RULES",
        "Spells casts and transposes of sub-byte integers as work on whole bytes.",
    ),
    "sink_mem_ops": ("loads:NARROWING", "Loads and stores only the part of a vector that is used."),
    "unroll_from_elements": ("rows:FROM_ELEMENTS", "Unrolls vector.from_elements into rows."),
    "unroll_to_elements": ("rows:TO_ELEMENTS", "Unrolls vector.to_elements into rows."),
}
for _name, (_table, _summary) in _SETS.items():
    pattern_set(f"vector.{_name}", f"transforms.vector_patterns.{_table}", _summary)

_STRATEGY = "['lowering_strategy' '=' ^lowering_strategy] attributes"


class LowerContraction(PatternSet, name="transform.apply_patterns.vector.lower_contraction"):
    """Lowers vector.contract to outer products, dot products or elementwise arithmetic."""

    lowering_strategy = attribute(
        integer_enum(["dot", "llvmintr", "outerproduct", "parallelarith"], I32),
        default="outerproduct",
    )
    syntax = _STRATEGY

    def rules(self, step: Step) -> RuleTable:
        from transformd.interpreter.transforms.vector_patterns import contractions

        return contractions.BY_STRATEGY[self.lowering_strategy]


class LowerMultiReduction(PatternSet, name="transform.apply_patterns.vector.lower_multi_reduction"):
    """Lowers vector.multi_reduction to arithmetic on rows, or to a reduction of each row."""

    lowering_strategy = attribute(
        integer_enum(["innerparallel", "innerreduction"], I32), default="innerparallel"
    )
    syntax = _STRATEGY

    def rules(self, step: Step) -> RuleTable:
        from transformd.interpreter.transforms.vector_patterns import multi_reductions

        return multi_reductions.BY_STRATEGY[self.lowering_strategy]


class LowerTranspose(PatternSet, name="transform.apply_patterns.vector.lower_transpose"):
    """Lowers vector.transpose to single moves or to shuffles."""

    lowering_strategy = attribute(
        integer_enum(["eltwise", "llvmintr", "shuffle_1d", "shuffle_16x16"], I32), default="eltwise"
    )
    avx2_lowering_strategy = attribute(Boolean, default=False)
    syntax = """
        {'lowering_strategy' '=' lowering_strategy
        | 'avx2_lowering_strategy' '=' avx2_lowering_strategy} attributes
    """

    @property
    def emits_target_code(self) -> bool:
        return self.avx2_lowering_strategy

    def rules(self, step: Step) -> RuleTable:
        from transformd.interpreter.transforms.vector_patterns import transposes

        general = transposes.BY_STRATEGY[self.lowering_strategy]
        return RuleTable(general, transposes.AVX2) if self.avx2_lowering_strategy else general


class LowerTransfer(PatternSet, name="transform.apply_patterns.vector.lower_transfer"):
    """Turns contiguous transfers that are in bounds into loads and stores."""

    max_transfer_rank = attribute(Int64, default=1)
    syntax = "['max_transfer_rank' '=' ^max_transfer_rank] attributes"

    def rules(self, step: Step) -> RuleTable:
        from transformd.interpreter.transforms.vector_patterns import loads

        return loads.of_transfers(self.max_transfer_rank)


class TransferToScf(PatternSet, name="transform.apply_patterns.vector.transfer_to_scf"):
    """Lowers transfers on memrefs to loops over transfers of a lower rank."""

    max_transfer_rank = attribute(Int64, default=1)
    full_unroll = attribute(Boolean, default=False)
    syntax = (
        "{'max_transfer_rank' '=' max_transfer_rank | 'full_unroll' '=' full_unroll} attributes"
    )

    def rules(self, step: Step) -> RuleTable:
        from transformd.interpreter.transforms.vector_patterns import transfer_loops

        return transfer_loops.rules(self.max_transfer_rank, full_unroll=self.full_unroll)


class SplitTransfer(PatternSet, name="transform.apply_patterns.vector.split_transfer_full_partial"):
    """Gives a transfer that may leave its memref a fast path in bounds, and a slow one."""

    split_transfer_strategy = attribute(
        integer_enum(["none", "vector-transfer", "linalg-copy", "force-in-bounds"], I32),
        default="linalg-copy",
    )
    syntax = "['split_transfer_strategy' '=' ^split_transfer_strategy] attributes"

    def rules(self, step: Step) -> RuleTable:
        from transformd.interpreter.transforms.vector_patterns import transfer_splits

        return transfer_splits.BY_STRATEGY[self.split_transfer_strategy]


class _Hoisting(EachOp):
    target = consumes(OpHandle)
    transformed = produces(OpHandle)
    syntax = "target attributes ':' functional(operands, results)"


class HoistTransfers(
    _Hoisting,
    name="transform.structured.hoist_redundant_vector_transfers",
    traits=(StrictTracking,),
):
    """Keeps in a vector the part of a memref that each trip of a loop reads and writes back."""

    verify_non_zero_trip = flag()
    accepts = func.Func

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        from transformd.interpreter.transforms.vector_patterns.hoisting import hoist_transfers

        hoist_transfers(step.rewriter, target, only_if_entered=self.verify_non_zero_trip)
        return [target]


class HoistBroadcasts(
    _Hoisting,
    name="transform.structured.hoist_redundant_vector_broadcasts",
    traits=(StrictTracking,),
):
    """Makes a loop carry the part of a vector that it extracts and broadcasts on each trip."""

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        from transformd.interpreter.transforms.vector_patterns.hoisting import hoist_broadcasts

        hoist_broadcasts(step.rewriter, target)
        return [target]
