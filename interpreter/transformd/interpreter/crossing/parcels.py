"""Leaves out of the payload, for a crossing, what the other tool has no need of."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice

from transformd.interpreter.engine.libraries import WITH_NAMED_SEQUENCE, Libraries, named_sequences
from transformd.ir.core import (
    Attribute,
    Operation,
    StringAttr,
    SymbolRefAttr,
    UnknownOp,
)
from transformd.ir.core.interned import Interned
from transformd.ir.core.symbols import symbol_name
from transformd.ir.dialects import func


@contextmanager
def without_script(root: Operation, libraries: Libraries) -> Iterator[None]:
    """For a time, `root` is as `remove_script` would leave it. No listener hears of that."""
    lent = [op for ops in libraries.lent.values() for op in ops]
    with ExitStack() as undo:
        for op in [*lent, *named_sequences(root)]:
            if module := op.parent:
                undo.enter_context(_detached(op))
                undo.enter_context(_with_attribute(module, WITH_NAMED_SEQUENCE, None))
                if module.block and module.regions[0].entry.first is None:
                    undo.enter_context(_detached(module))
        yield


@contextmanager
def without_bodies(functions: Collection[Operation]) -> Iterator[None]:
    """For a time, these are declarations."""
    with ExitStack() as undo:
        for function in functions:
            body = function.regions[0]
            undo.callback(setattr, body, "blocks", body.take_blocks())
            undo.enter_context(_with_attribute(function, "sym_visibility", StringAttr("private")))
        yield


def functions_apart_from(root: Operation, targets: Collection[Operation]) -> list[Operation]:
    """Those that hold no target, and that no function with one names, however indirectly.

    Leaving them behind keeps a `foreach` over functions from sending each one every time.
    """
    holders = [op if isinstance(op, func.Func) else op.enclosing(func.Func) for op in targets]
    pending: list[Operation] = [*dict.fromkeys(filter(None, holders))]
    if not holders or None in holders:
        return []
    others: dict[str | None, list[Operation]] = {}
    for function in _functions(root):
        others.setdefault(symbol_name(function), []).append(function)
    for holder in pending:
        others.pop(symbol_name(holder), None)
    while pending:
        for op in pending.pop().walk():
            own = [op.properties] if isinstance(op, UnknownOp) and op.properties else []
            for name in _symbols_in([*op.attributes.values(), *own]):
                pending += others.pop(name, ())
    return [function for functions in others.values() for function in functions]


def _functions(module: Operation) -> Iterator[func.Func]:
    for op in module.regions[0].entry:
        if op.name == "builtin.module":
            yield from _functions(op)
        elif isinstance(op, func.Func) and not op.is_declaration:
            yield op


def _symbols_in(values: Collection[Interned]) -> Iterator[str]:
    for value in values:
        if isinstance(value, SymbolRefAttr):
            yield from (value.root, *value.nested)
        else:
            yield from _symbols_in([*value.parts()])


@contextmanager
def _detached(op: Operation) -> Iterator[None]:
    """It returns in front of the op that followed it, or else to its place by number."""
    block, following = op.block, op.next
    assert block
    place = following and next(number for number, each in enumerate(block) if each is op)
    op.detach()
    try:
        yield
    finally:
        if following and following.block is not block:
            following = next(islice(block, place or 0, None), None)
        block.insert(op, following)


@contextmanager
def _with_attribute(op: Operation, key: str, value: Attribute | None) -> Iterator[None]:
    def assign(new: Attribute | None) -> None:
        op.attributes.pop(key, None)
        op.attributes |= {} if new is None else {key: new}

    old = op.attributes.get(key)
    assign(value)
    try:
        yield
    finally:
        assign(old)
