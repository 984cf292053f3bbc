"""Bufferizing a whole function or module."""

from __future__ import annotations

from transformd.interpreter.engine import OpHandle, Step, TransformOp, consumes, produces
from transformd.interpreter.passes.buffer_reports import hint_nested_modules, report_buffers
from transformd.interpreter.transforms.bufferization.one_shot import bufferize
from transformd.interpreter.transforms.bufferization.options import Layout, Options
from transformd.ir.core import I32, InvalidIR, Operation
from transformd.ir.define import attribute, optional_attribute
from transformd.ir.define.kinds import Boolean, String, integer_enum
from transformd.ir.dialects import builtin
from transformd.ir.dialects.function_like import FunctionLike

_LAYOUTS: dict[str, Layout] = {
    "InferLayoutMap": "infer-layout-map",
    "IdentityLayoutMap": "identity-layout-map",
    "FullyDynamicLayoutMap": "fully-dynamic-layout-map",
}


class OneShotBufferize(TransformOp, name="transform.bufferization.one_shot_bufferize"):
    """Gives a buffer to each tensor in each target, which is a module or a function."""

    target = consumes(OpHandle)
    function_boundary_type_conversion = optional_attribute(integer_enum(tuple(_LAYOUTS), I32))
    allow_return_allocs_from_loops = attribute(Boolean, default=False)
    allow_unknown_ops = attribute(Boolean, default=False)
    bufferize_function_boundaries = attribute(Boolean, default=False)
    dump_alias_sets = attribute(Boolean, default=False)
    test_analysis_only = attribute(Boolean, default=False)
    print_conflicts = attribute(Boolean, default=False)
    check_parallel_regions = attribute(Boolean, default=True)
    memcpy_op = attribute(String, default="memref.copy")
    transformed = produces(OpHandle)
    syntax = (
        "['layout' '' '{' '' ^function_boundary_type_conversion '' '}'] target attributes "
        "':' functional(operands, results)"
    )

    def verify(self) -> None:
        if self.memcpy_op not in ("memref.copy", "linalg.copy"):
            raise self.error("unsupported memcpy op")
        for key in ("print_conflicts", "dump_alias_sets"):
            if getattr(self, key) and not self.test_analysis_only:
                raise self.error(f"'{key}' requires 'test_analysis_only'")

    def apply(self, step: Step) -> None:
        options = Options(
            function_boundary_type_conversion=_LAYOUTS[
                self.function_boundary_type_conversion or "InferLayoutMap"
            ],
            allow_return_allocs_from_loops=self.allow_return_allocs_from_loops,
            allow_unknown_ops=self.allow_unknown_ops,
            bufferize_function_boundaries=self.bufferize_function_boundaries,
            dump_alias_sets=self.dump_alias_sets,
            test_analysis_only=self.test_analysis_only,
            print_conflicts=self.print_conflicts,
            check_parallel_regions=self.check_parallel_regions,
            memcpy_op=self.memcpy_op,
        )
        targets = step.ops(self.target)
        for target in targets:
            self._bufferize(step, target, options)
        step.bind(self.transformed, targets)

    def _bufferize(self, step: Step, target: Operation, options: Options) -> None:
        if not isinstance(target, builtin.Module | FunctionLike):
            raise step.fail(
                "expected module or function target", f"the target is a '{target.name}'"
            )
        if options.bufferize_function_boundaries and not isinstance(target, builtin.Module):
            raise step.fail("expected module target", "the callers must change with the function")
        try:
            reasons = bufferize(step.rewriter, target, options)
        except InvalidIR as error:
            for diagnostic in error.diagnostics:
                step.emit(diagnostic)
            raise step.fail("bufferization failed") from None
        report_buffers(step, reasons)
        if options.bufferize_function_boundaries and not options.test_analysis_only:
            hint_nested_modules(step, target)
