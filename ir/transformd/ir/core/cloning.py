"""Deep copies of IR."""

from __future__ import annotations

from collections.abc import Iterable

from transformd.ir.core.blocks import Block, Region
from transformd.ir.core.operation import Operation, OpT, UnknownOp
from transformd.ir.core.types import Type
from transformd.ir.core.value import Value


class IRMapping:
    """Records what became of each value, block and op. Seed `values` to substitute operands."""

    def __init__(self, values: Iterable[tuple[Value, Value]] = ()) -> None:
        self.values: dict[Value, Value] = dict(values)
        self.blocks: dict[Block, Block] = {}
        self.ops: dict[Operation, Operation] = {}

    def __getitem__(self, value: Value) -> Value:
        return self.values.get(value, value)

    def clone(
        self,
        op: OpT,
        operands: Iterable[Value] | None = None,
        result_types: Iterable[Type] | None = None,
    ) -> OpT:
        """A detached copy, with other operands or result types where they are given."""
        values = self.values
        copy = type(op)(
            [values.get(value, value) for value in op.operands] if operands is None else operands,
            op.result_types if result_types is None else result_types,
            None,
            [self.clone_region(region) for region in op.regions] if op.regions else (),
            [self.blocks.get(block, block) for block in op.successors] if op.successors else (),
            op.location,
        )
        copy.share_attributes(op.frozen_attributes())
        copy.last_signature = op.last_signature
        if isinstance(op, UnknownOp) and isinstance(copy, UnknownOp):
            copy.name, copy.properties = op.name, op.properties
        self.ops[op] = copy
        for old, new in zip(op.results, copy.results, strict=False):
            values[old] = new
        return copy

    def clone_region(self, region: Region) -> Region:
        copy = Region(deferred=region.deferred)
        copy.is_implied = region.is_implied
        if not region.blocks:
            return copy
        for block in region.blocks:
            self.blocks[block] = new = copy.add(Block())
            for argument in block.arguments:
                self.values[argument] = new.add_argument(argument.type, argument.location)
        ops = [op for block in region.blocks for op in block]
        use_counts = [[value.num_users for value in op.results] for op in ops]
        for block, new in zip(region.blocks, copy.blocks, strict=True):
            for op in block:
                new.insert(self.clone(op))
        for op, counts in zip(ops, use_counts, strict=True):
            for value, count in zip(op.results, counts, strict=True):
                # A copy made before its operand was, as in a graph region, uses the original.
                if value.num_users > count:
                    for user in list(value.uses)[count:]:
                        user.replace_operand(value, self.values[value])
        return copy


def clone(op: OpT) -> OpT:
    return IRMapping().clone(op)
