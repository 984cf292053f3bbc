"""Moves the regions of structured ops around."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeVar

from transformd.ir.core import Block, Operation, Region, Type, Value
from transformd.ir.define import Op
from transformd.ir.rewrite import Point, Rewriter

OpT = TypeVar("OpT", bound=Op)


def with_results(rewriter: Rewriter, op: OpT, types: Iterable[Type]) -> OpT:
    """A twin of `op` in front of it, with its regions and other results. `op` is left hollow."""
    regions = [Region() for _ in op.regions]
    twin = type(op)(op.operands, types, op.attributes.copy(), regions, (), op.location)
    with rewriter.at(Point.before(op)):
        rewriter.insert(twin)
    for old, new in zip(op.regions, twin.regions, strict=True):
        rewriter.inline_region(old, new)
    return twin


def shed_attributes(op: Op) -> None:
    """For the rewrites in which mlir-opt builds the op anew, without its discardable attributes."""
    for key in op.discardable:
        del op.attributes[key]


def replace_some(rewriter: Rewriter, op: Op, known: dict[int, Value | None]) -> None:
    """Replaces `op` by a twin without the results in `known`, which maps them to their values.

    None is for an unused result, which listeners see replaced by itself. The caller
    mends the operands and the regions.
    """
    kept = [result for result in op.results if result.index not in known]
    twin = with_results(rewriter, op, [result.type for result in kept])
    fresh = iter(twin.results)
    values = [
        known.get(old.index) or old if old.index in known else next(fresh) for old in op.results
    ]
    rewriter.replace(op, values)


def splice(
    rewriter: Rewriter, block: Block, point: Point, arguments: Sequence[Value] = ()
) -> list[Value]:
    """Moves `block` to `point` without its terminator, and returns the terminator's operands."""
    terminator = block.terminator
    rewriter.inline_block(block, point, arguments)
    values = list(terminator.operands)
    rewriter.erase(terminator)
    return values


def replace_by_block(
    rewriter: Rewriter, op: Operation, block: Block, arguments: Sequence[Value] = ()
) -> None:
    """Runs one of the op's blocks in its place."""
    rewriter.replace(op, splice(rewriter, block, Point.before(op), arguments))


def is_bare(block: Block) -> bool:
    """Whether it holds only its terminator."""
    return block.first is block.last


def only_op(block: Block, kind: type[OpT]) -> OpT | None:
    """The one op before the terminator, if there is just one and it is of `kind`."""
    first = block.first
    return first if isinstance(first, kind) and first.next is block.last else None
