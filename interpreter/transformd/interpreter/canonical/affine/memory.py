"""Rules for the affine memory accesses."""

from __future__ import annotations

from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.canonical.affine.arithmetic import simplified
from transformd.ir.core import (
    Attribute,
    ComplexType,
    DenseElementsAttr,
    MemRefType,
    Operation,
    Symbols,
)
from transformd.ir.dialects import affine, memref
from transformd.ir.rewrite import Rewriter


@folds.on(affine.Load, affine.Store, affine.Prefetch, affine.DmaStart, affine.DmaWait)
def look_through_casts(op: Operation, rewriter: Rewriter) -> bool:
    """access(cast(m)) -> access(m)"""
    has_changed = False
    for at, value in enumerate(op.operands):
        cast = value.defined_by(memref.Cast)
        is_stored = at == 0 and isinstance(op, affine.Store)
        if cast and not is_stored and isinstance(cast.source.type, MemRefType):
            rewriter.set_operand(op, at, cast.source)
            has_changed = True
    return has_changed


@folds.on(affine.Load)
def load_of_constant(op: affine.Load, rewriter: Rewriter) -> Attribute | None:
    """load(get_global(constant), literal subscripts) -> that element"""
    address = op.memref.defined_by(memref.GetGlobal)
    table = address and Symbols().lookup(address, address.symbol)
    if not isinstance(table, memref.Global) or not table.constant:
        return None
    data = table.initial_value
    if not isinstance(data, DenseElementsAttr) or isinstance(data.type.element, ComplexType):
        return None
    if data.is_splat:
        return data.splat
    subscripts = None if op.indices else op.map.evaluate(())
    if subscripts is None:
        return None
    position = 0
    for subscript, size in zip(subscripts, data.type.shape, strict=True):
        if not 0 <= subscript < size:
            return None
        position = position * size + subscript
    return data.element(position)


@patterns.on(affine.Access)
def simplify_subscripts(op: affine.Access, rewriter: Rewriter) -> bool:
    """access(f)(apply(g)(x)) -> access(f . g)(x), in simplest form"""
    found = simplified(op.map, [*op.indices])
    if found is None:
        return False
    leading = op.operands[: op.positions("indices").start]
    own = {key: value for key, value in op.attributes.items() if key in op.schema.own_keys}
    new = type(op)(leading + found.operands, op.result_types, own | {"map": found.map})
    rewriter.replace(op, rewriter.insert(new).results)
    return True
