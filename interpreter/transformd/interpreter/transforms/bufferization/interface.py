"""How an op takes part in bufferization: MLIR's BufferizableOpInterface."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar, Final, Literal, NamedTuple

from transformd.interpreter.transforms.bufferization.options import Options
from transformd.ir.core import (
    MemRefType,
    Operation,
    RankedTensorType,
    Region,
    UnrankedMemRefType,
    UnrankedTensorType,
    Value,
)
from transformd.ir.define.interface import Interface
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.interfaces.loop_like import LoopLike

if TYPE_CHECKING:
    from transformd.interpreter.transforms.bufferization.analysis import Analysis
    from transformd.interpreter.transforms.bufferization.buffer_types import BufferTypes
    from transformd.interpreter.transforms.bufferization.copies import Copier
    from transformd.interpreter.transforms.bufferization.dataflow import Dataflow
    from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
    from transformd.ir.rewrite import Rewriter

BufferType = MemRefType | UnrankedMemRefType
TENSORS: Final = (RankedTensorType, UnrankedTensorType)

Relation = Literal["same", "choice", "carried", "overlap"]
"""What a value's buffer is to an operand's, if the operand is used in place.

- same: the very buffer.
- choice: the very buffer, or that of another operand, as for `arith.select`.
- carried: the very buffer if the model's `keeps_buffer` says so, as for a loop.
- overlap: a part of it, or nothing is known.
"""


class Alias(NamedTuple):
    value: Value
    relation: Relation = "same"


class Access(NamedTuple):
    """What an op does to the buffer of one tensor operand, if it gets that very buffer."""

    reads: bool = False
    """Whether the old elements matter. They do if only some are overwritten."""
    writes: bool = False
    aliases: tuple[Alias, ...] = ()
    """The results and block arguments that then live in it."""
    must_be_in_place: bool = False
    """If that leads to a conflict, bufferization fails."""
    goes_first: bool = False
    """It is used in place before any other operand is decided, so those get the copies."""
    lends: bool = False
    """Whether the op's regions work in it under another name, as a loop does in its init."""


IGNORES: Final = Access()
READS: Final = Access(reads=True)


def is_tensor(value: Value) -> bool:
    return isinstance(value.type, TENSORS)


def any_tensor(values: Sequence[Value]) -> bool:
    for value in values:  # noqa: SIM110 (a generator costs more than the check)
        if isinstance(value.type, TENSORS):
            return True
    return False


def owner_of(value: Value) -> Operation:
    """The op that has it as a result, or as an argument of one of its blocks."""
    op = value.op or (value.block.parent if value.block else None)
    assert op
    return op


def touches_tensors(op: Operation) -> bool:
    if any_tensor(op.operands) or any_tensor(op.results):
        return True
    return bool(op.regions) and any(
        any_tensor(block.arguments) for region in op.regions for block in region.blocks
    )


class Insertion:
    """Writes one tensor over a part of another: MLIR's SubsetInsertionOpInterface.

    By default the part is the whole.
    """

    def __init__(self, op: Operation, source: int = 0, dest: int = 1) -> None:
        self.op = op
        self.source = source
        self.dest = dest

    def is_part(self, value: Value, are_same: Callable[[Value, Value], bool]) -> bool:
        """Whether `value` is what the overwritten part holds beforehand."""
        return are_same(value, self.op.operands[self.dest])

    def needs(self) -> list[Value]:
        """The values that say which part it is."""
        return [self.op.operands[self.dest]]

    def extract_part(self, rewriter: Rewriter) -> Value | None:
        """The part as a tensor, built from `needs`. None if there can be none."""
        return self.op.operands[self.dest]


class Bufferizable(Interface):
    """An op with no model is taken to read, write and return each of its tensors."""

    home = "transformd.interpreter.models.bufferization.{dialect}"

    allows_branches: ClassVar[bool] = False
    """Whether its regions may have several blocks."""

    # What the analysis asks.

    def access(self, position: int, flow: Dataflow) -> Access:
        """For a tensor operand. `flow` already knows of the ops inside this one."""
        return READS

    def is_writable(self, value: Value, flow: Dataflow) -> bool:
        """Whether the buffer of a result or block argument may be overwritten."""
        return value.op is not None

    def is_initialized(self, result: Value) -> bool:
        """False if the result's elements are unspecified."""
        return True

    def shared_results(self, flow: Dataflow) -> Sequence[tuple[Value, Value]]:
        """Pairs of results that may share a buffer, whatever becomes of the operands."""
        return ()

    def is_elementwise(self, read: int, write: int) -> bool:
        """Whether it reads each element of one operand before it writes that of the other."""
        return False

    def later_readers(self) -> Sequence[tuple[Operation, int]]:
        """The operands through which other ops reach its tensor's buffer, as a memref."""
        return ()

    def insertion(self) -> Insertion | None:
        return None

    def repeats(self, region: Region) -> bool:
        """Whether one run of the op may run the region more than once."""
        return LoopLike.of(self.op) is not None

    def keeps_buffer(self, result: Value, analysis: Analysis) -> bool:
        """For a `carried` result: whether it ends in the buffer that it began in."""
        return False

    def verify_analysis(self, analysis: Analysis) -> None:
        """Raises an error if the decisions leave the op with no way to be bufferized."""

    # What the rewriting asks.

    def add_copies(self, copier: Copier) -> None:
        """Makes the decisions true, while the IR is still on tensors."""
        copier.copy_operands(self.op)

    def has_tensors(self) -> bool:
        return touches_tensors(self.op)

    def type_sources(self, value: Value) -> Sequence[Value]:
        """The values whose buffer types decide that of a result or block argument."""
        return ()

    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        """`sources` are the types of `type_sources`, less those that still depend on this one."""
        return sources[0] if sources else types.of_unknown(value)

    def bufferize(self, b: Bufferizer) -> None:
        """Rewrites the op, at an insertion point in front of it. Its regions have been done."""
        raise NotImplementedError


class WritesInits(Bufferizable):
    """For an op that updates each of its inits, and reads its other operands."""

    op: DestinationStyle

    def reads(self, position: int) -> bool:
        return True

    def access(self, position: int, flow: Dataflow) -> Access:
        inits = self.op.init_positions()
        if position not in inits:
            return READS if self.reads(position) else IGNORES
        result = self.op.results[inits.index(position)]
        return Access(self.reads(position), True, (Alias(result),))

    def type_sources(self, value: Value) -> Sequence[Value]:
        return [self.op.inits[value.index]] if value.op else ()


def model_of(op: Operation, options: Options) -> Bufferizable | None:
    """None also for an op that the options leave out."""
    model = Bufferizable.of(op)
    return model if model and options.allows(op) else None
