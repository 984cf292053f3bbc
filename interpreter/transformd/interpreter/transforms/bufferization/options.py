"""The settings of one-shot bufferization."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from transformd.ir.core import Operation

Layout = Literal["infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map"]
Heuristic = Literal["bottom-up", "top-down", "bottom-up-from-terminators", "fuzzer"]


@dataclass(kw_only=True, eq=False)
class PassOptions:
    """Those that the pass `one-shot-bufferize` takes, under its names."""

    allow_return_allocs_from_loops: bool = False
    allow_unknown_ops: bool = False
    analysis_fuzzer_seed: int = 0
    analysis_heuristic: Heuristic = "bottom-up"
    buffer_alignment: int = 64
    bufferize_function_boundaries: bool = False
    check_parallel_regions: bool = True
    copy_before_write: bool = False
    dialect_filter: tuple[str, ...] = ()
    dump_alias_sets: bool = False
    function_boundary_type_conversion: Layout = "infer-layout-map"
    must_infer_memory_space: bool = False
    no_analysis_func_filter: tuple[str, ...] = ()
    print_conflicts: bool = False
    test_analysis_only: bool = False
    unknown_type_conversion: Layout = "fully-dynamic-layout-map"
    use_encoding_for_memory_space: bool = False


@dataclass(kw_only=True, eq=False)
class Options(PassOptions):
    memcpy_op: str = "memref.copy"

    def allows(self, op: Operation) -> bool:
        """Whether the op is to be bufferized."""
        if self.dialect_filter and op.dialect not in self.dialect_filter:
            return False
        return self.bufferize_function_boundaries or op.dialect != "func"
