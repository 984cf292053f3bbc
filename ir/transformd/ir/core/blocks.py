"""Blocks and regions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from transformd.ir.core.location import UNKNOWN, Location
from transformd.ir.core.types import Type
from transformd.ir.core.value import BlockArgument, Value

if TYPE_CHECKING:
    from transformd.ir.core.operation import Operation, OpT


class Block:
    """`jumps` counts the edges that each op has to this block."""

    __slots__ = ("arguments", "first", "jumps", "last", "region")

    def __init__(self, argument_types: Iterable[Type] = (), location: Location = UNKNOWN) -> None:
        self.arguments: list[Value] = []
        self.jumps: dict[Operation, int] = {}
        self.first: Operation | None = None
        self.last: Operation | None = None
        self.region: Region | None = None
        for type in argument_types:
            self.add_argument(type, location)

    def __iter__(self) -> Iterator[Operation]:
        """The op just yielded may be erased or moved."""
        op = self.first
        while op:
            following = op.next
            yield op
            op = following

    @property
    def parent(self) -> Operation | None:
        return self.region.op if self.region else None

    @property
    def terminator(self) -> Operation:
        assert self.last
        return self.last

    @property
    def successors(self) -> Sequence[Block]:
        return self.last.successors if self.last else ()

    @property
    def argument_types(self) -> list[Type]:
        return [value.type for value in self.arguments]

    def without_terminator(self) -> list[Operation]:
        return list(self)[:-1]

    def ancestor_of(self, op: Operation) -> Operation | None:
        """The op of this block that is `op` or holds it."""
        found: Operation | None = op
        while found and found.block is not self:
            found = found.parent
        return found

    def add_argument(self, type: Type, location: Location = UNKNOWN) -> Value:
        argument = BlockArgument(type, self, len(self.arguments), location)
        self.arguments.append(argument)
        return argument

    def set_arguments(self, arguments: Iterable[Value]) -> None:
        """Reorders or drops this block's own arguments."""
        self.arguments = list(arguments)
        for index, argument in enumerate(self.arguments):
            argument.index = index

    def insert(self, op: OpT, before: Operation | None = None) -> OpT:
        """Links in a detached op; at the end by default."""
        previous = self.last if before is None else before.previous
        op.block, op.previous, op.next, op._order = self, previous, before, 0
        if previous is not None:
            previous.next = op
        else:
            self.first = op
        if before is not None:
            before.previous = op
        else:
            self.last = op
        return op


class Region:
    """A region that follows from its op, as a named linalg op's does, may be `deferred`.

    It then has no blocks, and walks pass it by, until `entry` or `expand` builds it.
    """

    __slots__ = ("blocks", "deferred", "is_implied", "op")

    def __init__(
        self, blocks: Iterable[Block] = (), deferred: Callable[[Operation], Block] | None = None
    ) -> None:
        self.blocks: list[Block] = []
        self.op: Operation | None = None
        self.deferred = deferred
        self.is_implied = deferred is not None
        for block in blocks:
            self.add(block)

    @property
    def entry(self) -> Block:
        if self.deferred:
            self.expand()
        return self.blocks[0]

    def expand(self) -> None:
        if self.deferred and self.op:
            self.add(self.deferred(self.op))
            self.deferred = None

    def add(self, block: Block, index: int | None = None) -> Block:
        block.region = self
        if index is None:
            self.blocks.append(block)
        else:
            self.blocks.insert(index, block)
        return block

    def take_blocks(self) -> list[Block]:
        """Empties this region, for `Region(old.take_blocks())`."""
        self.expand()
        blocks, self.blocks = self.blocks, []
        return blocks

    def predecessors(self) -> dict[Block, list[Block]]:
        """For each block, the source of each edge into it, in block order."""
        found: dict[Block, list[Block]] = {block: [] for block in self.blocks}
        for block in self.blocks:
            for successor in block.successors:
                found[successor].append(block)
        return found
