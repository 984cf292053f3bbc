"""Joins two modules of symbols, as a linker does."""

from __future__ import annotations

from itertools import count

from transformd.ir.core import (
    ArrayAttr,
    Attribute,
    DictionaryAttr,
    Operation,
    StringAttr,
    SymbolRefAttr,
    Symbols,
)
from transformd.ir.core.symbols import symbol_name
from transformd.ir.core.traits import SymbolTable
from transformd.ir.define import verify
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.rewrite import Point, Rewriter

CONSUMED, READONLY = "transform.consumed", "transform.readonly"


def link(rewriter: Rewriter, target: Operation, other: Operation) -> list[Operation]:
    """Moves the ops of `other` to the end of `target`, and returns those that are new there.

    A declaration gives way to a public definition, and a private symbol to any other of its name.
    """
    _rename_private_symbols(rewriter, target, other)
    existing, added = Symbols().table(target), []
    for op in other.regions[0].entry:
        twin = existing.get(symbol_name(op) or "")
        rewriter.move(op, Point.end(target.regions[0].entry))
        if isinstance(op, FunctionLike) and isinstance(twin, FunctionLike):
            _resolve(rewriter, *((op, twin) if _gives_way(op, twin) else (twin, op)))
        else:
            added.append(op)
    verify(target)
    return added


def is_private(op: Operation) -> bool:
    return op.attributes.get("sym_visibility") is StringAttr("private")


def _gives_way(op: Operation, twin: Operation) -> bool:
    if not (isinstance(op, FunctionLike) and isinstance(twin, FunctionLike)):
        return False
    return op.is_declaration and (twin.is_declaration or twin.sym_visibility in (None, "public"))


def _rename_private_symbols(rewriter: Rewriter, target: Operation, other: Operation) -> None:
    ours, theirs = Symbols().table(target), Symbols().table(other)
    taken = {*ours, *theirs}
    renamed: dict[Operation, dict[str, str]] = {target: {}, other: {}}
    for name, op in ours.items():
        twin = theirs.get(name)
        if twin is None or _gives_way(op, twin) or _gives_way(twin, op):
            continue
        if not is_private(op) and not is_private(twin):
            raise op.bare_error(
                f"doubly defined symbol @{name}", "rename one of the two, or make it `private`"
            ).note("previously defined here", twin.location)
        fresh = next(each for n in count() if (each := f"{name}_{n}") not in taken)
        taken.add(fresh)
        loser, table = (op, target) if is_private(op) else (twin, other)
        rewriter.set_attribute(loser, "sym_name", StringAttr(fresh))
        renamed[table][name] = fresh
    for table, names in renamed.items():
        for user in symbol_users(table) if names else ():
            for key, value in list(user.attributes.items()):
                if (updated := _renamed(value, names)) is not value:
                    rewriter.set_attribute(user, key, updated)


def symbol_users(holder: Operation) -> list[Operation]:
    """The ops inside `holder` that see the same symbols as its own children."""
    found = []
    for op in (op for region in holder.regions for block in region.blocks for op in block):
        found.append(op)
        if op.regions and SymbolTable not in op.traits:
            found += symbol_users(op)
    return found


def _renamed(value: Attribute, names: dict[str, str]) -> Attribute:
    if isinstance(value, SymbolRefAttr) and value.root in names:
        return SymbolRefAttr(names[value.root], value.nested)
    if isinstance(value, ArrayAttr):
        return ArrayAttr(tuple(_renamed(each, names) for each in value.elements))
    if isinstance(value, DictionaryAttr):
        return DictionaryAttr.of({key: _renamed(each, names) for key, each in value.entries})
    return value


def _resolve(rewriter: Rewriter, declaration: FunctionLike, definition: FunctionLike) -> None:
    """Erases the declaration. An argument that the definition leaves unmarked takes its mark."""
    advice = f"make it agree with @{definition.sym_name} at {definition.location.position}"
    if declaration.function_type is not definition.function_type:
        raise declaration.bare_error(
            f"external definition has a mismatching signature ('{definition.function_type}')",
            advice,
        )
    merged = []
    for index in range(len(definition.function_type.inputs)):
        stated, own = declaration.argument_attributes(index), definition.argument_attributes(index)
        marks = {mark: stated[mark] for mark in (CONSUMED, READONLY) if mark in stated}
        if any(mark in own and mark not in marks for mark in (CONSUMED, READONLY)):
            raise declaration.bare_error(
                "external definition has mismatching consumption annotations for argument "
                f"#{index}",
                advice,
            )
        merged.append(DictionaryAttr.of({**own, **marks}))
    if any(each.entries for each in merged):
        rewriter.set_attribute(definition, "arg_attrs", ArrayAttr(tuple(merged)))
    rewriter.erase(declaration)
