"""Copies some ops into a function of their own, whose arguments are the values that they need."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from transformd.ir.core import Block, FunctionType, Operation, Region, StringAttr, Value
from transformd.ir.core.attributes import TypeAttr
from transformd.ir.core.cloning import IRMapping
from transformd.ir.dialects import func


def inputs_of(op: Operation) -> list[Value]:
    """The operands of an op, then the values that its regions take from outside."""
    if not op.regions:
        return op.operands
    ops = op.walk_preorder()
    inner = {block for each in ops for region in each.regions for block in region.blocks}
    return [value for each in ops for value in each.operands if value.block not in inner]


def backward_slice(
    roots: Iterable[Value | Operation],
    is_free: Callable[[Value], bool],
) -> tuple[list[Operation], list[Value]]:
    """The ops that `roots` need, each after those that it uses, and their free inputs."""
    ops: dict[Operation, None] = {}
    free: dict[Value, None] = {}
    seen: set[Operation] = set()
    pending = [(root, False) for root in roots][::-1]
    while pending:
        item, is_ready = pending.pop()
        op = item if isinstance(item, Operation) else item.op
        if isinstance(item, Value) and (op is None or is_free(item)):
            free[item] = None
        elif op and is_ready:
            ops[op] = None
        elif op and op not in seen:
            seen.add(op)
            pending += [(op, True), *((value, False) for value in reversed(inputs_of(op)))]
    return [*ops], [*free]


def cut_out(
    ops: Iterable[Operation],
    arguments: Sequence[Sequence[Value]],
    results: Sequence[Value],
    home: Operation,
) -> func.Func:
    """A function that runs copies of `ops`. Each of its arguments stands for a group of values.

    It finds symbols as `home` does, and has the name of the function that is or holds `home`. The
    payload does not hold it, and none of its values gains a use.
    """
    block = Block([group[0].type for group in arguments], home.location)
    pairs = zip(arguments, block.arguments, strict=True)
    mapping = IRMapping((value, argument) for group, argument in pairs for value in group)
    for op in ops:
        block.insert(mapping.clone(op))
    block.insert(func.Return([mapping[each] for each in results], location=home.location))
    holder = home if isinstance(home, func.Func) else home.enclosing(func.Func)
    type = FunctionType(tuple(block.argument_types), tuple(each.type for each in results))
    attributes = {
        "sym_name": StringAttr(holder.sym_name if holder else "ops"),
        "function_type": TypeAttr(type),
    }
    function = func.Func((), (), attributes, [Region([block])], location=home.location)
    function.block = (holder or home).block
    return function
