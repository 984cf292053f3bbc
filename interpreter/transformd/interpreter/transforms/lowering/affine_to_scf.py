"""Replaces each affine op by arith, memref, scf and vector ops. The rules are for `convert`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from transformd.interpreter.build.arithmetic import binary
from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.transforms.affine_expansion import expand
from transformd.interpreter.transforms.lowering.affine_indices import delinearized, linearized
from transformd.ir.core import I1, AffineMap, Block, IntegerAttr, Operation, Region, Value
from transformd.ir.core.affine_expr import Binary, Constant
from transformd.ir.define import Op
from transformd.ir.dialects import affine, arith, memref, scf, vector
from transformd.ir.interfaces.reduction import Combining
from transformd.ir.rewrite import Point, Rewriter, RuleTable

RULES = RuleTable()
RULES.on(affine.DelinearizeIndex)(delinearized)
RULES.on(affine.LinearizeIndex)(linearized)

_COMBINERS: dict[str, type[Op]] = {
    "addf": arith.AddF,
    "addi": arith.AddI,
    "andi": arith.AndI,
    "maximumf": arith.MaximumF,
    "maxnumf": arith.MaxNumF,
    "maxs": arith.MaxSI,
    "maxu": arith.MaxUI,
    "minimumf": arith.MinimumF,
    "minnumf": arith.MinNumF,
    "mins": arith.MinSI,
    "minu": arith.MinUI,
    "mulf": arith.MulF,
    "muli": arith.MulI,
    "ori": arith.OrI,
    "xori": arith.XOrI,
}


def _results(rewriter: Rewriter, op: Operation, map: AffineMap, of: Sequence[Value]) -> list[Value]:
    for result in map.results:
        for part in result.walk():
            if not isinstance(part, Binary) or part.operator in ("+", "*"):
                continue
            if isinstance(part.rhs, Constant) and part.rhs.value <= 0:
                what = "modulo" if part.operator == "mod" else "division"
                raise op.bare_error(f"{what} by non-positive value is not supported")
    return [expand(rewriter, map, of, number) for number in range(len(map.results))]


def _extremum(
    rewriter: Rewriter, op: Operation, kind: type[Op], map: AffineMap, of: Sequence[Value]
) -> Value:
    return reduce(lambda a, b: binary(rewriter, kind, a, b), _results(rewriter, op, map, of))


@RULES.on(affine.Apply)
def lower_apply(op: affine.Apply, rewriter: Rewriter) -> list[Value]:
    return _results(rewriter, op, op.map, op.operands)


@RULES.on(affine.Min, affine.Max)
def lower_extremum(op: affine.Extremum, rewriter: Rewriter) -> list[Value]:
    kind = arith.MinSI if isinstance(op, affine.Min) else arith.MaxSI
    return [_extremum(rewriter, op, kind, op.map, op.operands)]


@RULES.on(affine.Yield)
def lower_yield(op: affine.Yield, rewriter: Rewriter) -> list[Value]:
    rewriter.insert(scf.Yield(op.operands))
    return []


@RULES.on(affine.For)
def lower_for(op: affine.For, rewriter: Rewriter) -> list[Value]:
    lower = _extremum(rewriter, op, arith.MaxSI, op.lower_map, op.lower_operands)
    upper = _extremum(rewriter, op, arith.MinSI, op.upper_map, op.upper_operands)
    operands = [lower, upper, index_constant(rewriter, op.step), *op.inits]
    loop = rewriter.insert(scf.For(operands, op.result_types, None, [Region()]))
    rewriter.inline_region(op.body, loop.body)
    return loop.results


@RULES.on(affine.If)
def lower_if(op: affine.If, rewriter: Rewriter) -> list[Value]:
    given, zero = op.condition, index_constant(rewriter, 0)
    holds: Value | None = None
    for constraint, is_equality in zip(given.constraints, given.equalities, strict=True):
        map = AffineMap(given.num_dims, given.num_symbols, (constraint,))
        [value] = _results(rewriter, op, map, op.operands)
        predicate = "eq" if is_equality else "sge"
        test = rewriter.create(arith.CmpI, predicate=predicate, lhs=value, rhs=zero).result
        holds = binary(rewriter, arith.AndI, holds, test) if holds else test
    holds = holds or rewriter.create(arith.Constant, value=IntegerAttr(1, I1), result=I1).result
    branch = rewriter.insert(scf.If([holds], op.result_types, None, [Region(), Region()]))
    for old, new in zip(op.regions, branch.regions, strict=True):
        rewriter.inline_region(old, new)
    return branch.results


@RULES.on(affine.Parallel)
def lower_parallel(op: affine.Parallel, rewriter: Rewriter) -> list[Value]:
    lowers, uppers = [], []
    for lower, upper in zip(op.lower_maps, op.upper_maps, strict=True):
        lowers.append(_extremum(rewriter, op, arith.MaxSI, lower, op.lower_operands))
        uppers.append(_extremum(rewriter, op, arith.MinSI, upper, op.upper_operands))
    steps = [index_constant(rewriter, step) for step in op.steps]
    reductions = [
        _reduction(op, kind, value) for kind, value in zip(op.reductions, op.results, strict=True)
    ]
    inits = [_neutral(rewriter, op, region) for region in reductions]
    loop = scf.Parallel.empty(op.location, lowers, uppers, steps, inits)
    loop.body.take_blocks()
    rewriter.inline_region(op.body, rewriter.insert(loop).body)
    end = loop.body.entry.terminator
    with rewriter.at(Point.before(end), end.location):
        rewriter.create(scf.Reduce, values=end.operands, reductions=reductions)
    rewriter.erase(end)
    return loop.results


def _reduction(op: affine.Parallel, kind: str, result: Value) -> Region:
    if kind not in _COMBINERS:
        raise op.bare_error("Reduction operation type not supported")
    block = Block([result.type] * 2, op.location)
    lhs, rhs = block.arguments
    combined = block.insert(_COMBINERS[kind].build(op.location, lhs=lhs, rhs=rhs))
    block.insert(scf.ReduceReturn.build(op.location, value=combined.results[0]))
    return Region([block])


def _neutral(rewriter: Rewriter, op: affine.Parallel, reduction: Region) -> Value:
    combiner = reduction.entry.first
    model = Combining.of(combiner)
    value = model.neutral() if model else None
    if value is None:
        raise op.bare_error("its reduction has no neutral element in that type")
    return rewriter.create(arith.Constant, value=value, result=value.type).result


@RULES.on(affine.Access)
def lower_access(op: affine.Access, rewriter: Rewriter) -> list[Value]:
    at = _results(rewriter, op, op.map, op.indices)
    new: Operation
    if isinstance(op, affine.Load):
        new = memref.Load([op.memref, *at], op.result_types)
    elif isinstance(op, affine.Store):
        new = memref.Store([op.value, op.memref, *at])
    elif isinstance(op, affine.VectorLoad):
        new = vector.Load.build(base=op.memref, indices=at, result=op.result.type)
    elif isinstance(op, affine.VectorStore):
        new = vector.Store.build(value=op.value, base=op.memref, indices=at)
    else:
        hints = {key: op.attributes[key] for key in ("isWrite", "localityHint", "isDataCache")}
        new = memref.Prefetch([op.memref, *at], (), hints)
    return rewriter.insert(new).results


@RULES.on(affine.DmaStart, affine.DmaWait)
def lower_dma(op: affine.DmaStart | affine.DmaWait, rewriter: Rewriter) -> list[Value]:
    places, counts = op.split_operands()
    *ends, tag = [[each.memref, *_results(rewriter, op, each.map, each.indices)] for each in places]
    if ends:
        rewriter.insert(memref.DmaStart([*ends[0], *ends[1], counts[0], *tag, *counts[1:]]))
    else:
        rewriter.insert(memref.DmaWait([*tag, *counts]))
    return []
