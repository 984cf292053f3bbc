"""Rids a `linalg.generic` of the operands and results that it can do without."""

from __future__ import annotations

from collections.abc import Collection

from transformd.interpreter.analysis.bounds import constant_lower_bound
from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.analysis.value_bounds import Size
from transformd.interpreter.build.shapes import sizes_of
from transformd.interpreter.transforms.elementwise.fusion import gives_every_extent
from transformd.ir.core import DYNAMIC, AffineMap, RankedTensorType, Region, Value
from transformd.ir.core.affine_expr import Constant
from transformd.ir.define import split_mixed
from transformd.ir.dialects import arith, linalg, tensor
from transformd.ir.dialects.slicing import without
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()


@RULES.on(linalg.Generic)
def read_filled_value(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(fill(v)) reads v itself"""
    changed = False
    for value, argument in zip(op.inputs, op.payload.arguments, strict=False):
        fill = value.op
        if isinstance(fill, linalg.Fill) and argument.uses:
            rewriter.replace_uses(argument, fill.operands[0])
            changed = True
    return changed


@RULES.on(linalg.Generic)
def inline_uniform_constant(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(a splat or scalar constant, xs) -> generic(xs), whose body has the scalar"""
    if not op.results:
        return False
    for value, argument in zip(op.inputs, op.payload.arguments, strict=False):
        scalar = constant_scalar(value)
        if scalar is None or scalar.type is not argument.type:
            continue
        if not gives_every_extent(without(op.maps, [argument.index]), len(op.iterators)):
            return False
        constant = rewriter.create(arith.Constant, value=scalar, result=scalar.type)
        rewriter.replace_uses(argument, constant.result)
        _drop(rewriter, op, [argument.index], {}, keep_attributes=False)
        return True
    return False


@RULES.on(linalg.Generic)
def forget_overwritten_init(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(xs, y) -> generic(xs, empty), if it writes all of y and reads none"""
    changed = False
    for position in op.init_positions():
        init = op.operands[position]
        type = init.type
        if isinstance(init.op, tensor.Empty) or not isinstance(type, RankedTensorType):
            continue
        if op.payload_uses(position) or _is_sparse(type) or not _writes_all(op, position):
            continue
        shape, dynamic = split_mixed(sizes_of(rewriter, init))
        empty = rewriter.create(tensor.Empty, dynamic_sizes=dynamic, result=type.with_shape(shape))
        rewriter.set_operand(op, position, empty.result)
        changed = True
    return changed


def _is_sparse(type: RankedTensorType) -> bool:
    return type.encoding is not None and "sparse_tensor." in str(type.encoding)


def _writes_all(op: linalg.Generic, position: int) -> bool:
    map, shape = op.maps[position], linalg.shape_of(op.operands[position].type)
    pairs = zip(map.results, shape, strict=True)
    moving = map.with_results(r for r, size in pairs if r is not Constant(0) or size != 1)
    return moving.is_projected_permutation and all(
        _runs(op, loop) for loop in range(map.num_dims) if loop not in moving.positions
    )


def _runs(op: linalg.Generic, loop: int) -> bool:
    if (extent := op.static_loop_ranges[loop]) != DYNAMIC:
        return extent > 0
    number, axis = op.loop_sources[loop]
    return (constant_lower_bound(Size(op.operands[number], axis)) or 0) > 0


@RULES.on(linalg.Generic)
def drop_spare_operands(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """Drops unread and repeated inputs and dead and repeated results, while loops keep extents."""
    arguments, yielded, maps = op.payload.arguments, op.payload.terminator.operands, op.maps
    inputs, dropped = op.num_inputs, list[int]()
    first: dict[tuple[Value, AffineMap, Value | None], int] = {}
    twins: dict[int, int] = {}
    for position in range(len(arguments) if op.results else inputs):
        is_input, argument = position < inputs, arguments[position]
        is_dead = not argument.uses if is_input else _is_dead_result(op, position - inputs)
        if is_dead and gives_every_extent(without(maps, [*dropped, position]), len(op.iterators)):
            dropped.append(position)
            continue
        key = (
            op.operands[position],
            maps[position],
            None if is_input else yielded[position - inputs],
        )
        twin = first.setdefault(key, position)
        if twin != position and (is_input or not argument.uses):
            twins[position] = twin
            dropped.append(position)
    if dropped:
        _drop(rewriter, op, dropped, twins, keep_attributes=True)
    return bool(dropped)


def _is_dead_result(op: linalg.Generic, number: int) -> bool:
    argument = op.payload.arguments[op.num_inputs + number]
    is_passed_on = argument.has_one_use and op.payload.terminator.operands[number] is argument
    return not op.results[number].uses and (not argument.uses or is_passed_on)


def _drop(
    rewriter: Rewriter,
    op: linalg.Generic,
    dropped: Collection[int],
    twins: dict[int, int],
    *,
    keep_attributes: bool,
) -> None:
    """`twins` maps a dropped operand to the one that stands in for it."""
    body, inputs = op.payload, op.num_inputs
    results = [position - inputs for position in dropped if position >= inputs]
    new = linalg.Generic.of(
        without(op.inputs, dropped),
        without(op.inits, results),
        without(op.maps, dropped),
        op.iterators,
        Region(),
        extra=op.discardable if keep_attributes else None,
    )
    for key in ("doc", "library_call"):
        if keep_attributes and key in op.attributes:
            new.attributes[key] = op.attributes[key]
    rewriter.inline_region(op.body, rewriter.insert(new).body)
    for position, twin in twins.items():
        rewriter.replace_uses(body.arguments[position], body.arguments[twin])
    if results:
        rewriter.set_operands(body.terminator, without(body.terminator.operands, results))
    rewriter.set_arguments(body, without(body.arguments, dropped))
    made = dict(zip(without(range(len(op.results)), results), new.results, strict=True))
    rewriter.replace(
        op,
        [made.get(twins.get(r.index + inputs, r.index + inputs) - inputs, r) for r in op.results],
    )


@RULES.on(linalg.Generic)
def drop_dead_accumulation(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """An op that only feeds its own init, whose result nobody uses, is not needed."""
    changed = False
    for result in op.results:
        argument = op.payload.arguments[op.num_inputs + result.index]
        if result.uses or not argument.has_one_use:
            continue
        [step], value = argument.uses, op.payload.terminator.operands[result.index]
        if step.results == [value] and value.has_one_use and not step.effects():
            rewriter.replace(step, [argument])
            changed = True
    return changed
