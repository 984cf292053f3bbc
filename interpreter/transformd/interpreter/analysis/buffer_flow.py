"""Where a buffer goes once it is made: MLIR's BufferViewFlowAnalysis.

`aliases.py` follows the same edges backwards, from a name to the allocations that it may stand for.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from transformd.ir.core import Operation, Symbols, Value
from transformd.ir.core.traits import ANY_EFFECTS, Terminator
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.interfaces.call import CallLike
from transformd.ir.interfaces.effects import MemoryEffects, is_buffer, own_effects
from transformd.ir.interfaces.region_branch import RegionBranch
from transformd.ir.interfaces.subset import SubsetOp
from transformd.ir.interfaces.view_like import ViewLike

T = TypeVar("T")


def view_base(buffer: Value) -> Value:
    """What lies beneath all the views that lead to `buffer`."""
    while (view := ViewLike.of(buffer.op)) and isinstance(source := view.source(buffer), Value):
        buffer = source
    return buffer


def names_of(buffer: Value) -> list[Value]:
    """`buffer`, and each value of its function that may be it or a view of it."""
    names, seen = [buffer], {buffer}
    for name in names:
        for user in name.uses:
            for other in _next_names(user, name):
                if other not in seen:
                    seen.add(other)
                    names.append(other)
    return names


def over_names(
    buffers: Sequence[Value], own: Callable[[Value], T], join: Callable[[T, T], T]
) -> dict[Value, T]:
    """For each buffer, the `join` of what `own` gives for each of its `names_of`.

    A name that many buffers share is looked at once.
    """
    names = list(buffers)
    sources: dict[Value, list[Value]] = {name: [] for name in names}
    for name in names:
        for other in (each for user in name.uses for each in _next_names(user, name)):
            if other not in sources:
                names.append(other)
            sources.setdefault(other, []).append(name)
    found = {name: own(name) for name in names}
    while names:
        name = names.pop()
        for source in sources[name]:
            if (joined := join(found[source], found[name])) != found[source]:
                found[source] = joined
                names.append(source)
    return found


def _next_names(user: Operation, name: Value) -> Iterator[Value]:
    if spans := user.successor_operands():
        for block, span in zip(user.successors, spans, strict=True):
            pairs = zip(block.arguments, span, strict=True)
            yield from (argument for argument, at in pairs if user.operands[at] is name)
    elif model := RegionBranch.of(user.parent if Terminator in user.traits else user):
        for edge in model.edges():
            if edge.origin is user:
                pairs = zip(edge.inputs, edge.positions, strict=True)
                yield from (input for input, at in pairs if user.operands[at] is name)
    elif view := ViewLike.of(user):
        yield from (each for each in user.results if is_buffer(each) and view.source(each) is name)
    elif Terminator in user.traits:
        if user.parent:
            yield from filter(is_buffer, user.parent.results)
    else:
        yield from filter(is_buffer, user.results)
        for region in user.regions:
            if region.blocks:
                yield from filter(is_buffer, region.entry.arguments)


def frees(op: Operation, buffer: Value) -> bool:
    """Whether the op says that it does. An op of which nothing is known does not."""
    kinds = op.effects()
    if "free" not in kinds or (kinds == ANY_EFFECTS and not MemoryEffects.of(op)):
        return False
    return any(each.kind == "free" and each.target is buffer for each in own_effects(op))


class Fate:
    """What may become of a buffer, in its function and in those that it is passed to.

    A function with no body is taken to borrow its arguments, as deallocation takes it to.
    """

    def __init__(self, buffer: Value, symbols: Symbols) -> None:
        self.names = names_of(buffer)
        self.users = [user for name in self.names for user in name.uses]
        self.freed_by: list[Operation] = []
        self.is_stored = False
        """Whether it is itself written into memory, from where any op may load it."""
        names, entered = list(self.names), set[Value]()
        for name in names:
            for user in name.uses:
                self.is_stored |= _stores(user, name)
                if frees(user, name):
                    self.freed_by.append(user)
                for parameter in _parameters(user, name, symbols):
                    if parameter not in entered:
                        entered.add(parameter)
                        names += names_of(parameter)


def is_freed_or_stored(name: Value, symbols: Symbols) -> bool:
    """By an op that takes this very name, or in a function that such an op calls."""
    if any(frees(user, name) or _stores(user, name) for user in name.uses):
        return True
    passed = (each for user in name.uses for each in _parameters(user, name, symbols))
    return any(fate.freed_by or fate.is_stored for fate in (Fate(each, symbols) for each in passed))


def _stores(op: Operation, buffer: Value) -> bool:
    access = SubsetOp.of(op)
    return bool(access and access.is_insertion and access.part is buffer)


def _parameters(user: Operation, argument: Value, symbols: Symbols) -> list[Value]:
    call = CallLike.of(user)
    if call is None or not isinstance(name := call.callee(), str):
        return []
    callee = symbols.lookup(user, name)
    if not isinstance(callee, FunctionLike) or callee.is_declaration:
        return []
    pairs = zip(callee.body.entry.arguments, call.arguments(), strict=True)
    return [parameter for parameter, given in pairs if given is argument]
