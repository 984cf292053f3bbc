"""Finds the named op that a `linalg.generic` spells out.

The maps suggest candidates, and one is taken only if its own body computes the generic's, casts
included.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from transformd.interpreter.analysis.affine_sums import flatten
from transformd.interpreter.analysis.structured import contraction_dims, fill_value, is_copy
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.reordering import require_permutable
from transformd.ir.core import AffineMap, Attribute, Block, FloatType, Value
from transformd.ir.core.affine_expr import Dim
from transformd.ir.core.traits import Commutative
from transformd.ir.define import registry
from transformd.ir.dialects import linalg
from transformd.ir.dialects.linalg.formulas import NoBodyError
from transformd.ir.dialects.linalg.named import POINTWISE_OPS, Implied, TypeFn
from transformd.ir.rewrite import Point, Rewriter

_POINTWISE = {
    "math.exp": "exp",
    "arith.addf": "add",
    "arith.subf": "sub",
    "arith.mulf": "mul",
    "arith.divf": "div",
}
# These only allow more optimisation, so an op without them is still right.
_PERMISSIONS = ("fastmath", "overflowFlags")
_MOST_BODY_OPS = 16


class Named(NamedTuple):
    """An op to build. `order` lists the generic's loops as that op runs them."""

    kind: type[Implied]
    fields: dict[str, Any]
    order: Sequence[int] = ()


def named_form(op: linalg.Generic) -> Named:
    body = list(op.payload)
    is_plain = len(body) <= _MOST_BODY_OPS and not any(e.regions or e.effects() for e in body)
    if is_plain and len(op.inits) == 1:
        for finder in (_movements, _pointwise, _products, _windows):
            if found := next(finder(op), None):
                return found
    raise CannotApply(
        "its maps and body are not exactly those of a copy, fill, broadcast, transpose, exp, float "
        "add, sub, mul or div, matmul, batch_matmul, convolution or pooling"
    )


def specialize(rewriter: Rewriter, op: linalg.Generic, named: Named) -> linalg.Structured:
    require_permutable(rewriter, op, named.order)
    with rewriter.at(Point.before(op), op.location):
        return rewriter.replace_with(op, named.kind, **named.fields)


def _operands(op: linalg.Generic) -> dict[str, Any]:
    return {"inputs": op.inputs, "outputs": op.inits}


def _movements(op: linalg.Generic) -> Iterator[Named]:
    if is_copy(op):
        yield Named(linalg.Copy, _operands(op))
    if value := fill_value(op):
        yield Named(linalg.Fill, {"inputs": [value], "outputs": op.inits})
    body = op.payload
    if op.num_inputs != 1 or body.first is not body.last:
        return
    if body.terminator.operands != body.arguments[:1]:
        return
    (source, result), fields = op.maps, {"input": op.inputs[0], "init": op.inits[0]}
    is_container = op.payload.arguments[0].type is not op.inputs[0].type
    if linalg.REDUCTION in op.iterators or not (is_container and source.is_projected_permutation):
        return
    # These two ops spell a loop's extent alike in both types, where a generic may have one `?`.
    extents = linalg.shape_of(op.inits[0].type)
    if not result.is_identity or source.evaluate(extents) != linalg.shape_of(op.inputs[0].type):
        return
    kept = [loop for loop in range(result.num_dims) if loop in source.positions]
    if source.is_permutation:
        yield Named(
            linalg.Transpose, fields | {"permutation": [*map(source.positions.index, kept)]}
        )
    if list(source.positions) == kept:
        added = [loop for loop in range(result.num_dims) if loop not in kept]
        yield Named(linalg.Broadcast, fields | {"dimensions": added})


def _pointwise(op: linalg.Generic) -> Iterator[Named]:
    inner, inputs = op.payload.terminator.operands[0].op, op.payload.arguments[:-1]
    if linalg.REDUCTION in op.iterators or not all(map.is_identity for map in op.maps):
        return
    if inner and inner.name in _POINTWISE and inner.operands in (inputs, inputs[::-1]):
        kind, read = POINTWISE_OPS[_POINTWISE[inner.name]], inner.operands
        if isinstance(inner.results[0].type, FloatType):
            yield Named(kind, {"inputs": [op.inputs[e.index] for e in read], "outputs": op.inits})


def _products(op: linalg.Generic) -> Iterator[Named]:
    dims = contraction_dims(op)
    if not dims or len(dims.batch) > 1 or (len(dims.m), len(dims.n), len(dims.k)) != (1, 1, 1):
        return
    kind = linalg.BatchMatmul if dims.batch else linalg.Matmul
    order = [*dims.batch, *dims.m, *dims.n, *dims.k]
    if len(order) != len(op.iterators):
        return
    loops = dict(zip(kind.loops, order, strict=True))
    for number, (map, layout) in enumerate(zip(op.maps, kind.layouts, strict=True)):
        transposed = layout[:-2] + layout[:-3:-1] if number < op.num_inputs else layout
        allowed = [tuple(loops[letter] for letter in axes) for axes in (layout, transposed)]
        if map.positions not in allowed:
            return
    renamed = [Dim(order.index(loop)) for loop in range(len(order))]
    maps = [map.substitute(renamed, (), len(order), 0) for map in op.maps]
    fields = _operands(op) | {"indexing_maps": maps}
    if _computes(op, kind, {}):
        yield Named(kind, fields, order)
    if _computes(op, kind, {"cast": TypeFn.encode("cast_unsigned")}):
        yield Named(kind, fields | {"cast": "cast_unsigned"}, order)


@cache
def _windowed_kinds() -> list[type[linalg.Windowed]]:
    return [kind for kind in registry.ops.values() if issubclass(kind, linalg.Windowed)]


def _windows(op: linalg.Generic) -> Iterator[Named]:
    ranks = [len(map.results) for map in op.maps]
    for kind in _windowed_kinds():
        if ranks != [len(layout) for layout in kind.layouts] or not (loops := _lettered(op, kind)):
            continue
        steps = _window_steps(op.maps[0], kind.layouts[0], loops)
        if steps and _computes(op, kind, {}):
            is_adjustable = "strides" in kind.schema.own_keys
            if is_adjustable or {*steps["strides"], *steps["dilations"]} == {1}:
                order = [loops[letter] for letter in kind.loops]
                yield Named(kind, _operands(op) | (steps if is_adjustable else {}), order)


def _lettered(op: linalg.Generic, kind: type[linalg.Windowed]) -> dict[str, int] | None:
    """The loop for each letter, if the filter, the output and the iterators fit the kind."""
    loops: dict[str, int] = {}
    for layout, map in zip(kind.layouts[1:], op.maps[1:], strict=True):
        for letter, loop in zip(layout, map.positions, strict=True):
            if loop is None or loops.setdefault(letter, loop) != loop:
                return None
    if sorted(loops.values()) != list(range(len(op.iterators))):
        return None
    parallel = {letter for letter, loop in loops.items() if op.iterators[loop] == linalg.PARALLEL}
    return loops if parallel == set(kind.layouts[-1]) else None


def _window_steps(
    image: AffineMap, layout: str, loops: Mapping[str, int]
) -> dict[str, list[int]] | None:
    steps: dict[str, list[int]] = {"strides": [], "dilations": []}
    for letter, index in zip(layout, image.results, strict=True):
        if letter.upper() not in loops:
            if index is not Dim(loops[letter]):
                return None
            continue
        factors = flatten(index) or {}
        stride, dilation = (factors.get(Dim(loops[each]), 0) for each in (letter, letter.upper()))
        if len(factors) != 2 or min(stride, dilation) < 1:
            return None
        steps["strides"].append(stride)
        steps["dilations"].append(dilation)
    return steps


def _computes(op: linalg.Generic, kind: type[Implied], attributes: dict[str, Attribute]) -> bool:
    """Whether the body that `kind` would have gives the same expression as that of `op`."""
    try:
        model = kind.recipe_for(op.operand_types, attributes).build(op.location)
    except NoBodyError:
        return False
    ours, theirs = (_expression(body.terminator.operands[0], body) for body in (op.payload, model))
    return ours == theirs


def _expression(value: Value, body: Block) -> object:
    op = value.op
    if value.block is not body or op is None:
        return value.index if value.block is body else value
    operands = [_expression(each, body) for each in op.operands]
    meaning = {entry for entry in op.attributes.items() if entry[0] not in _PERMISSIONS}
    commutes = Commutative in op.traits or op.name in ("complex.add", "complex.mul")
    return op.name, value.type, frozenset(meaning), (frozenset if commutes else tuple)(operands)
