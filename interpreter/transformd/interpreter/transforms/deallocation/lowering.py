"""Spells `bufferization.dealloc` as comparisons of addresses and `memref.dealloc`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from transformd.interpreter.analysis.aliases import Aliases, Overlap
from transformd.interpreter.analysis.landmarks import Landmarks
from transformd.interpreter.build.casts import cast
from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.build.symbols import unused_names
from transformd.interpreter.transforms.deallocation.building import (
    Entry,
    boolean,
    both,
    branch,
    counted_loop,
    differ,
    either,
)
from transformd.ir.core import (
    DYNAMIC,
    I1,
    INDEX,
    Block,
    FunctionType,
    InvalidIR,
    MemRefType,
    Operation,
    Region,
    Symbols,
    Type,
    Value,
)
from transformd.ir.core.symbols import nearest_symbol_table
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import arith, bufferization, builtin, func, memref
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.rewrite import Point, Rewriter

_ADDRESSES, _FLAGS = MemRefType((DYNAMIC,), INDEX), MemRefType((DYNAMIC,), I1)


def lower_deallocations(rewriter: Rewriter, root: Operation, *, owners_lead: bool = False) -> None:
    """`owners_lead` says that of the entries for one allocation, the first holds if any does."""
    if not isinstance(root, builtin.Module | FunctionLike):
        raise root.bare_error("root operation must be a builtin.module or a function")
    helpers: dict[Operation | None, func.Func] = {}
    aliases = None if owners_lead else Aliases(Landmarks(rewriter))
    for op in root.walk():
        if not isinstance(op, bufferization.Dealloc):
            continue
        entries, retained = op.entries, op.retained
        rewriter.set_before(op)
        if not entries:
            results = [boolean(rewriter, False)] * len(retained)
        elif len(entries) == 1:
            results = _free_one(rewriter, entries[0], retained)
        elif isinstance(root, FunctionLike):
            error = op.bare_error(
                "library function required for generic lowering, but cannot be automatically "
                "inserted when operating on functions",
                "run the pass on the module",
            )
            error.diagnostics += not_legalized(op).diagnostics
            raise error
        else:
            table = nearest_symbol_table(op)
            assert table
            if table not in helpers:
                helpers[table] = _add_helper(rewriter, table)
            results = _free_many(rewriter, entries, retained, helpers[table], aliases)
        rewriter.replace(op, results)


def not_legalized(op: Operation) -> InvalidIR:
    message = f"failed to legalize operation '{op.name}' that was explicitly marked illegal"
    return op.bare_error(message)


def _address(rewriter: Rewriter, buffer: Value) -> Value:
    kind = memref.ExtractAlignedPointerAsIndex
    return rewriter.create(kind, source=buffer, aligned_pointer=INDEX).aligned_pointer


def _compare(rewriter: Rewriter, predicate: str, lhs: Value, rhs: Value) -> Value:
    return rewriter.create(arith.CmpI, predicate=predicate, lhs=lhs, rhs=rhs).result


def _free_if(rewriter: Rewriter, condition: Value, buffer: Value) -> None:
    branch(rewriter, condition, lambda: rewriter.create(memref.Dealloc, memref=buffer))


def _load(rewriter: Rewriter, array: Value, index: Value) -> Value:
    return rewriter.create(memref.Load, memref=array, indices=[index]).result


def _store(rewriter: Rewriter, value: Value, array: Value, index: Value) -> None:
    rewriter.create(memref.Store, value=value, memref=array, indices=[index])


def _free_one(rewriter: Rewriter, entry: Entry, retained: Sequence[Value]) -> list[Value]:
    buffer, condition = entry
    if not retained:
        _free_if(rewriter, condition, buffer)
        return []
    address = _address(rewriter, buffer)
    apart = [_compare(rewriter, "ne", address, _address(rewriter, each)) for each in retained]
    is_unneeded = reduce(lambda lhs, rhs: both(rewriter, lhs, rhs), apart)
    _free_if(rewriter, both(rewriter, is_unneeded, condition), buffer)
    true = boolean(rewriter, True)
    return [both(rewriter, differ(rewriter, each, true), condition) for each in apart]


def _free_many(
    rewriter: Rewriter,
    entries: Sequence[Entry],
    retained: Sequence[Value],
    helper: func.Func,
    aliases: Aliases | None,
) -> list[Value]:
    """Lists the addresses in arrays for the helper, so that the code grows only linearly."""

    def array(length: int, element: Type) -> Value:
        return rewriter.create(memref.Alloc, memref=MemRefType((length,), element)).memref

    count = len(entries)
    listed, conditions, kept = array(count, INDEX), array(count, I1), array(len(retained), INDEX)
    for at, (buffer, condition) in enumerate(entries):
        address = _address(rewriter, buffer)
        if aliases and _may_hide_owner(aliases, entries, at):
            null = index_constant(rewriter, 0)
            address = rewriter.create(
                arith.Select, condition=condition, true_value=address, false_value=null
            ).result
        _store(rewriter, address, listed, index_constant(rewriter, at))
    for at, (_, condition) in enumerate(entries):
        _store(rewriter, condition, conditions, index_constant(rewriter, at))
    for at, buffer in enumerate(retained):
        _store(rewriter, _address(rewriter, buffer), kept, index_constant(rewriter, at))
    any_listed, any_conditions = (
        cast(rewriter, listed, _ADDRESSES),
        cast(rewriter, conditions, _FLAGS),
    )
    arguments = [any_listed, cast(rewriter, kept, _ADDRESSES), any_conditions]
    doomed, owned = array(count, I1), array(len(retained), I1)
    arguments += [cast(rewriter, doomed, _FLAGS), cast(rewriter, owned, _FLAGS)]
    rewriter.create(func.Call, callee=helper.sym_name, arguments=arguments, outputs=[])
    for at, (buffer, _) in enumerate(entries):
        _free_if(rewriter, _load(rewriter, doomed, index_constant(rewriter, at)), buffer)
    results = [_load(rewriter, owned, index_constant(rewriter, n)) for n in range(len(retained))]
    for scratch in (listed, kept, conditions, doomed, owned):
        rewriter.create(memref.Dealloc, memref=scratch)
    return results


def _may_hide_owner(aliases: Aliases, entries: Sequence[Entry], at: int) -> bool:
    """The helper heeds only the first entry for an address, even if its condition is false."""
    buffer, condition = entries[at]
    return not constant_int(condition) and any(
        when is not condition and aliases.overlap(buffer, later) != Overlap.NONE
        for later, when in entries[at + 1 :]
    )


def _add_helper(rewriter: Rewriter, table: Operation) -> func.Func:
    """A function that says which listed addresses to free, and which retained ones are owned."""
    inputs = (_ADDRESSES, _ADDRESSES, _FLAGS, _FLAGS, _FLAGS)
    block = Block(inputs, table.location)
    with rewriter.at(Point.end(table.regions[0].entry), table.location):
        helper = rewriter.create(
            func.Func,
            sym_name=next(unused_names(Symbols().table(table), "dealloc_helper")),
            sym_visibility="private",
            function_type=FunctionType(inputs, ()),
            body=Region([block]),
        )
        rewriter.point = Point.end(block)
        _fill_helper(rewriter, block.arguments)
        rewriter.create(func.Return, values=[])
    return helper


def _fill_helper(rewriter: Rewriter, arguments: Sequence[Value]) -> None:
    listed, kept, conditions, doomed, owned = arguments
    zero, one = index_constant(rewriter, 0), index_constant(rewriter, 1)
    true, false = boolean(rewriter, True), boolean(rewriter, False)
    count, kept_count = (
        rewriter.create(memref.Dim, source=each, index=zero).result for each in (listed, kept)
    )

    def decide(at: Value) -> None:
        address, condition = _load(rewriter, listed, at), _load(rewriter, conditions, at)

        def pass_on(to: Value) -> None:
            _store(rewriter, either(rewriter, _load(rewriter, owned, to), condition), owned, to)

        def against_kept(other: Value, is_free: Value) -> Value:
            found = _load(rewriter, kept, other)
            branch(rewriter, _compare(rewriter, "eq", found, address), lambda: pass_on(other))
            return both(rewriter, is_free, _compare(rewriter, "ne", found, address))

        def against_earlier(other: Value, is_free: Value) -> Value:
            found = _load(rewriter, listed, other)
            return both(rewriter, is_free, _compare(rewriter, "ne", found, address))

        is_free = counted_loop(rewriter, (zero, kept_count, one), against_kept, true).results[0]
        is_free = counted_loop(rewriter, (zero, at, one), against_earlier, is_free).results[0]
        _store(rewriter, both(rewriter, is_free, condition), doomed, at)

    counted_loop(rewriter, (zero, kept_count, one), lambda at: _store(rewriter, false, owned, at))
    counted_loop(rewriter, (zero, count, one), decide)
