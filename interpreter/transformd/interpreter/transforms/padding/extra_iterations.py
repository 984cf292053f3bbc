"""Whether the iterations that padding adds to a structured op leave its result alone."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.analysis.structured import reduction_combiner
from transformd.interpreter.analysis.traps import is_risky_remainder
from transformd.interpreter.build.rules import folder
from transformd.interpreter.transforms.padding.fillers import constant
from transformd.interpreter.transforms.tiling.combiners import neutral_of
from transformd.ir.core import Attribute, Block, IRMapping, Operation, constant_of
from transformd.ir.dialects import linalg, tensor, ub
from transformd.ir.rewrite import Point, Rewriter


def doubt_about_growing(
    op: linalg.Structured, loops: Sequence[int], fillers: Sequence[Attribute | None]
) -> str | None:
    """What must hold for `loops` to run further over these fillers. None if it is proved."""
    for loop in loops:
        padded = [
            filler if loop in map.positions else None
            for filler, map in zip(fillers, op.maps, strict=True)
        ]
        body = _body_over(op, padded)
        if risky := next(filter(_may_fault, body), None):
            return f"'{risky.name}' is harmless in the iterations that padding adds"
        for init, map in enumerate(op.maps[op.num_inputs :]):
            if loop not in map.positions and not _keeps(op, init, body):
                return f"the padding of loop {loop} adds nothing to result #{init}"
    return None


def reads_padding(op: linalg.Structured, number: int, loops: Sequence[int]) -> bool:
    """Whether what lies in an operand's padding could matter, when `loops` run further."""
    if any(_may_fault(inner) for inner in op.payload):
        return True
    reached = [loop for index in op.maps[number].results for loop in index.dims if loop in loops]
    return any(loop not in map.positions for map in op.maps[op.num_inputs :] for loop in reached)


def _may_fault(op: Operation) -> bool:
    return any(
        isinstance(inner, tensor.Extract)
        or is_risky_remainder(inner)
        or inner.effects()
        or not inner.is_speculatable()
        for inner in op.walk()
    )


def _body_over(op: linalg.Structured, known: Sequence[Attribute | None]) -> Block:
    """A folded copy of the body, in which the inputs that are known are constants."""
    scratch, rewriter, mapping = Block(op.payload.argument_types), Rewriter(), IRMapping()
    rewriter.point = Point.end(scratch)
    for old, new, filler in zip(op.payload.arguments, scratch.arguments, known, strict=True):
        is_known = filler is not ub.POISON and old.index < op.num_inputs
        mapping.values[old] = constant(rewriter, filler, old.type) if filler and is_known else new
    for inner in op.payload:
        for value in (value for each in inner.walk() for value in each.operands):
            if value not in mapping.values and not op.defines_inside(value):
                outer = constant_scalar(value)
                is_scalar = outer is not None and outer.type is value.type
                mapping.values[value] = (
                    constant(rewriter, outer, value.type)
                    if outer and is_scalar
                    else scratch.add_argument(value.type)
                )
        copy = mapping.clone(inner)
        is_foldable = copy.results and not copy.regions and not isinstance(copy, linalg.Index)
        results = (
            folder.insert_folded(rewriter, copy) if is_foldable else rewriter.insert(copy).results
        )
        mapping.values.update(zip(inner.results, results, strict=True))
    return scratch


def _keeps(op: linalg.Structured, init: int, body: Block) -> bool:
    """Whether the folded body gives an init's element back, up to the sign of a zero."""
    carried, yielded = body.arguments[op.num_inputs + init], body.terminator.operands[init]
    if yielded is carried:
        return True
    combiner = yielded.op
    if combiner is None or carried not in combiner.operands or not reduction_combiner(op, init):
        return False
    term = constant_of(combiner.operands[combiner.operands[0] is carried])
    return term is not None and term is neutral_of(combiner)
