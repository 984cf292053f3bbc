"""The one way to change attached IR, so that listeners hear of every change."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from transformd.ir.core import Attribute, Block, Location, Operation, Region, Type, Value
from transformd.ir.define import Op
from transformd.ir.rewrite.builder import Builder, DeclaredT, Point


class Rewriter(Builder):
    def modified(self, op: Operation) -> None:
        """Tells the listeners of a change made directly, for which there is no method here."""
        self.changes += 1
        for listener in self.listeners:
            listener.modified(op)

    def set_operand(self, op: Operation, index: int, value: Value) -> None:
        op.set_operand(index, value)
        self.modified(op)

    def set_operands(self, op: Operation, values: Iterable[Value]) -> None:
        op.set_operands(values)
        self.modified(op)

    def set_attribute(self, op: Operation, key: str, value: Attribute | None) -> None:
        """None removes it."""
        if value is None:
            op.attributes.pop(key, None)
        else:
            op.attributes[key] = value
        self.modified(op)

    def set_type(self, value: Value, type: Type) -> None:
        value.type = type
        owner = value.op or (value.block.parent if value.block else None)
        if owner:
            self.modified(owner)

    def update(self, op: Op, **fields: Any) -> None:
        """Changes operand and attribute fields in place, each given as `Op.build` takes it."""
        schema = op.schema
        stale = [field.key for field in schema.attributes if field.name in fields]
        stale += [field.static for field in schema.mixed if field.name in fields]
        kept = {key: value for key, value in op.attributes.items() if key not in stale}
        operands = {field.name: getattr(op, field.name) for field in schema.operands}
        results = {
            field.name: types if field.arity == "many" else next(iter(types), None)
            for field in schema.results
            for types in [[value.type for value in schema.items(field)(op)]]
        }
        model = op.build(op.location, kept, **operands | results | fields)
        op.attributes = model.attributes
        self.set_operands(op, model.operands)
        model.erase()

    def replace_uses(
        self, old: Value, new: Value, where: Callable[[Operation], bool] | None = None
    ) -> None:
        if old is new:
            return
        for user in old.users:
            if where is None or where(user):
                user.replace_operand(old, new)
                self.modified(user)

    def replace(self, op: Operation, values: Sequence[Value]) -> None:
        """Gives each result's uses to its value, and erases `op`."""
        self.supersede(op, values)
        self.erase(op)

    def supersede(self, op: Operation, values: Sequence[Value]) -> None:
        """As `replace`, for a caller that erases `op` later."""
        replacements = list(values)
        for listener in self.listeners:
            listener.replacing(op, replacements)
        assert len(replacements) == len(op.results)
        for old in op.results:
            self.replace_uses(old, replacements[old.index])

    def replace_with(self, op: Operation, op_kind: type[DeclaredT], **fields: Any) -> DeclaredT:
        """Replaces `op` by a new op at the insertion point."""
        new = self.create(op_kind, **fields)
        self.replace(op, new.results)
        return new

    def erase(self, op: Operation) -> None:
        if op.regions:
            for region in reversed(op.regions):
                for block in reversed(region.blocks):
                    while block.last is not None:
                        self.erase(block.last)
        for listener in self.listeners:
            listener.erasing(op)
        self._step_aside(op)
        op.drop_references()
        op.detach()
        self.budget.live_ops -= 1
        self.changes += 1

    def erase_block(self, block: Block) -> None:
        while block.last:
            self.erase(block.last)
        if region := block.region:
            region.blocks.remove(block)
            block.region = None
            self._modified_inside(region)

    def move(self, op: Operation, point: Point) -> None:
        if point.following is not op:
            self._step_aside(op)
            op.detach()
            point.block.insert(op, point.following)
            self.changes += 1
            for listener in self.listeners:
                listener.inserted(op)

    def inline_block(self, block: Block, point: Point, arguments: Sequence[Value] = ()) -> None:
        """Moves every op of `block`, its terminator too, to `point`, and erases the block."""
        for old, new in zip(block.arguments, arguments, strict=True):
            self.replace_uses(old, new)
        while block.first is not None:
            self.move(block.first, point)
        self.erase_block(block)

    # Blocks and regions. Listeners hear `restructured`, of the op that holds them.

    def add_argument(self, block: Block, type: Type, location: Location | None = None) -> Value:
        argument = block.add_argument(type, location or self.location)
        self._modified_inside(block.region)
        return argument

    def set_arguments(self, block: Block, arguments: Iterable[Value]) -> None:
        """Reorders the block's own arguments, and drops those that are left out."""
        block.set_arguments(arguments)
        self._modified_inside(block.region)

    def set_successor(self, op: Operation, index: int, block: Block) -> None:
        for old in op.successors:
            old.jumps.pop(op, None)
        op.successors = (*op.successors[:index], block, *op.successors[index + 1 :])
        for new in op.successors:
            new.jumps[op] = new.jumps.get(op, 0) + 1
        self.modified(op)

    def add_block(self, region: Region, block: Block, index: int | None = None) -> Block:
        """Gives `region` a block that has none; at the end by default."""
        region.add(block, index)
        self._modified_inside(region)
        return block

    def take_region(self, region: Region) -> Region:
        """Empties `region` into a new one, for a new op to hold. Its ops stay the same ops."""
        taken = Region(region.take_blocks())
        self._modified_inside(region)
        return taken

    def inline_region(self, source: Region, target: Region, index: int | None = None) -> None:
        """Moves every block of `source` into `target`; to the end by default."""
        at = len(target.blocks) if index is None else index
        for offset, block in enumerate(source.take_blocks()):
            target.add(block, at + offset)
        self._modified_inside(source)
        self._modified_inside(target)

    def _modified_inside(self, region: Region | None) -> None:
        self.changes += 1
        if region and region.op:
            for listener in self.listeners:
                listener.restructured(region.op)

    def _step_aside(self, op: Operation) -> None:
        if self.point.following is op:
            self.point = Point.after(op)
