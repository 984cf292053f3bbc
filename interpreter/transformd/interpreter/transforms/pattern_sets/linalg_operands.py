"""Rids linalg ops of operands that add nothing, and of additions that an init can do."""

from __future__ import annotations

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.analysis.structured import is_contraction, reduction_combiner
from transformd.ir.core import AffineMap, Value
from transformd.ir.core.dominance import Dominance
from transformd.ir.dialects import linalg
from transformd.ir.dialects.linalg.loop_bounds import loop_sources
from transformd.ir.dialects.slicing import without
from transformd.ir.rewrite import Rewriter, RuleTable

UNNECESSARY_INPUTS = RuleTable()
ADD_INTO_DEST = RuleTable()


@UNNECESSARY_INPUTS.on(linalg.Generic)
def drop_spare_inputs(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(x, x, unread) -> generic(x), as long as each loop still has an extent"""
    arguments = op.payload.arguments
    first: dict[tuple[Value, AffineMap], int] = {}
    dropped: list[int] = []
    for number, key in enumerate(zip(op.inputs, op.maps, strict=False)):
        others = without(op.maps, [*dropped, number])
        if not op.payload_uses(number) and others and loop_sources(others) is not None:
            dropped.append(number)
        elif first.setdefault(key, number) != number:
            rewriter.replace_uses(arguments[number], arguments[first[key]])
            dropped.append(number)
    if dropped:
        rewriter.set_arguments(op.payload, without(arguments, dropped))
        rewriter.update(
            op, inputs=without(op.inputs, dropped), indexing_maps=without(op.maps, dropped)
        )
    return bool(dropped)


@UNNECESSARY_INPUTS.on(linalg.Generic)
def read_init_for_input(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """An input that is also an init is read as the init, if no element is written twice."""
    keys, arguments = list(zip(op.operands, op.maps, strict=True)), op.payload.arguments
    inits = {keys[n]: arguments[n] for n in op.init_positions() if op.maps[n].is_permutation}
    twins = [n for n in range(op.num_inputs) if keys[n] in inits and op.payload_uses(n)]
    for number in twins:
        rewriter.replace_uses(arguments[number], inits[keys[number]])
    if twins:
        rewriter.modified(op)
    return bool(twins)


def _is_zero(value: Value) -> bool:
    while isinstance(value.op, linalg.Fill | linalg.Copy):
        value = value.op.operands[0]
    number = constant_scalar(value)
    return number is not None and number.value == 0


def _can_absorb(add: linalg.Pointwise, product: Value, term: Value) -> bool:
    op = product.defined_by(linalg.Structured)
    if op is None or not product.has_one_use or not is_contraction(op) or not _is_zero(op.inits[0]):
        return False
    combiner, addition = reduction_combiner(op), add.payload.terminator.operands[0].op
    loops = [loop for loop in op.maps[-1].positions if loop is not None]
    return (
        combiner is not None
        and type(combiner) is type(addition)
        and loops == sorted(loops)
        and product.type is term.type is add.results[0].type
        and Dominance().is_available(term, op)
    )


@ADD_INTO_DEST.on(linalg.Add)
def add_into_contraction(op: linalg.Pointwise, rewriter: Rewriter) -> bool:
    """add(contraction(a, b, zeros), c) -> contraction(a, b, c)"""
    if not op.results:
        return False
    for term, product in op.inputs, op.inputs[::-1]:
        if product.op and _can_absorb(op, product, term):
            rewriter.set_operand(product.op, 2, term)
            rewriter.replace(op, [product])
            return True
    return False
