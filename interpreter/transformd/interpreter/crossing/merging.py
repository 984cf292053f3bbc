"""Makes the payload equal to what came back, and keeps each op that is still there.

Running steps hold ops, and the trace holds names, so the payload cannot just be swapped. An old op
is paired with a new one of its kind and location, and takes over its contents. The payload is right
whatever is paired, but a running `foreach` goes on with the old ops, so each needs its true pair
or none. Where ops share a location, `origins` tell them apart. `heirs.py` follows those with none.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Collection, Mapping
from itertools import zip_longest

from transformd.ir.core import Block, Operation, Region, UnknownOp, Value
from transformd.ir.core.location_attributes import attribute_of
from transformd.ir.define import Op
from transformd.ir.rewrite import Point, Rewriter


class Merge:
    """`targets` are the old ops that the steps were applied to.

    If there are `origins`, a new op is paired only with the old op that they name for it. The
    old ops in `unpaired` get no pair.
    """

    def __init__(
        self,
        old: Operation,
        new: Operation,
        targets: Collection[Operation] = (),
        origins: Mapping[Operation, Operation] | None = None,
        unpaired: Collection[Operation] = (),
    ) -> None:
        self._unpaired = set(unpaired)
        self.old, self.new, self._targets, self._origins = old, new, set(targets), origins
        self.kept: dict[Operation, Operation] = {}
        """For each new op that has a pair, the old op."""
        self._values: dict[Value, Value] = {}
        self._blocks: dict[Block, Block] = {}
        self._pair(old, new)

    @property
    def is_empty(self) -> bool:
        """Whether what came back is what was sent."""
        return all(
            _contents(old) == _contents(new)
            and [*map(self._values.get, new.operands)] == old.operands
            and tuple(map(self._blocks.get, new.successors)) == old.successors
            and self._has_same_ops(old, new)
            for new, old in self.kept.items()
        )

    def keeps(self, old: Operation, new: Operation) -> bool:
        """Whether the two are a pair, with the same operands."""
        return self.kept.get(new) is old and [*map(self._values.get, new.operands)] == old.operands

    def merged(self, new: Operation | Value) -> Operation | Value:
        """What stands for it in the payload, after `apply`."""
        return self.kept.get(new, new) if isinstance(new, Operation) else self._values.get(new, new)

    def _has_same_ops(self, old: Operation, new: Operation) -> bool:
        return all(
            [*map(self._blocks.get, now.blocks)] == was.blocks
            and all(
                self.kept.get(theirs) is ours and ours
                for block in now.blocks
                for ours, theirs in zip_longest(self._blocks[block], block)
            )
            for was, now in zip(old.regions, new.regions, strict=True)
        )

    def apply(self, rewriter: Rewriter) -> None:
        """It uses up the new tree."""
        for new, old in self._values.items():
            for user in list(new.uses):
                user.replace_operand(new, old)
        for theirs, ours in self._blocks.items():
            for jump in list(theirs.jumps):
                jump.successors = tuple(ours if b is theirs else b for b in jump.successors)
                if jump not in self.kept:
                    ours.jumps[jump] = theirs.jumps[jump]
        self._update(rewriter, self.old, self.new)

    def _pair(self, old: Operation, new: Operation) -> None:
        self.kept[new] = old
        self._values.update(zip(new.results, old.results, strict=True))
        for was, now in zip(old.regions, new.regions, strict=True):
            was.expand()
            if _signatures(was) == _signatures(now):
                for ours, theirs in zip(was.blocks, now.blocks, strict=True):
                    self._pair_block(ours, theirs)

    def _pair_block(self, old: Block, new: Block) -> None:
        self._blocks[new] = old
        self._values.update(zip(new.arguments, old.arguments, strict=True))
        waiting: dict[object, deque[Operation]] = {}
        origins = self._origins
        for op in old:
            if op not in self._unpaired:
                waiting.setdefault((_key(op), None if origins is None else op), deque()).append(op)
        arrivals = [((_key(op), None if origins is None else origins.get(op)), op) for op in new]
        to_come = Counter(key for key, _ in arrivals)
        for key, op in arrivals:
            like = waiting.get(key, deque())
            while len(like) > to_come[key] and self._is_doubtful(like[0], op):
                like.popleft()  # it was erased
            is_added = 0 < len(like) < to_come[key] and self._is_doubtful(like[0], op)
            to_come[key] -= 1
            if like and not is_added:
                self._pair(like.popleft(), op)

    def _is_doubtful(self, old: Operation, new: Operation) -> bool:
        """Where ops that look alike have become more or fewer, whether this is where they did."""
        return old in self._targets or [*map(self._values.get, new.operands)] != old.operands

    def _update(self, rewriter: Rewriter, old: Operation, new: Operation) -> None:
        if _contents(old) != _contents(new):
            old.attributes = new.attributes
            if isinstance(old, UnknownOp) and isinstance(new, UnknownOp):
                old.properties = new.properties
            rewriter.modified(old)
        if old.operands != new.operands:
            rewriter.set_operands(old, new.operands)
        for index, block in enumerate(new.successors):
            if old.successors[index] is not block:
                rewriter.set_successor(old, index, block)
        new.drop_references()
        for was, now in zip(old.regions, new.regions, strict=True):
            if now.blocks and now.blocks[0] in self._blocks:
                for block in now.blocks:
                    self._update_block(rewriter, self._blocks[block], block)
            elif was.blocks or now.blocks:
                for block in reversed(was.blocks):
                    rewriter.erase_block(block)
                rewriter.inline_region(now, was)
                for op in (op for block in was.blocks for op in block):
                    _charge(rewriter, op)

    def _update_block(self, rewriter: Rewriter, old: Block, new: Block) -> None:
        arrivals = list(new)
        staying = {self.kept[op] for op in arrivals if op in self.kept}
        for op in reversed(list(old)):
            if op not in staying:
                rewriter.erase(op)
        following = old.first
        for op in arrivals:
            kept = self.kept.get(op)
            if kept and kept is following:
                following = kept.next
            else:
                rewriter.move(kept or op, Point(old, following))
            if kept:
                self._update(rewriter, kept, op)
            else:
                _charge(rewriter, op)


def _charge(rewriter: Rewriter, op: Operation) -> None:
    for each in op.walk():
        rewriter.budget.charge_op(each.location)


def _signatures(region: Region) -> list[object]:
    return [block.argument_types for block in region.blocks]


def _contents(op: Operation) -> dict[str, object]:
    if isinstance(op, UnknownOp):
        return {**op.attributes, "properties": op.properties}
    derived = op.derived_attributes() if isinstance(op, Op) and op.regions else {}
    return {**op.attributes, **derived}


def _key(op: Operation) -> object:
    """Many ops share a location after unrolling, so a leaf is told by its attributes too."""
    own = op.attributes.get("sym_name") if op.regions else frozenset(op.attributes.items())
    shape = len(op.regions), len(op.successors)
    return op.name, attribute_of(op.location), own, shape, *op.result_types


def first_loss(sent: Operation, echo: Operation) -> tuple[Operation, str] | None:
    """An op, and an attribute of it that did not survive being read and printed."""
    for old, new in zip(sent.walk(expand=True), echo.walk(expand=True), strict=False):
        defaults = old.schema.defaults if isinstance(old, Op) else {}
        for key, value in old.attributes.items():
            if key not in new.attributes and defaults.get(key) is not value:
                return old, key
    return None
