"""Tensors that branches pass from block to block."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from transformd.interpreter.build.casts import cast_if_needed
from transformd.interpreter.transforms.bufferization.buffer_types import common_type
from transformd.interpreter.transforms.bufferization.interface import (
    BufferType,
    is_tensor,
    owner_of,
)
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.ir.core import Block, Operation, Region, Value
from transformd.ir.rewrite import Point


def passed_operands(jump: Operation) -> Iterator[tuple[int, Value]]:
    """The position of each operand that a branch passes on, with the argument that it becomes."""
    spans = jump.successor_operands()
    if spans is None:
        raise jump.error("cannot bufferize a branch whose operands are not known")
    for block, span in zip(jump.successors, spans, strict=True):
        yield from zip(span, block.arguments, strict=True)


def passed_values(argument: Value) -> list[Value]:
    assert argument.block
    return [
        jump.operands[position]
        for jump in argument.block.jumps
        for position, received in passed_operands(jump)
        if received is argument
    ]


def merged_type(argument: Value, sources: Sequence[BufferType]) -> BufferType:
    if not sources:
        raise owner_of(argument).error("could not infer buffer type of block argument")
    complaint = "incoming operands of block argument have inconsistent memory spaces"
    return common_type(argument, sources, f"'{owner_of(argument).name}' op {complaint}")


def bufferize_blocks(b: Bufferizer, region: Region) -> None:
    """Makes buffers of the blocks' tensor arguments, and of what the branches pass to them."""
    for block in region.blocks:
        if any(map(is_tensor, block.arguments)):
            b.retype_arguments(block, b.types_of(block.arguments), last_first=True)
            for jump in reversed(list(block.jumps)):
                _pass_buffers(b, jump, block)


def _pass_buffers(b: Bufferizer, jump: Operation, block: Block) -> None:
    with b.rewriter.at(Point.before(jump), jump.location):
        for position, argument in passed_operands(jump):
            value = jump.operands[position]
            if argument.block is block and is_tensor(value):
                with b.rewriter.at(Point.after_value(value)):
                    buffer = b.to_buffer(value, b.types.of(value))
                    buffer = cast_if_needed(b.rewriter, buffer, argument.type)
                b.rewriter.set_operand(jump, position, buffer)
