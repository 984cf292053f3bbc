"""Creates ops at an insertion point."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final, TypeVar

from mypy_extensions import mypyc_attr

from transformd.ir.core import UNKNOWN, Block, Budget, IRMapping, Location, Operation, Value
from transformd.ir.core.operation import OpT
from transformd.ir.define import Op

DeclaredT = TypeVar("DeclaredT", bound=Op)


class Point:
    """A place in a block: in front of `following`, or at the end."""

    __slots__ = ("block", "following")

    def __init__(self, block: Block, following: Operation | None) -> None:
        self.block: Final = block
        self.following: Final = following

    @staticmethod
    def before(op: Operation) -> Point:
        assert op.block
        return Point(op.block, op)

    @staticmethod
    def after(op: Operation) -> Point:
        assert op.block
        return Point(op.block, op.next)

    @staticmethod
    def start(block: Block) -> Point:
        return Point(block, block.first)

    @staticmethod
    def end(block: Block) -> Point:
        return Point(block, None)

    @staticmethod
    def after_value(value: Value) -> Point:
        assert value.block
        return Point.after(value.op) if value.op else Point.start(value.block)


@mypyc_attr(allow_interpreted_subclasses=True)
class Listener:
    """Hears of each change that a builder or rewriter makes."""

    def inserted(self, op: Operation) -> None:
        """After `op` was created or moved."""

    def modified(self, op: Operation) -> None:
        """After its operands, attributes or types changed."""

    def restructured(self, op: Operation) -> None:
        """After its regions gained or lost blocks, or their blocks arguments."""

    def replacing(self, op: Operation, values: list[Value]) -> None:
        """Before the uses of its results go over to `values`."""

    def erasing(self, op: Operation) -> None:
        """Before it is erased; the ops inside it come first."""


class Builder:
    """New ops go to `point`, and take `location` if they have none of their own."""

    def __init__(self, budget: Budget | None = None) -> None:
        self.budget = budget or Budget()
        self.listeners: list[Listener] = []
        self.point = Point.end(Block())
        self.location = UNKNOWN
        self.judge: Any = None
        """Takes the conditions that rewrites state. It belongs to the layer above."""
        self.changes = 0
        """Grows with each change, so that what was found of unchanged IR can be kept."""

    def set_before(self, op: Operation) -> None:
        """Builds in front of `op`, with its location."""
        assert op.block is not None
        self.point, self.location = Point(op.block, op), op.location

    def at(self, point: Point, location: Location | None = None) -> InsertionGuard:
        """For a `with` block that builds elsewhere."""
        return InsertionGuard(self, point, location or self.location)

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        self.listeners.append(listener)
        try:
            yield
        finally:
            self.listeners.remove(listener)

    def create(self, op_kind: type[DeclaredT], **fields: Any) -> DeclaredT:
        """Builds and inserts an op; see `Op.build`."""
        return self.insert(op_kind.build(self.location, **fields))

    def clone(self, op: OpT, mapping: IRMapping | None = None) -> OpT:
        return self.insert((mapping or IRMapping()).clone(op))

    def insert(self, op: OpT) -> OpT:
        """Inserts a new op, with whatever is inside it."""
        self.point.block.insert(op, self.point.following)
        if op.regions:
            if not op.regions[0].is_implied:
                self.budget.check_nesting(_depth(op), self.location)
            for each in op.walk_preorder():
                self._announce(each)
        else:
            self._announce(op)
        return op

    def _announce(self, op: Operation) -> None:
        self.budget.charge_op(self.location)
        self.changes += 1
        if op.location is UNKNOWN:
            op.location = self.location
        for listener in self.listeners:
            listener.inserted(op)


def _depth(op: Operation) -> int:
    depth, outer = 0, op.parent
    while outer is not None:
        depth, outer = depth + 1, outer.parent
    return depth


class InsertionGuard:
    """A class, since `contextmanager` costs more than building an op does."""

    def __init__(self, builder: Builder, point: Point, location: Location) -> None:
        self._builder = builder
        self._point = point
        self._location = location

    def __enter__(self) -> None:
        self._swap()

    def __exit__(self, *_: object) -> None:
        self._swap()

    def _swap(self) -> None:
        builder = self._builder
        builder.point, self._point = self._point, builder.point
        builder.location, self._location = self._location, builder.location
