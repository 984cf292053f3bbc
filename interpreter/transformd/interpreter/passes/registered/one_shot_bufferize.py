"""The one-shot-bufferize pass."""

from __future__ import annotations

from dataclasses import fields

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.buffer_reports import hint_nested_modules, report_buffers
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.bufferization.one_shot import bufferize
from transformd.interpreter.transforms.bufferization.options import Options, PassOptions
from transformd.ir.core import Operation


class OneShotBufferizePass(Pass, PassOptions, name="one-shot-bufferize", anchor="builtin.module"):
    """Gives each tensor a buffer, and copies one only where a write would destroy it too early."""

    explain: bool = False

    def run(self, step: Step, op: Operation) -> None:
        if complaint := self._complaint():
            raise op.bare_error(complaint)
        given = {each.name: getattr(self, each.name) for each in fields(PassOptions)}
        reasons = bufferize(step.rewriter, op, Options(**given))
        report_buffers(step, reasons, as_remarks=self.explain)
        if self.bufferize_function_boundaries and not self.test_analysis_only:
            hint_nested_modules(step, op)

    def _complaint(self) -> str | None:
        invalid = "Invalid option:"
        for is_wrong, complaint in (
            (
                self.must_infer_memory_space and self.use_encoding_for_memory_space,
                "only one of 'must-infer-memory-space' and 'use-encoding-for-memory-space' are "
                "allowed in one-shot-bufferize",
            ),
            (
                self.unknown_type_conversion == "infer-layout-map",
                f"{invalid} 'infer-layout-map' is not a valid value for 'unknown-type-conversion'",
            ),
            (
                self.copy_before_write and self.test_analysis_only,
                f"{invalid} 'copy-before-write' cannot be used with 'test-analysis-only'",
            ),
            (
                self.print_conflicts and not self.test_analysis_only,
                f"{invalid} 'print-conflicts' requires 'test-analysis-only'",
            ),
            (
                self.dump_alias_sets and not self.test_analysis_only,
                f"{invalid} 'dump-alias-sets' requires 'test-analysis-only'",
            ),
            (
                self.no_analysis_func_filter and not self.bufferize_function_boundaries,
                f"{invalid} 'no-analysis-func-filter' requires 'bufferize-function-boundaries'",
            ),
            (
                self.buffer_alignment < 0 or self.buffer_alignment.bit_count() > 1,
                f"{invalid} 'buffer-alignment' must be 0 or a power of two",
            ),
        ):
            if is_wrong:
                return complaint
        return None
