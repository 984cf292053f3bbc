"""Operations.

Invariants: a value's uses are exactly the operand slots that hold it, so operands change only
through the methods here. Attached IR changes only through a rewriter, which calls them.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, Final, TypeVar, final

from mypy_extensions import mypyc_attr

from transformd.ir.core.attributes import Attribute
from transformd.ir.core.blocks import Block, Region
from transformd.ir.core.diagnostics import InvalidIR
from transformd.ir.core.location import UNKNOWN, Location
from transformd.ir.core.traits import (
    ANY_EFFECTS,
    NO_EFFECTS,
    ConstantLike,
    Effects,
    Pure,
    RecursiveEffects,
    Trait,
)
from transformd.ir.core.types import Type
from transformd.ir.core.value import Value

if TYPE_CHECKING:
    from transformd.ir.core.signature import Signature

OpT = TypeVar("OpT", bound="Operation")

_ORDER_GAP: Final = 1 << 40
_SHORT_LIST: Final = 16
"""Up to this length, compiled code searches a list faster than `index` is called."""
_NO_ATTRIBUTES: Final[dict[str, Attribute]] = {}


@mypyc_attr(allow_interpreted_subclasses=True)
class Operation:
    __slots__ = (
        "_attributes",
        "_order",
        "_shares_attributes",
        "block",
        "is_constant_like",
        "last_signature",
        "location",
        "next",
        "operands",
        "previous",
        "regions",
        "results",
        "successors",
        "used_results",
    )

    name: ClassVar[str]
    traits: ClassVar[frozenset[Trait]] = frozenset()
    own_effects: ClassVar[Effects] = ANY_EFFECTS

    def __init__(
        self,
        operands: Iterable[Value] = (),
        result_types: Iterable[Type] = (),
        attributes: dict[str, Attribute] | None = None,
        regions: Sequence[Region] = (),
        successors: Sequence[Block] = (),
        location: Location = UNKNOWN,
    ) -> None:
        self.operands: list[Value] = list(operands)
        for value in self.operands:
            value.add_uses(self, 1)
        self.used_results = 0
        # Rules ask this of every operand, and `traits` is looked up by name.
        self.is_constant_like = not self.operands and ConstantLike in self.traits
        types = tuple(result_types)
        self.results: list[Value]
        if len(types) == 1:  # nearly always, and a list that grew would take room for four
            self.results = [Value(types[0], self, 0)]
        else:
            self.results = [Value(type, self, index) for index, type in enumerate(types)]
        self._attributes = _NO_ATTRIBUTES if attributes is None else attributes
        self._shares_attributes = attributes is None
        self.last_signature: Signature | None = None
        self.regions: tuple[Region, ...] = tuple(regions)
        for region in self.regions:
            region.op = self
        self.successors: tuple[Block, ...] = tuple(successors)
        for block in self.successors:
            block.jumps[self] = block.jumps.get(self, 0) + 1
        self.location = location
        self.block: Block | None = None
        self.previous: Operation | None = None
        self.next: Operation | None = None
        self._order = 0

    def __repr__(self) -> str:
        return f"<{self.name} at {self.location.written_at}>"

    # Like ops share one dictionary of attributes, until one of them is asked for its own.

    @property
    def attributes(self) -> dict[str, Attribute]:
        """The op's own attributes and discardable ones alike."""
        if self._shares_attributes:
            self._attributes, self._shares_attributes = self._attributes.copy(), False
        return self._attributes

    @attributes.setter
    def attributes(self, attributes: dict[str, Attribute]) -> None:
        self._attributes, self._shares_attributes = attributes, False

    @final
    def get_attr(self, key: str) -> Attribute | None:
        """As `attributes.get`, which may make a copy."""
        return self._attributes.get(key)

    @final
    def peek_attributes(self) -> dict[str, Attribute]:
        """Only to be read: other ops may hold the same dictionary."""
        return self._attributes

    @final
    def frozen_attributes(self) -> dict[str, Attribute]:
        """A dictionary that will never change, for `share_attributes`."""
        return self._attributes if self._shares_attributes else self._attributes.copy()

    @final
    def share_attributes(self, frozen: dict[str, Attribute]) -> None:
        self._attributes, self._shares_attributes = frozen, True

    # What a kind of op may override.

    def verify(self) -> None:
        """Raises `self.error(...)` for what the declaration cannot say. Runs before the regions."""

    def verify_regions(self) -> None:
        """As `verify`, once everything inside this op is known to be valid."""

    def effects(self) -> Effects:
        if RecursiveEffects not in self.traits:
            return self.own_effects
        found = NO_EFFECTS
        for region in self.regions:
            for block in region.blocks:
                op = block.first
                while op is not None:
                    if own := op.effects():
                        found |= own
                        if found == ANY_EFFECTS:
                            return found
                    op = op.next
        return found

    def is_speculatable(self) -> bool:
        """Whether running this where it would not have run is harmless."""
        return Pure in self.traits

    def result_names(self) -> Sequence[str | None]:
        """Hints for the printer, such as `cst`. A result without one joins the group before it."""
        return ()

    def argument_names(self, region: Region) -> Sequence[str | None]:
        """Hints for the arguments of the region's entry block."""
        return ()

    def successor_operands(self) -> Sequence[range] | None:
        """For each successor, the positions of the operands that become its arguments, if known."""
        return None

    def drop_operands(self, positions: Collection[int]) -> None:
        """Removes some of `successor_operands`. An op that stores group sizes mends those too."""
        self.set_operands(value for at, value in enumerate(self.operands) if at not in positions)

    # Navigation. Compiled code calls a final method directly, and looks any other up by name.

    @property
    @final
    def dialect(self) -> str:
        return self.name.partition(".")[0]

    @property
    @final
    def operand_types(self) -> list[Type]:
        return [value.type for value in self.operands]

    @property
    @final
    def result_types(self) -> list[Type]:
        return [value.type for value in self.results]

    @property
    @final
    def is_used(self) -> bool:
        return self.used_results > 0

    @property
    @final
    def parent(self) -> Operation | None:
        block = self.block
        return block.region.op if block and block.region else None

    @final
    def ancestors(self) -> Iterator[Operation]:
        """The enclosing ops, innermost first."""
        op = self.parent
        while op:
            yield op
            op = op.parent

    @final
    def enclosing(self, kind: type[OpT]) -> OpT | None:
        return next((op for op in self.ancestors() if isinstance(op, kind)), None)

    @final
    def contains(self, other: Operation) -> bool:
        """Whether `other` is this op or lies inside it."""
        op: Operation | None = other
        while op is not None and op is not self:
            op = op.parent
        return op is self

    @final
    def defines_inside(self, value: Value) -> bool:
        """Whether `value` is defined in one of this op's regions."""
        holder = value.block.parent if value.block else None
        return holder is not None and self.contains(holder)

    @final
    def walk(self, *, expand: bool = False) -> list[Operation]:
        """A post-order snapshot, ending with this op. `expand` builds deferred regions too."""
        found: list[Operation] = []
        _collect(self, found, expand, parents_first=False)
        return found

    @final
    def walk_preorder(self, *, expand: bool = False) -> list[Operation]:
        found: list[Operation] = []
        _collect(self, found, expand, parents_first=True)
        return found

    @final
    def is_before(self, other: Operation) -> bool:
        """For two ops of one block."""
        if not self._order:
            self._number()
        if not other._order:
            other._number()
        return self._order < other._order

    @final
    def _number(self) -> None:
        """Spreads the new ops around this one over the gap that they lie in."""
        assert self.block
        first, run = self, []
        while first.previous and not first.previous._order:
            first = first.previous
        after: Operation | None = first
        while after and not after._order:
            run.append(after)
            after = after.next
        low = first.previous._order if first.previous else 0
        gap = (after._order - low) // (len(run) + 1) if after else _ORDER_GAP
        if not gap:
            run, low, gap = list(self.block), 0, _ORDER_GAP
        for number, op in enumerate(run, 1):
            op._order = low + number * gap

    @final
    def error(self, message: str, help: str | None = None) -> InvalidIR:
        return InvalidIR(f"'{self.name}' op {message}", self.location, help)

    @final
    def bare_error(self, message: str, help: str | None = None) -> InvalidIR:
        """For the messages that mlir-opt gives without the op's name."""
        return InvalidIR(message, self.location, help)

    # Mutation.

    @final
    def set_operand(self, index: int, value: Value) -> None:
        self.operands[index].drop_use(self)
        self.operands[index] = value
        value.add_uses(self, 1)

    @final
    def replace_operand(self, old: Value, new: Value) -> None:
        """Puts `new` in every slot that holds `old`."""
        count, operands, at = old.drop_user(self), self.operands, 0
        assert count
        for _ in range(count):
            if len(operands) > _SHORT_LIST:
                at = operands.index(old, at)
            while operands[at] is not old:
                at += 1
            operands[at] = new
            at += 1
        new.add_uses(self, count)

    @final
    def set_operands(self, values: Iterable[Value]) -> None:
        operands = list(values)
        for value in self.operands:
            value.drop_user(self)
        self.operands = operands
        for value in operands:
            value.add_uses(self, 1)

    @final
    def drop_references(self) -> None:
        """Ends its uses of values and of blocks."""
        for value in self.operands:
            value.drop_user(self)
        self.operands = []
        for block in self.successors:
            block.jumps.pop(self, None)

    @final
    def detach(self) -> None:
        block, previous, following = self.block, self.previous, self.next
        if block is None:
            return
        if previous is not None:
            previous.next = following
        else:
            block.first = following
        if following is not None:
            following.previous = previous
        else:
            block.last = previous
        self.block = self.previous = self.next = None

    @final
    def erase(self) -> None:
        """Detaches this op, and drops the uses that it and the ops inside it hold."""
        for op in self.walk():
            op.drop_references()
        self.detach()


class UnknownOp(Operation):
    """An op of a dialect that is not built. Nothing is assumed about it."""

    __slots__ = ("name", "properties")

    name: str  # type: ignore[misc]
    properties: Attribute | None

    @staticmethod
    def named(name: str, operands: Iterable[Value], result_types: Iterable[Type]) -> UnknownOp:
        op = UnknownOp(operands, result_types)
        op.name, op.properties = name, None
        return op


def _collect(op: Operation, found: list[Operation], expand: bool, parents_first: bool) -> None:
    if parents_first:
        found.append(op)
    for region in op.regions:
        if expand:
            region.expand()
        for block in region.blocks:
            inner = block.first
            while inner is not None:
                if inner.regions:
                    _collect(inner, found, expand, parents_first)
                else:
                    found.append(inner)
                inner = inner.next
    if not parents_first:
        found.append(op)
