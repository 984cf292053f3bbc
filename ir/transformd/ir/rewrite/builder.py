"""Creates ops at an insertion point."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from transformd.ir.core import UNKNOWN, Block, Budget, Cloner, Location, Operation, Value
from transformd.ir.core.operation import OpT
from transformd.ir.define import Op

DeclaredT = TypeVar("DeclaredT", bound=Op)


class Point(NamedTuple):
    """A place in a block: in front of `following`, or at the end."""

    block: Block
    following: Operation | None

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


class Listener:
    """Hears of each change that a builder or rewriter makes."""

    def inserted(self, op: Operation) -> None:
        """After `op` was created or moved."""

    def modified(self, op: Operation) -> None:
        """After its operands, attributes or types changed."""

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

    def set_before(self, op: Operation) -> None:
        """Builds in front of `op`, with its location."""
        self.point, self.location = Point.before(op), op.location

    @contextmanager
    def at(self, point: Point, location: Location | None = None) -> Iterator[None]:
        saved = self.point, self.location
        self.point, self.location = point, location or self.location
        try:
            yield
        finally:
            self.point, self.location = saved

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        self.listeners.append(listener)
        try:
            yield
        finally:
            self.listeners.remove(listener)

    def create(self, kind: type[DeclaredT], /, **fields: Any) -> DeclaredT:
        """Builds and inserts an op; see `Op.build`."""
        return self.insert(kind.build(self.location, **fields))

    def clone(self, op: OpT, cloner: Cloner | None = None) -> OpT:
        return self.insert((cloner or Cloner()).clone(op))

    def insert(self, op: OpT) -> OpT:
        """Inserts a new op, with whatever is inside it."""
        self.point.block.insert(op, self.point.following)
        for each in op.walk_preorder() if op.regions else (op,):
            self.budget.charge_op(self.location)
            if each.location is UNKNOWN:
                each.location = self.location
            for listener in self.listeners:
                listener.inserted(each)
        return op
