"""Collapses all the loops of an elementwise op into one."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from transformd.interpreter.build.indices import as_value
from transformd.interpreter.build.rules import create_folded
from transformd.interpreter.build.shapes import as_stated, collapsed, shaped_type
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.reordering import require_permutable
from transformd.interpreter.transforms.tiling.structured import StructuredTiling
from transformd.ir.core import DYNAMIC, AffineMap, IRMapping, MemRefType, Value
from transformd.ir.define import OpFoldResult
from transformd.ir.define.kinds import MapList
from transformd.ir.dialects import arith, linalg, memref, tensor
from transformd.ir.dialects.layouts import is_plain, strided_layout
from transformd.ir.dialects.reassociation import groups_of
from transformd.ir.rewrite import Point, Rewriter


def flatten(rewriter: Rewriter, op: linalg.Structured) -> linalg.Structured:
    """`op` must be elementwise. It is returned as it is if it has at most one loop."""
    if len(op.iterators) <= 1:
        return op
    layout = op.maps[-1]
    for number, (value, map) in enumerate(zip(op.operands, op.maps, strict=True)):
        if map.results and map is not layout:
            raise CannotApply(f"operand #{number} is broadcast or transposed, by `{map.body}`")
        if isinstance(value.type, MemRefType) and not _is_contiguous(value.type):
            raise CannotApply(f"operand #{number}, '{value.type}', may not be contiguous")
    order = [loop for loop in layout.positions if loop is not None]
    require_permutable(rewriter, op, order)
    extents = StructuredTiling(op).domain(rewriter)
    operands = [
        _flat(rewriter, value) if map.results else value
        for value, map in zip(op.operands, op.maps, strict=True)
    ]
    flat = rewriter.insert(_on_one_loop(op, operands))
    if op.has_index_semantics:
        _recover_indices(rewriter, flat, order, extents)
    sizes, groups = [extents[loop] for loop in order], groups_of([len(order)])
    results = [
        rewriter.create(
            tensor.ExpandShape,
            src=new,
            reassociation=groups,
            output_shape=as_stated(rewriter, sizes, shaped_type(old).shape),
            result=old.type,
        ).result
        for old, new in zip(op.results, flat.results, strict=True)
    ]
    rewriter.replace(op, results)
    return flat


def _is_contiguous(type: MemRefType) -> bool:
    """Whether the elements lie evenly spaced, in row-major order."""
    if is_plain(type):
        return True
    layout = strided_layout(type)
    if layout is None:
        return False
    spread = [axis for axis in zip(type.shape, layout.strides, strict=True) if axis[0] != 1]
    return all(
        DYNAMIC not in (outer, size, stride) and outer == size * stride
        for (_, outer), (size, stride) in pairwise(spread)
    )


def _flat(rewriter: Rewriter, value: Value) -> Value:
    type = shaped_type(value)
    groups = groups_of([type.rank])
    if isinstance(type, MemRefType):
        line = memref.CollapseShape.collapsed_type(type, groups)
        return rewriter.create(
            memref.CollapseShape, src=value, reassociation=groups, result=line
        ).result
    return collapsed(rewriter, value, groups)


def _on_one_loop(op: linalg.Structured, operands: Sequence[Value]) -> linalg.Structured:
    """An op keeps its name unless that fixes its rank."""
    inputs, inits = operands[: op.num_inputs], operands[op.num_inputs :]
    maps = [AffineMap.selecting(1, [0] if map.results else []) for map in op.maps]
    keeps_name = isinstance(op, linalg.Pointwise | linalg.Map | linalg.Elementwise)
    if keeps_name and not isinstance(op, linalg.FillRng2D):
        flat = IRMapping().clone(op, operands, [init.type for init in inits[: len(op.results)]])
        if isinstance(flat, linalg.Elementwise):
            flat.attributes["indexing_maps"] = MapList.encode(tuple(maps))
        return flat
    op.regions[0].expand()
    body = IRMapping().clone_region(op.regions[0])
    body.is_implied = False
    return linalg.Generic.of(inputs, inits, maps, [linalg.PARALLEL], body, op.location)


def _recover_indices(
    rewriter: Rewriter,
    flat: linalg.Structured,
    order: Sequence[int],
    extents: Sequence[OpFoldResult],
) -> None:
    """Gives each `linalg.index` its digit of the one index that is left."""
    stale = [op for op in flat.payload if isinstance(op, linalg.Index)]
    digits: dict[int, Value] = {}
    with rewriter.at(Point.start(flat.payload)):
        rest: Value = rewriter.create(linalg.Index, dim=0).result
        for loop in reversed(order[1:]):
            extent = as_value(rewriter, extents[loop])
            digits[loop] = create_folded(rewriter, arith.RemSI, lhs=rest, rhs=extent)
            rest = create_folded(rewriter, arith.DivSI, lhs=rest, rhs=extent)
    digits[order[0]] = rest
    for index in stale:
        rewriter.replace(index, [digits[index.dim]])
