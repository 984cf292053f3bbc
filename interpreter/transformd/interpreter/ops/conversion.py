"""The ops that convert to a target. Only the other tool runs them.

They end most schedules, so their syntax is declared here, and reading them needs no tool.
"""

from __future__ import annotations

from types import new_class
from typing import Any

from transformd.interpreter.engine import OpHandle, Step, TransformOp, reads
from transformd.interpreter.engine.declare import Foreign
from transformd.interpreter.ops.core.patterns import PatternSet
from transformd.interpreter.ops.foreign import not_built
from transformd.ir.core import Attribute, IntegerType
from transformd.ir.core.traits import GraphRegions, NoTerminator
from transformd.ir.define import Op, attribute, regions_of
from transformd.ir.define.kinds import Boolean, Int64, Kind, String, integer
from transformd.ir.rewrite import RuleTable
from transformd.ir.text import Draft, Parser, Printer

_CONVERSIONS = "transform.apply_conversion_patterns"
_OPTIONS: dict[str, dict[str, Kind[Any]]] = {
    "memref_to_llvm_type_converter": {
        "use_aligned_alloc": Boolean,
        "use_generic_functions": Boolean,
        "use_bare_ptr_call_conv": Boolean,
        "index_bitwidth": Int64,
        "data_layout": String,
    },
    "vector_to_llvm": {
        "reassociate_fp_reductions": Boolean,
        "force_32bit_vector_indices": Boolean,
        "use_vector_alignment": Boolean,
    },
    "gpu_to_nvvm": {"benefit": integer(IntegerType(16))},
}


class _Unchecked(Op, traits=(Foreign,)):
    """Only the tool knows which attributes it takes. Those of MLIR 22 must be of their kinds."""

    def verify(self) -> None:
        for key, kind in _OPTIONS.get(self.name.rpartition(".")[2], {}).items():
            if key in self.attributes and not kind.accepts(self.attributes[key]):
                raise self.error(
                    f"attribute '{key}' failed to satisfy constraint: {kind.description}"
                )

    @property
    def discardable(self) -> dict[str, Attribute]:
        return {key: value for key, value in self.attributes.items() if "." in key}


class ApplyConversionPatterns(
    _Unchecked, TransformOp, name=_CONVERSIONS, traits=(NoTerminator, GraphRegions)
):
    """Converts what each target holds to another dialect."""

    target = reads(OpHandle)
    sets = regions_of("at most one")
    syntax = "'to' target <sets> attributes ':' type(target)"

    @classmethod
    def parse_sets(cls, p: Parser, draft: Draft) -> None:
        """`{ PATTERN_OPS } ⟨with type_converter { CONVERTER_OP }⟩?`"""
        regions = draft.regions["sets"] = [p.region()]
        if p.accept("with"):
            p.expect("type_converter")
            regions.append(p.region())

    def print_sets(self, p: Printer) -> str:
        return " " + " with type_converter ".join([p.region(each) for each in self.regions])

    def apply(self, step: Step) -> None:
        raise not_built(self)


class DialectToLlvm(_Unchecked, name=f"{_CONVERSIONS}.dialect_to_llvm"):
    """The patterns that convert one dialect to LLVM."""

    dialect_name = attribute(String)
    syntax = "dialect_name attributes"


class _TargetPatterns(_Unchecked, PatternSet):
    def rules(self, step: Step) -> RuleTable:
        raise not_built(self)


def _declare(base: type[Op], prefix: str, names: str, summary: str) -> None:
    for name in names.split():
        new_class(
            name.title().replace(".", "").replace("_", ""),
            (base,),
            {"name": f"{prefix}.{name}"},
            lambda body: body.update(syntax="attributes", __doc__=summary, __module__=__name__),
        )


_declare(
    _Unchecked,
    _CONVERSIONS,
    "func.func_to_llvm gpu.gpu_subgroup_reduce_to_nvvm gpu.gpu_to_nvvm gpu.gpu_wmma_to_nvvm "
    "memref.memref_to_llvm_type_converter nvgpu.nvgpu_to_nvvm scf.scf_to_control_flow "
    "scf.structural_conversions vector.vector_to_llvm",
    "A part of a conversion.",
)
_declare(
    _TargetPatterns,
    "transform.apply_patterns",
    "arm_neon.vector_contract_to_bfmmla arm_neon.vector_contract_to_i8mm "
    "arm_sve.vector_contract_to_bfmmla arm_sve.vector_contract_to_i8mm "
    "x86vector.sink_vector_producer_ops x86vector.vector_contract_bf16_to_fma "
    "x86vector.vector_contract_to_fma x86vector.vector_contract_to_packed_type_dot_product",
    "Patterns for one processor's instructions.",
)
