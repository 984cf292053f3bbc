"""What every op with indexing maps shares, and the two ops that belong in their bodies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from transformd.ir.core import (
    UNKNOWN,
    AffineMap,
    Attribute,
    Block,
    Location,
    MemRefType,
    Operation,
    RankedTensorType,
    Type,
    UnrankedMemRefType,
    UnrankedTensorType,
    Value,
)
from transformd.ir.core.traits import (
    READS,
    WRITES,
    Effects,
    Pure,
    ReadsParent,
    RecursiveEffects,
    Terminator,
)
from transformd.ir.define import (
    Op,
    attribute,
    by_signature,
    operands_of,
    region,
    result_of,
    results_of,
)
from transformd.ir.define import constraints as c
from transformd.ir.define.kinds import Int64
from transformd.ir.define.verifier import attribute_checks
from transformd.ir.dialects.linalg.loop_bounds import (
    indexing_fault,
    loop_ranges,
    loop_sources,
    scalar_of,
)
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.text import Draft, Parser, Printer

PARALLEL, REDUCTION = "parallel", "reduction"
MEMOIZED_MAPS = "linalg.memoized_indexing_maps"

TENSORS = (RankedTensorType, UnrankedTensorType)
BUFFERS = (MemRefType, UnrankedMemRefType)


class Structured(DestinationStyle, traits=(RecursiveEffects,)):
    """A loop nest around a scalar body. The operands are the inputs, then the inits."""

    result_tensors = results_of(c.RankedTensor)
    body = region("at most one")

    @classmethod
    def build(
        cls, location: Location = UNKNOWN, extra: dict[str, Attribute] | None = None, **given: Any
    ) -> Self:
        """The result types follow from the inits, unless they are given."""
        if "result_tensors" not in given:
            inits = given["outputs"] if "outputs" in given else [given["init"]]
            given["result_tensors"] = tensor_types([init.type for init in inits])
        return super().build(location, extra, **given)

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        """From the loops to the indices of each operand."""
        raise NotImplementedError

    @property
    def iterators(self) -> tuple[str, ...]:
        """`PARALLEL` or `REDUCTION`, for each loop."""
        raise NotImplementedError

    @property
    def num_inputs(self) -> int:
        return len(self.operands) - 1

    def init_positions(self) -> Sequence[int]:
        return range(self.num_inputs, len(self.operands))

    @property
    def inputs(self) -> list[Value]:
        return self.operands[: self.num_inputs]

    @property
    def inits(self) -> list[Value]:
        return self.operands[self.num_inputs :]

    @property
    def payload(self) -> Block:
        """The body, with an argument for each operand. Asking builds it, if it is deferred."""
        return self.regions[0].entry

    @property
    def loop_sources(self) -> tuple[tuple[int, int], ...]:
        """For each loop, the operand number and axis that give its extent."""
        return loop_sources(self.maps) or ()

    @property
    def static_loop_ranges(self) -> tuple[int, ...]:
        return loop_ranges(self.maps, self.operands)

    @property
    def has_tensor_semantics(self) -> bool:
        return self._has_operand(TENSORS) and not self._has_operand(BUFFERS)

    @property
    def has_buffer_semantics(self) -> bool:
        return self._has_operand(BUFFERS) and not self._has_operand(TENSORS)

    @property
    def has_index_semantics(self) -> bool:
        """Whether the body asks which iteration it is in."""
        return any(isinstance(op, Index) for op in self.payload)

    def payload_uses(self, number: int) -> bool:
        """Whether the body reads the elements of an operand."""
        return bool(self.payload.arguments[number].uses)

    def _has_operand(self, kinds: tuple[type[Type], ...]) -> bool:
        for value in self.operands:  # noqa: SIM110 (a generator costs more than the check)
            if isinstance(value.type, kinds):
                return True
        return False

    @property
    def discardable(self) -> dict[str, Attribute]:
        return {key: value for key, value in super().discardable.items() if key != MEMOIZED_MAPS}

    def effects(self) -> Effects:
        inside = super().effects()
        return inside if self.results or not self._has_operand(BUFFERS) else inside | READS | WRITES

    def is_speculatable(self) -> bool:
        return self.has_tensor_semantics and all(op.is_speculatable() for op in self.payload)

    @by_signature
    def verify_regions(self) -> None:
        for block in self.regions[0].blocks:
            if not isinstance(block.last, Yield):
                found = block.terminator.name
                raise self.error(f"expects regions to end with 'linalg.yield', found '{found}'")
        verify_destinations(self)
        if self._has_operand(TENSORS) == self._has_operand(BUFFERS) and self.operands:
            raise self.error("expected to have pure tensor or buffer semantics")
        types = tuple(self.operand_types)
        if fault := indexing_fault(self.maps, len(self.iterators), types):
            raise self.error(fault)
        if self.regions[0].deferred:
            return
        if not self.regions[0].blocks:
            raise self.error("expects to have 1 region with 1 block")
        arguments = self.payload.arguments
        if len(arguments) != len(types):
            raise self.error(
                "expected as many non-induction variable region arguments as the number of "
                "input/output operands"
            )
        for argument, type in zip(arguments, types, strict=True):
            if argument.type is not scalar_of(type):
                raise self.error(
                    f"expected type of bb argument #{argument.index} ('{argument.type}') to match "
                    f"element or self type of the corresponding operand ('{scalar_of(type)}')"
                )


class Segmented(Structured):
    """Has any number of inputs and of outputs."""

    inputs = operands_of(c.AnyType)
    outputs = operands_of(c.Container)

    @property
    def num_inputs(self) -> int:
        sizes: Any = self.get_attr("operandSegmentSizes")
        return sizes.values[0]  # type: ignore[no-any-return]


class Yield(Op, name="linalg.yield", traits=(Pure, Terminator)):
    """Gives the new element of each init."""

    values = operands_of(c.AnyType)

    @classmethod
    @by_signature
    def parse(cls, p: Parser, draft: Draft) -> None:
        draft.operands["values"] = uses = p.uses()
        draft.attributes |= p.optional_dictionary()
        if uses:
            p.expect(":")
            draft.types["values"] = p.types()

    @by_signature
    def print(self, p: Printer) -> str:
        if not self.operands:
            return p.attributes(self)
        return f" {p.values(self.operands)}{p.attributes(self)} : {p.types_of(self.operands)}"

    def verify(self) -> None:
        parent = self.parent
        if not isinstance(parent, Structured):
            raise self.error("expected parent op with LinalgOp interface")
        inits = parent.inits
        if len(self.operands) != len(inits):
            raise self.error(
                f"expected number of yield values ({len(self.operands)}) to match the number of "
                f"inits / outs operands of the enclosing LinalgOp ({len(inits)})"
            )
        for number, value in enumerate(self.operands):
            if value.type is not (wanted := scalar_of(inits[number].type)):
                raise self.error(yield_mismatch(number + 1, value.type, wanted))


class Index(Op, name="linalg.index", traits=(Pure, ReadsParent)):
    """Gives the current iteration of one loop of the enclosing op."""

    dim = attribute(
        Int64.where("64-bit signless integer attribute whose minimum value is 0", lambda n: n >= 0)
    )
    result = result_of(c.Index)
    syntax = "dim attributes ':' type(result)"

    def verify(self) -> None:
        parent = self.parent
        if not isinstance(parent, Structured):
            raise self.error("expected parent op with LinalgOp interface")
        if self.dim >= len(parent.iterators):
            raise self.error(
                f"expected dim ({self.dim}) to be lower than the number of loops "
                f"({len(parent.iterators)}) of the enclosing LinalgOp"
            )


def _verify_attribute(op: Operation, key: str, value: Attribute) -> None:
    if key != MEMOIZED_MAPS:
        raise op.bare_error(f"attribute '\"{key}\"' not supported by the linalg dialect")


attribute_checks["linalg"] = _verify_attribute


def yield_mismatch(number: int, found: Type, wanted: Type) -> str:
    return (
        f"type of yield operand {number} ('{found}') doesn't match the element type of the "
        f"enclosing linalg.generic op ('{wanted}')"
    )


def tensor_types(types: Sequence[Type]) -> list[Type]:
    return [type for type in types if isinstance(type, RankedTensorType)]


def verify_destinations(op: DestinationStyle) -> None:
    """Each tensor init has a result of its type."""
    tensors = []
    for position in op.init_positions():
        type = op.operands[position].type
        if isinstance(type, TENSORS):
            tensors.append((position, type))
        elif not isinstance(type, BUFFERS):
            raise op.error(f"expected that operand #{position} is a tensor or a memref")
    if len(tensors) != len(op.results):
        raise op.error(
            f"expected the number of tensor results ({len(op.results)}) to be equal to the "
            f"number of output tensors ({len(tensors)})"
        )
    for (position, type), result in zip(tensors, op.results, strict=True):
        if type is not result.type:
            raise op.error(
                f"expected type of operand #{position} ('{type}') to match type of "
                f"corresponding result ('{result.type}')"
            )
