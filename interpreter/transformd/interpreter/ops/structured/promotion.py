"""Moving operands into memory of their own, and making copies explicit."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import (
    EachOp,
    OpHandle,
    Step,
    StrictTracking,
    TransformOp,
    ValueHandle,
    consumes,
    produces,
    reads,
)
from transformd.interpreter.transforms.destinations import (
    Constructor,
    copy_before_inserting,
    promote_tensor,
    to_destination_style,
)
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.promotion import PromoteOptions, promote
from transformd.interpreter.transforms.reordering import require_independent
from transformd.ir.core import Attribute, MemRefType, Operation, RankedTensorType
from transformd.ir.define import attribute, flag, optional_attribute, result_of
from transformd.ir.define.kinds import AnyAttr, BoolList, Int64, Int64List
from transformd.ir.dialects import gpu, linalg, memref, tensor
from transformd.ir.dialects.device_mapping import DeviceMapping

_GPU_MEMORIES: dict[Attribute, str] = {
    gpu.MemorySpaceMapping(name): name for name in ("workgroup", "private")
}


class OneForOne(EachOp):
    """Consumes each target, and gives one op in its place."""

    target = consumes(OpHandle)
    transformed = produces(OpHandle)
    syntax = "target attributes ':' functional(operands, results)"


class Promote(OneForOne, name="transform.structured.promote", traits=(StrictTracking,)):
    """Copies the subviews that each target works on into new buffers, and its outputs back."""

    accepts = linalg.Structured
    operands_to_promote = attribute(Int64List, default=())
    use_full_tile_buffers = attribute(BoolList, default=())
    use_full_tiles_by_default = flag()
    use_original_subview_size = flag()
    use_alloca = flag()
    memory_space = optional_attribute(AnyAttr)
    mapping = optional_attribute(DeviceMapping)
    alignment = optional_attribute(Int64)
    syntax = "target attributes ':' semi_functional(target, transformed)"

    def apply_to(self, step: Step, target: linalg.Structured) -> Sequence[Operation]:
        try:
            promote(step.rewriter, target, self._options(len(target.operands)))
        except CannotApply as reason:
            raise step.abort("failed to apply", str(reason)).note(
                "attempted to apply to this op", target.location
            ) from None
        return [target]

    def _options(self, count: int) -> PromoteOptions:
        if self.alignment is not None and (self.alignment <= 0 or self.alignment.bit_count() != 1):
            raise CannotApply(f"the alignment must be a power of two, and is {self.alignment}")
        memories = [_GPU_MEMORIES.get(entry) for entry in self.mapping or ()]
        if self.mapping is not None and (len(memories) != 1 or None in memories):
            raise CannotApply(
                f"`mapping` must hold just one of {', '.join(map(str, _GPU_MEMORIES))}"
            )
        is_full = [*self.use_full_tile_buffers, *[self.use_full_tiles_by_default] * count]
        return PromoteOptions(
            operands=self.operands_to_promote or range(count),
            full=[number for number in range(count) if is_full[number]],
            uses_exact_sizes=self.use_original_subview_size,
            uses_stack=self.use_alloca,
            alignment=self.alignment,
            memory_space=self.memory_space,
            gpu_memory=memories[0] if memories else None,
        )


class PromoteTensor(TransformOp, name="transform.structured.promote_tensor"):
    """Asks that each tensor live in an allocation of its own, once bufferized."""

    tensor = reads(ValueHandle)
    memory_space = optional_attribute(AnyAttr)
    promoted = result_of(ValueHandle, like="tensor")
    syntax = "['to' ^memory_space] tensor attributes ':' type(tensor)"

    def apply(self, step: Step) -> None:
        values = step.values(self.tensor)
        for value in values:
            if not isinstance(value.type, RankedTensorType):
                shown = (
                    step.show(value.op)
                    if value.op
                    else f"<block argument> of type '{value.type}' at index: {value.index}"
                )
                raise step.fail(f"non-tensor type: {shown}", "it takes ranked tensors")
        step.bind(
            self.promoted, [promote_tensor(step.rewriter, v, self.memory_space) for v in values]
        )


class RewriteInDestinationPassingStyle(
    OneForOne,
    name="transform.structured.rewrite_in_destination_passing_style",
    traits=(StrictTracking,),
):
    """Rewrites each `tensor.from_elements`, `generate` or `pad` to write into a new tensor."""

    accepts = tensor.FromElements, tensor.Generate, tensor.Pad

    def apply_to(self, step: Step, target: Constructor) -> Sequence[Operation | None]:
        return [to_destination_style(step.rewriter, target)]


class InsertSliceToCopy(OneForOne, name="transform.structured.insert_slice_to_copy"):
    """Spells out the copy that each insertion of a slice implies, as a `linalg.copy`."""

    def apply_to(self, step: Step, target: Operation) -> Sequence[Operation]:
        if not isinstance(target, tensor.InsertSlice | tensor.ParallelInsertSlice):
            raise step.fail("only InsertSliceOp and ParallelInsertSliceOp ops are supported").note(
                "target op", target.location
            )
        return [copy_before_inserting(step.rewriter, target)]


class LinalgCopyToMemref(OneForOne, name="transform.structured.linalg_copy_to_memref"):
    """Turns each `linalg.copy` between like buffers into a `memref.copy`."""

    def apply_to(self, step: Step, target: Operation) -> Sequence[Operation]:
        if fault := _why_not_a_buffer_copy(target):
            raise step.fail(fault).note("target op", target.location)
        assert isinstance(target, linalg.Copy)
        require_independent(step.rewriter, target, "in any order")
        source, dest = target.operands
        return [step.rewriter.replace_with(target, memref.Copy, source=source, target=dest)]


def _why_not_a_buffer_copy(op: Operation) -> str | None:
    if not isinstance(op, linalg.Copy):
        return "only linalg.copy target ops are supported"
    if not op.has_buffer_semantics:
        return "cannot transform a linalg.copy on tensors into a memref.copy"
    source, dest = op.operand_types
    if not isinstance(source, MemRefType):
        return "cannot transform a linalg.copy which input has no shape"
    if source.element is not linalg.scalar_of(dest):
        return "cannot transform a linalg.copy with different source and destination element types "
    return None
