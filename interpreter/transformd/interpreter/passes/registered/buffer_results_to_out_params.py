"""The buffer-results-to-out-params pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.buffers.out_params import (
    OutParamOptions,
    results_to_out_params,
)
from transformd.ir.core import Operation


class BufferResultsToOutParamsPass(
    Pass, name="buffer-results-to-out-params", anchor="builtin.module"
):
    """Has each private function write its buffer results into arguments."""

    add_result_attr: bool = False
    hoist_static_allocs: bool = False
    hoist_dynamic_allocs: bool = False
    modify_public_functions: bool = False

    def run(self, step: Step, op: Operation) -> None:
        options = OutParamOptions(
            marks_results=self.add_result_attr,
            hoists_static=self.hoist_static_allocs,
            hoists_dynamic=self.hoist_dynamic_allocs,
            changes_public=self.modify_public_functions,
        )
        results_to_out_params(step.rewriter, op, options)
