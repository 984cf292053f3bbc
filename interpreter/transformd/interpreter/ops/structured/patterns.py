"""The pattern sets that tidy shapes, slices and layouts."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.ops.core.patterns import PatternSet, pattern_set
from transformd.ir.define import attribute, flag
from transformd.ir.define.kinds import Boolean
from transformd.ir.rewrite import RuleTable

_SETS = {
    "linalg.decompose_pack_unpack": (
        "single_tiles:RULES",
        "Spells a pack or unpack of one tile as a transpose between slices.",
    ),
    "linalg.decompose_pad": (
        "insertions:OF_PAD",
        "Spells tensor.pad as an insertion into a filled tensor.",
    ),
    "linalg.erase_unnecessary_inputs": (
        "linalg_operands:UNNECESSARY_INPUTS",
        "Drops the unread and repeated inputs of linalg.generic.",
    ),
    "linalg.fold_add_into_dest": (
        "linalg_operands:ADD_INTO_DEST",
        "Starts a contraction from what is added to it, instead of from zeros.",
    ),
    "linalg.fold_unit_extent_dims_via_reshapes": (
        "unit_dims:VIA_RESHAPES",
        "Drops the unit axes of linalg.generic and tensor.pad, with reshapes.",
    ),
    "linalg.fold_unit_extent_dims_via_slices": (
        "unit_dims:VIA_SLICES",
        "Drops the unit axes of linalg.generic and tensor.pad, with slices.",
    ),
    "memref.fold_memref_alias_ops": (
        "memref_aliases:RULES",
        "Makes loads and stores address a buffer itself, and not a view of it.",
    ),
    "memref.resolve_ranked_shaped_type_result_dims": (
        "result_dims:RULES",
        "Computes the size of a result from the operands of its op.",
    ),
    "tensor.bubble_up_extract_slice": (
        "slice_bubbling:RULES",
        "Takes a slice before a reshape instead of after it.",
    ),
    "tensor.decompose_concat": (
        "insertions:OF_CONCAT",
        "Spells tensor.concat as insertions into an empty tensor.",
    ),
    "tensor.drop_redundant_insert_slice_rank_expansion": (
        "subsets:RANK_EXPANSIONS",
        "Drops insertions that only add the unit axes that a slice removes.",
    ),
    "tensor.fold_into_pack_and_unpack": (
        "into_relayouts:RULES",
        "Merges pads, slices and transposes into the pack or unpack next to them.",
    ),
    "tensor.fold_tensor_subset_ops": (
        "subsets:SUBSET_OPS",
        "Merges slices into vector transfers, and insertions into insertions.",
    ),
    "tensor.merge_consecutive_insert_extract_slice": (
        "subsets:CONSECUTIVE",
        "Merges a slice of a slice, and an insertion of an insertion.",
    ),
    "tensor.reassociative_reshape_folding": (
        "subsets:RESHAPES",
        "Merges reshapes of unit axes into slices and insertions.",
    ),
}

for _name, (_table, _summary) in _SETS.items():
    pattern_set(_name, f"transforms.pattern_sets.{_table}", _summary)


class FoldTensorEmpty(PatternSet, name="transform.apply_patterns.tensor.fold_tensor_empty"):
    """Replaces slices, reshapes and concatenations of tensor.empty by tensor.empty."""

    fold_single_use_only = attribute(Boolean, default=False)

    def rules(self, step: Step) -> RuleTable:
        from transformd.interpreter.transforms.pattern_sets import empties

        return empties.of_tensor_ops(single_use=self.fold_single_use_only)


class FoldPackUnpackIntoEmpty(
    PatternSet, name="transform.apply_patterns.linalg.fold_pack_unpack_into_empty"
):
    """Replaces a pack or unpack of tensor.empty by its destination."""

    # As in mlir-opt it changes nothing, since this set never makes a second tensor.empty.
    fold_single_use_only = attribute(Boolean, default=False)

    def rules(self, step: Step) -> RuleTable:
        from transformd.interpreter.transforms.pattern_sets import empties

        return empties.OF_RELAYOUTS


class RewriteAsConstant(PatternSet, name="transform.apply_patterns.tensor.rewrite_as_constant"):
    """Replaces a tensor.generate or tensor.pad of constants by a constant."""

    aggressive = flag()
    syntax = "['aggressive' ^aggressive] attributes"

    def rules(self, step: Step) -> RuleTable:
        from transformd.interpreter.transforms.pattern_sets import constants

        return constants.rules(aggressive=self.aggressive)
