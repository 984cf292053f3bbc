"""Numbers ops and computations so that equal ones, in any payload, get equal numbers.

Names, locations and the places where scalar constants are defined play no part.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from transformd.ir.core import Attribute, Block, Operation, RankedTensorType, Region, Value
from transformd.ir.core.elements import DenseResourceAttr
from transformd.ir.core.traits import ConstantLike
from transformd.ir.define import Op
from transformd.ir.dialects.linalg.formulas import NoBodyError, Recipe
from transformd.ir.dialects.linalg.named import Implied


class Fingerprint(NamedTuple):
    number: int
    inputs: list[Value]
    """What the op takes from outside itself, apart from scalar and vector constants."""


def is_literal(op: Operation | None) -> bool:
    """Whether it is a constant that counts as a part of each op that uses it."""
    if op is None or ConstantLike not in op.traits:
        return False
    return not isinstance(op.results[0].type, RankedTensorType)


def _content(attribute: Attribute) -> Hashable:
    if isinstance(attribute, DenseResourceAttr):
        return attribute.type, attribute.resource.data or attribute.resource.name
    return attribute


def head_of(op: Operation) -> Hashable:
    """All but its operands and regions. An op is the same whether or not it states what follows."""
    stated = op.attributes
    if op.regions and isinstance(op, Op):
        stated = op.derived_attributes() | stated
    attributes = frozenset([(name, _content(value)) for name, value in stated.items()])
    return op.name, attributes, getattr(op, "properties", None), tuple(op.result_types)


class Fingerprints:
    """It remembers each op that it has seen. Those that share a `table` give the same numbers."""

    def __init__(self, table: dict[Hashable, int] | None = None) -> None:
        self.table = {} if table is None else table
        self._seen: dict[Operation, Fingerprint] = {}
        self._bodies: dict[Recipe, Hashable] = {}

    def intern(self, key: Hashable) -> int:
        return self.table.setdefault(key, len(self.table))

    def of(self, op: Operation) -> Fingerprint:
        if op not in self._seen:
            inputs: dict[Value, int] = {}
            key = self._structure(op, {}, inputs)
            types = tuple(value.type for value in inputs)
            self._seen[op] = Fingerprint(self.intern((key, types)), [*inputs])
        return self._seen[op]

    def inputs(self, op: Operation) -> list[Value]:
        return self.of(op).inputs

    def of_computation(
        self,
        ops: Iterable[Operation],
        arguments: Sequence[Sequence[Value]],
        results: Sequence[Value],
        ordered: Sequence[Operation],
    ) -> int:
        """Of some ops that give `results`. Only those in `ordered` count if nothing uses them."""
        numbers: dict[Value, Hashable] = {
            value: (at, value.type) for at, group in enumerate(arguments) for value in group
        }
        places = {op: at for at, op in enumerate(ordered)}
        trace = []
        for op in ops:
            number, inputs = self.of(op)
            key = self.intern((number, places.get(op), *[numbers[each] for each in inputs]))
            numbers.update({each: (key, each.index) for each in op.results})
            if op in places:
                trace.append(key)
        return self.intern((tuple(trace), *[numbers[each] for each in results]))

    def _structure(
        self, op: Operation, local: dict[Value | Block, int], inputs: dict[Value, int]
    ) -> Hashable:
        operands: list[Hashable] = []
        for value in op.operands:
            if value in local:
                operands.append(local[value])
            elif value.op and is_literal(value.op):
                operands.append((self.of(value.op).number,))
            else:
                operands.append(~inputs.setdefault(value, len(inputs)))
        regions = [
            () if self._is_implied(op, region) else self._blocks(region.blocks, local, inputs)
            for region in op.regions
        ]
        return head_of(op), tuple(operands), tuple(regions), *map(local.get, op.successors)

    def _blocks(
        self, blocks: Sequence[Block], local: dict[Value | Block, int], inputs: dict[Value, int]
    ) -> Hashable:
        bodies = [(block, [each for each in block if not is_literal(each)]) for block in blocks]
        for block, ops in bodies:
            local[block] = len(local)
            for value in (*block.arguments, *[v for each in ops for v in each.results]):
                local[value] = len(local)
        return tuple(
            (*block.argument_types, *[self._structure(each, local, inputs) for each in ops])
            for block, ops in bodies
        )

    def _is_implied(self, op: Operation, region: Region) -> bool:
        """The generic form writes out the body of a named op, which does not change the op."""
        if region.is_implied or not isinstance(op, Implied):
            return region.is_implied
        try:
            recipe = op.recipe
        except NoBodyError:
            return False
        if recipe not in self._bodies:
            self._bodies[recipe] = self._blocks([recipe.build(op.location)], {}, {})
        return self._blocks(region.blocks, {}, {}) == self._bodies[recipe]
