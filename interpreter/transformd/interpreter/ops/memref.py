"""The transform ops and pattern sets of the memref dialect."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import (
    EachOp,
    OpHandle,
    Silenceable,
    Step,
    StrictTracking,
    TransformOp,
    consumes,
    produces,
    reads,
)
from transformd.interpreter.engine.handles import handle_to
from transformd.interpreter.ops.core.patterns import PatternSet, pattern_set
from transformd.interpreter.transforms.buffers import multibuffering, stack
from transformd.interpreter.transforms.buffers.dead_stores import erase_dead_memory
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import Operation
from transformd.ir.define import attribute, flag, optional_attribute
from transformd.ir.define.kinds import Int64
from transformd.ir.dialects import memref
from transformd.ir.rewrite import RuleTable

pattern_set(
    "memref.expand_ops",
    "transforms.pattern_sets.memref_expansions:RESHAPES",
    "Spells a memref.reshape to a known rank as a memref.reinterpret_cast.",
)
pattern_set(
    "memref.expand_strided_metadata",
    "transforms.lowering.strided_metadata:EXPAND",
    "Spells subviews and reshapes of buffers as arithmetic on offsets, sizes and strides.",
)
pattern_set(
    "memref.extract_address_computations",
    "transforms.pattern_sets.memref_expansions:ADDRESSES",
    "Moves the indices of loads, stores and vector transfers into subviews.",
)


class AllocToAlloca(PatternSet, name="transform.apply_patterns.memref.alloc_to_alloca"):
    """Puts each static buffer that is freed in its own block on the stack."""

    size_limit = optional_attribute(Int64)
    syntax = "['size_limit' '(' ^size_limit ')'] attributes"

    def rules(self, step: Step) -> RuleTable:
        return stack.alloc_to_alloca(self.size_limit)


class AllocaToGlobal(TransformOp, name="transform.memref.alloca_to_global"):
    """Replaces each stack buffer by a new private global."""

    alloca = consumes(handle_to("memref.alloca"))
    get_global = produces(OpHandle)
    declared = produces(OpHandle)
    syntax = "alloca attributes ':' functional(operands, results)"

    def result_names(self) -> Sequence[str]:
        return ("getGlobal", "global")

    def apply(self, step: Step) -> None:
        targets = [op for op in step.ops(self.alloca) if isinstance(op, memref.Alloca)]
        try:
            step.bind_columns(self.results, stack.allocas_to_globals(step.rewriter, targets))
        except CannotApply as reason:
            raise step.fail("cannot make a global of this alloca", str(reason)) from None


class MultiBuffer(TransformOp, name="transform.memref.multibuffer"):
    """Makes `factor` copies of each buffer that only loops use, for iterations to take in turn."""

    target = consumes(handle_to("memref.alloc"))
    factor = attribute(
        Int64.where("64-bit signless integer attribute whose value is positive", lambda n: n > 0)
    )
    skip_analysis = flag()
    transformed = produces(OpHandle)
    syntax = "target attributes ':' functional(operands, results)"

    def apply(self, step: Step) -> None:
        made = []
        for op in step.ops(self.target):
            if isinstance(op, memref.Alloc) and multibuffering.is_used_only_in_loops(op):
                try:
                    made.append(
                        multibuffering.multibuffer(
                            step.rewriter, op, self.factor, is_trusted=self.skip_analysis
                        )
                    )
                except CannotApply as reason:
                    raise Silenceable(
                        "op failed to multibuffer", op.location, str(reason)
                    ) from None
        step.bind(self.transformed, made)


class EraseDeadAllocAndStores(
    EachOp, name="transform.memref.erase_dead_alloc_and_stores", traits=(StrictTracking,)
):
    """Hands written vectors to their reads, and erases the writes and buffers that none reads."""

    target = reads(OpHandle)
    syntax = "target attributes ':' functional(operands, results)"

    def apply_to(self, step: Step, target: Operation) -> Sequence[Operation]:
        erase_dead_memory(step.rewriter, target)
        return []
