"""The bufferization dialect: ops that stand between tensors and the buffers that hold them."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import (
    I1,
    AffineMap,
    Attribute,
    MemRefType,
    Operation,
    ShapedType,
    StridedLayoutAttr,
    UnrankedMemRefType,
    Value,
)
from transformd.ir.core.traits import (
    ALLOCATES,
    ANY_EFFECTS,
    FREES,
    NO_EFFECTS,
    READS,
    WRITES,
    CopyOnWrite,
    Effects,
    Pure,
    Terminator,
)
from transformd.ir.core.types import element_of
from transformd.ir.define import (
    Op,
    flag,
    operand,
    operands_of,
    optional_attribute,
    optional_operand,
    optional_result,
    result_of,
    results_of,
)
from transformd.ir.define.constraints import AnyMemRef, Bool, Container, Index, RankedTensor, Tensor
from transformd.ir.define.kinds import AnyAttr, Boolean, String
from transformd.ir.define.verifier import argument_attribute_checks, attribute_checks
from transformd.ir.dialects.shaped import shapes_agree, verify_dynamic_sizes
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.text import Draft, Parser, Printer

_TensorLike = Tensor.described("TensorLikeType instance")
_BufferLike = AnyMemRef.described("BufferLikeType instance")


class AllocTensor(Op, name="bufferization.alloc_tensor"):
    """A tensor that gets a buffer of its own, with the contents of `copy` if there is one."""

    dynamic_sizes = operands_of(Index)
    copy = optional_operand(Tensor, like="result")
    size_hint = optional_operand(Index)
    memory_space = optional_attribute(AnyAttr)
    result = result_of(RankedTensor.described(Tensor.description))
    syntax = (
        "'(' dynamic_sizes ')' ['copy' '(' ^copy ')'] ['size_hint' '' '=' '' ^size_hint] "
        "attributes ':' type(result)"
    )

    def verify(self) -> None:
        if self.copy is None:
            verify_dynamic_sizes(self, self.result.type, self.dynamic_sizes)
        elif self.dynamic_sizes:
            raise self.bare_error("dynamic sizes not needed when copying a tensor")


class DeallocTensor(Op, name="bufferization.dealloc_tensor"):
    """Ends the storage behind a tensor."""

    tensor = operand(Tensor)
    syntax = "tensor attributes ':' type(tensor)"


class Clone(Op, name="bufferization.clone", effects=READS | WRITES | ALLOCATES):
    """A new buffer with the contents of another."""

    input = operand(AnyMemRef)
    output = result_of(AnyMemRef)
    syntax = "input attributes ':' type(input) 'to' type(output)"


class ToTensor(Op, name="bufferization.to_tensor", effects=READS):
    """The contents of a buffer, as a tensor."""

    buffer = operand(_BufferLike)
    restrict = flag()
    writable = flag()
    result = result_of(_TensorLike)
    syntax = (
        "buffer ['restrict' ^restrict] ['writable' ^writable] attributes "
        "':' type(buffer) 'to' type(result)"
    )

    def verify(self) -> None:
        _verify_same_contents(self)


class ToBuffer(Op, name="bufferization.to_buffer", traits=(CopyOnWrite, Pure)):
    """The buffer that will hold a tensor."""

    tensor = operand(_TensorLike)
    read_only = flag()
    buffer = result_of(_BufferLike)
    syntax = "tensor ['read_only' ^read_only] attributes ':' type(tensor) 'to' type(buffer)"

    def verify(self) -> None:
        _verify_same_contents(self)

    @property
    def may_be_written(self) -> bool:
        """Whether the buffer, or a view of it, is written or handed on. It is then a copy."""
        names: list[Value] = [] if self.read_only else [self.buffer]
        seen: set[Operation] = set()
        for name in names:
            for user in name.uses:
                is_carrier = Terminator in user.traits or bool(user.regions and user.results)
                if is_carrier or not user.effects() <= READS:
                    return True
                if user not in seen:
                    seen.add(user)
                    names += [each for each in user.results if _BufferLike.accepts(each.type)]
        return False

    def is_speculatable(self) -> bool:
        return not self.may_be_written


class MaterializeInDestination(DestinationStyle, name="bufferization.materialize_in_destination"):
    """Promises that a tensor ends up in the storage of `dest`."""

    source = operand(Tensor)
    dest = operand(Container)
    restrict = flag()
    writable = flag()
    result = optional_result(Tensor)
    syntax = (
        "source 'in' ['restrict' ^restrict] ['writable' ^writable] dest attributes "
        "':' functional(operands, results)"
    )

    def init_positions(self) -> Sequence[int]:
        return (1,)

    def effects(self) -> Effects:
        return NO_EFFECTS if self.results else WRITES

    def verify(self) -> None:
        source, dest = self.source.type, self.dest.type
        is_buffer = isinstance(dest, MemRefType | UnrankedMemRefType)
        for is_wrong, complaint in (
            (
                source.element is not dest.element,
                "failed to verify that all of {source, dest} have same element type",
            ),
            (not is_buffer and not Tensor.accepts(dest), "'dest' must be a tensor or a memref"),
            (not is_buffer and not self.results, "tensor 'dest' implies exactly one tensor result"),
            (not is_buffer and self.result_types != [dest], "result and 'dest' types must match"),
            (is_buffer and self.results, "memref 'dest' implies zero results"),
            (self.restrict and not is_buffer, "'restrict' is valid only for memref destinations"),
            (
                self.writable != is_buffer,
                "'writable' must be specified if and only if the destination is of memref type",
            ),
            (
                isinstance(source, ShapedType) != isinstance(dest, ShapedType),
                "source/destination shapes are incompatible",
            ),
            (
                isinstance(source, ShapedType)
                and isinstance(dest, ShapedType)
                and source.rank != dest.rank,
                "rank mismatch between source and destination shape",
            ),
            (not shapes_agree(source, dest), "source/destination shapes are incompatible"),
        ):
            if is_wrong:
                raise self.error(complaint)


class Dealloc(Op, name="bufferization.dealloc"):
    """Ends each buffer whose condition holds, unless a retained buffer shares its allocation."""

    memrefs = operands_of(AnyMemRef)
    conditions = operands_of(Bool)
    retained = operands_of(AnyMemRef)
    updated_conditions = results_of(Bool)
    syntax = (
        "[' ' '' '(' ^memrefs ':' type(memrefs) ')' 'if' ' ' '(' conditions ')'] "
        "['retain' ' ' '(' ^retained ':' type(retained) ')'] <ownership> attributes"
    )

    @property
    def entries(self) -> list[tuple[Value, Value]]:
        """Each buffer, with the condition under which it is freed."""
        return list(zip(self.memrefs, self.conditions, strict=True))

    @classmethod
    def parse_ownership(cls, p: Parser, draft: Draft) -> None:
        draft.types["updated_conditions"] = [I1] * len(draft.operands.get("retained", ()))

    def print_ownership(self, p: Printer) -> str:
        return ""

    def verify(self) -> None:
        if len(self.memrefs) != len(self.conditions):
            raise self.error("must have the same number of conditions as memrefs to deallocate")
        if len(self.retained) != len(self.results):
            raise self.error(
                "must have the same number of updated conditions (results) as retained operands"
            )


def _verify_same_contents(op: Operation) -> None:
    source, result = op.operand_types + op.result_types
    shapes = [type.shape if isinstance(type, ShapedType) else None for type in (source, result)]
    if shapes[0] != shapes[1]:
        raise op.bare_error("shapes do not match")
    if element_of(source) is not element_of(result):
        raise op.bare_error("element types do not match")


def _verify_op_attribute(op: Operation, key: str, value: Attribute) -> None:
    if key != "bufferization.manual_deallocation":
        raise op.bare_error(
            f"attribute '\"{key}\"' not supported as an op attribute by the bufferization dialect"
        )
    effects = op.effects()
    if effects == ANY_EFFECTS or not effects & (ALLOCATES | FREES):
        raise op.error(
            f"attribute '{key}' can be used only on ops that have an allocation and/or free side "
            "effect"
        )


def _verify_argument_attribute(function: Operation, key: str, value: Attribute) -> None:
    if key == "bufferization.writable":
        if not Boolean.accepts(value):
            raise function.bare_error(f"'{key}' is expected to be a boolean attribute")
        if not function.regions[0].blocks:
            raise function.bare_error(f"'{key}' is invalid on external functions")
    elif key == "bufferization.access":
        if not String.accepts(value):
            raise function.bare_error(f"'{key}' is expected to be a string attribute")
        if String.decode(value) not in ("none", "read", "write", "read-write"):
            raise function.bare_error(f"invalid value for '{key}'")
    elif key == "bufferization.buffer_layout":
        if not isinstance(value, AffineMap | StridedLayoutAttr):
            raise function.bare_error(f"'{key}' is expected to be a memref layout attribute")
    else:
        raise function.bare_error(
            f"attribute '\"{key}\"' not supported as a region arg attribute by the bufferization "
            "dialect"
        )


attribute_checks["bufferization"] = _verify_op_attribute
argument_attribute_checks["bufferization"] = _verify_argument_attribute
