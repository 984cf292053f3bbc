"""The rules that vectorize everything static inside an op, and tidy the result."""

from __future__ import annotations

from transformd.interpreter.build.vectors import poison
from transformd.interpreter.canonical.tensor.of_vectors import write_into_destination
from transformd.interpreter.canonical.vector.transfers import overwritten_write, read_of_written_box
from transformd.interpreter.legality.narrow_vectors import assume_unpacked
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.pattern_sets import insertions, subsets
from transformd.interpreter.transforms.vector_patterns import (
    reduction_to_contract,
    sink,
    transfer_permutations,
)
from transformd.interpreter.transforms.vector_patterns.contractions import OF_EXTENSIONS
from transformd.interpreter.transforms.vectorize import Request, Vectorization, pads, vectorize
from transformd.interpreter.transforms.vectorize.request import is_lane_type
from transformd.interpreter.transforms.vectorize.transfers import as_vector, origin, scalar_of
from transformd.ir.core import DenseElementsAttr, MemRefType, Operation
from transformd.ir.dialects import arith, memref, tensor, vector
from transformd.ir.dialects.vector import Extent, vector_of
from transformd.ir.rewrite import Rewriter, RuleTable

_FORWARDING = RuleTable()
_FORWARDING.on(vector.TransferRead)(read_of_written_box)
_FORWARDING.on(vector.TransferWrite)(overwritten_write)
_FORWARDING.on(tensor.InsertSlice)(write_into_destination)

_LOWERINGS = RuleTable()


@_LOWERINGS.on(vector.Step)
def step_as_constant(op: vector.Step, rewriter: Rewriter) -> bool:
    """step -> [0, 1, ...], unless it is scalable"""
    type = op.result.type
    if type.is_scalable:
        return False
    rewriter.budget.reserve_ops(type.count, op.location)
    rewriter.replace_with(
        op,
        arith.Constant,
        value=DenseElementsAttr.from_scalars(type, range(type.count)),
        result=type,
    )
    return True


@_LOWERINGS.on(memref.Copy)
def copy_through_vector(op: memref.Copy, rewriter: Rewriter) -> bool:
    """copy(x, y) -> write(read(x), y), for static shapes"""
    source, target = op.operands
    type = source.type
    if not all(isinstance(each, MemRefType) and each.is_static for each in op.operand_types):
        return False
    assert isinstance(type, MemRefType)
    if not is_lane_type(type.element) or not type.count:
        return False
    indices = origin(rewriter, source)
    read = rewriter.create(
        vector.TransferRead,
        base=source,
        indices=indices,
        padding=poison(rewriter, type.element),
        result=vector_of(map(Extent, type.shape), type.element),
    )
    assume_unpacked(rewriter, [read])
    value = as_vector(rewriter, scalar_of(rewriter, read.result))
    rewriter.replace_with(op, vector.TransferWrite, value=value, base=target, indices=indices)
    return True


def rules(
    request: Request,
    refusals: dict[Operation, str | None],
    *,
    permutations: bool,
    contractions: bool,
    extensions: bool,
    padding: bool,
) -> RuleTable:
    """`refusals` is filled in for each op that is tried: why it stays, or None if it went."""

    def vectorize_static(op: Operation, rewriter: Rewriter) -> bool:
        """op -> write(f(read(operands))), wherever its shapes give the vector sizes"""
        try:
            vectorize(rewriter, op, request)
        except CannotApply as reason:
            refusals[op] = str(reason)
            return False
        refusals[op] = None
        return True

    chosen = (
        (permutations, transfer_permutations.RULES),
        (contractions, reduction_to_contract.RULES),
        (True, sink.RULES),
        (True, _FORWARDING),
        (True, subsets.INTO_TRANSFERS),
        (True, _LOWERINGS),
        (extensions, OF_EXTENSIONS),
        (padding, pads.RULES),
        (padding, insertions.OF_PAD),
    )
    table = RuleTable(*[each for is_wanted, each in chosen if is_wanted])
    table.on(Vectorization, benefit=0)(vectorize_static)
    return table
