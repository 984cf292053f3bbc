"""Vectorization, and the pattern sets that tidy what it makes."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.rules import folder
from transformd.interpreter.engine import (
    EachOp,
    Entity,
    OpHandle,
    ParamOrHandle,
    Silenceable,
    Step,
    StrictTracking,
    TransformOp,
    consumes,
    produces,
    reads_mixed,
)
from transformd.interpreter.engine.handles import ParamType
from transformd.interpreter.ops.core.patterns import pattern_set
from transformd.interpreter.ops.structured.tiling_support import numbers_in
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import INDEX, Operation, ShapedType
from transformd.ir.core.traits import Isolated
from transformd.ir.define import OpFoldResult, flag
from transformd.ir.define.mixed import constant_int
from transformd.ir.rewrite import GreedyDriver
from transformd.ir.text import Draft, Parser, Printer

_SETS = {
    "linalg.pad_vectorization": (
        "vectorize.pads:RULES",
        "Merges tensor.pad into the transfers and insertions that use it.",
    ),
    "tensor.fold_tensor_subset_ops_into_vector_transfers": (
        "pattern_sets.subsets:INTO_TRANSFERS",
        "Makes transfers address a tensor itself, and not a slice of it.",
    ),
    "vector.reduction_to_contract": (
        "vector_patterns.reduction_to_contract:RULES",
        "Turns sums of products into vector.contract, which absorbs broadcasts and transposes.",
    ),
    "vector.sink_ops": (
        "vector_patterns.sink:RULES",
        "Does elementwise work before a broadcast or transpose, and after an extraction.",
    ),
    "vector.transfer_permutation_patterns": (
        "vector_patterns.transfer_permutations:RULES",
        "Moves the permutations and broadcasts of transfers into ops of their own.",
    ),
}

for _name, (_table, _summary) in _SETS.items():
    pattern_set(_name, f"transforms.{_table}", _summary)


class Vectorize(TransformOp, name="transform.structured.vectorize", traits=(StrictTracking,)):
    """Rewrites each target on vectors: of its own shape, or masked ones of `vector_sizes`."""

    target = consumes(OpHandle)
    vector_sizes = reads_mixed(ParamOrHandle, "static_vector_sizes", scalable="scalable_sizes")
    static_vector_sizes: tuple[int, ...]
    scalable_sizes: tuple[int, ...]
    vectorize_nd_extract = flag()
    assume_dynamic_dims_match_vec_sizes = flag()
    create_named_contraction = flag()
    syntax = "target ['vector_sizes' vector_sizes] attributes ':' type(target) <size_types>"

    @classmethod
    def parse_size_types(cls, p: Parser, draft: Draft) -> None:
        """`⟨, TYPES⟩?`"""
        draft.types["vector_sizes"] = p.types() if p.accept(",") else []

    def print_size_types(self, p: Printer) -> str:
        return "".join(f", {p(type)}" for type in self.operand_types[1:])

    def verify(self) -> None:
        sizes, flags = len(self.static_vector_sizes or ()), len(self.scalable_sizes or ())
        if sizes != flags:
            raise self.error(
                f"expected same number of vector sizes ({sizes}) and scalable sizes ({flags})"
            )

    def apply(self, step: Step) -> None:
        from transformd.interpreter.transforms.vectorize import Request, Vectorization, vectorize
        from transformd.ir.dialects.vector import Extent

        targets = step.ops(self.target)
        if not targets:
            return
        step.require_innermost_first(targets)
        numbers = [_vector_size(step, entry) for entry in self.vector_sizes]
        sizes = tuple(map(Extent, numbers, map(bool, self.scalable_sizes or ())))
        for target in targets:
            if not Vectorization.of(target):
                raise Silenceable(
                    "Unsupported Op, cannot vectorize",
                    target.location,
                    f"this is a {target.name}: match a structured linalg op, linalg.pack, "
                    "linalg.unpack, tensor.pad or tensor.insert_slice",
                )
            request = Request(
                sizes,
                nd_extract=self.vectorize_nd_extract,
                assume_exact_sizes=self.assume_dynamic_dims_match_vec_sizes,
                named_contraction=self.create_named_contraction,
            )
            try:
                vectorize(step.rewriter, target, request)
            except CannotApply as reason:
                message = "Attempted to vectorize, but failed"
                raise Silenceable(message, target.location, str(reason)) from None


def _vector_size(step: Step, entry: OpFoldResult) -> int:
    if isinstance(entry, int):
        return entry
    found = step.payload(entry)
    if len(found) != 1:
        problem = "requires param or handle that is mapped to 1 payload op"
        if isinstance(entry.type, ParamType):
            problem = "requires exactly one parameter associated"
        raise step.fail(problem, step.advice_on_one(found))
    if isinstance(found[0], Operation) and found[0].result_types != [INDEX]:
        raise step.fail("requires param or handle to be result of op with 1 index result")
    size = constant_int(numbers_in(step, entry)[0])
    if size is None:
        raise step.fail(
            "requires param or handle to be the result of a constant like op",
            "a vector's size is part of its type: give a bound, and the spare lanes are masked",
        )
    return size


class VectorizeChildrenAndApplyPatterns(
    EachOp,
    name="transform.structured.vectorize_children_and_apply_patterns",
    traits=(StrictTracking,),
):
    """Vectorizes the ops of static shape inside each target, and tidies the result."""

    target = consumes(OpHandle)
    fold_type_extensions_into_contract = flag()
    vectorize_padding = flag()
    vectorize_nd_extract = flag()
    flatten_1d_depthwise_conv = flag()
    disable_multi_reduction_to_contract_patterns = flag()
    disable_transfer_permutation_map_lowering_patterns = flag()
    transformed = produces(OpHandle)
    syntax = "target attributes ':' functional(operands, results)"

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        from transformd.interpreter.transforms.vectorize import Request, children

        if Isolated not in target.traits:
            raise step.abort(
                f"'{self.name}' op requires isolated-from-above targets",
                "give it the function, from `transform.get_parent_op {isolated_from_above}`; "
                "transform.structured.vectorize takes a single op",
            ).note("non-isolated target", target.location)
        refusals: dict[Operation, str | None] = {}
        request = Request(
            nd_extract=self.vectorize_nd_extract, flatten_depthwise=self.flatten_1d_depthwise_conv
        )
        rules = children.rules(
            request,
            refusals,
            permutations=not self.disable_transfer_permutation_map_lowering_patterns,
            contractions=not self.disable_multi_reduction_to_contract_patterns,
            extensions=self.fold_type_extensions_into_contract,
            padding=self.vectorize_padding,
        )
        if not GreedyDriver(step.rewriter, folder, rules).run(target):
            raise step.abort("failed to apply", "the patterns did not settle")
        _hint_at_leftovers(step, refusals)
        return [target]


def _hint_at_leftovers(step: Step, refusals: dict[Operation, str | None]) -> None:
    """Beside vectorized ops, one of dynamic shape is the expected remainder of a peeled loop."""
    has_vectorized = None in refusals.values()
    for op, reason in refusals.items():
        if reason is None or op.block is None or op.dialect != "linalg":
            continue
        is_static = all(t.is_static for t in op.operand_types if isinstance(t, ShapedType))
        if is_static or not has_vectorized:
            message = f"the '{op.name}' at {op.location.position} stays as it is"
            step.hint("not-vectorized", message, reason)
