"""Whatever only moves the elements of a `tensor.empty` has no contents either."""

from __future__ import annotations

from functools import partial

from transformd.interpreter.build.casts import replace_by_cast
from transformd.interpreter.build.shapes import result_sizes, shaped_type
from transformd.ir.core import Operation
from transformd.ir.define import split_mixed
from transformd.ir.dialects import linalg, tensor
from transformd.ir.rewrite import Rewriter, RuleTable

OF_RELAYOUTS = RuleTable()


def _become_empty(op: Operation, rewriter: Rewriter) -> bool:
    (result,) = op.results
    sizes = result_sizes(rewriter, result)
    assert sizes is not None
    shape, dynamic = split_mixed(sizes)
    type = shaped_type(result).with_shape(shape)
    replace_by_cast(
        rewriter, op, rewriter.create(tensor.Empty, dynamic_sizes=dynamic, result=type).result
    )
    return True


def part_of_empty(op: Operation, rewriter: Rewriter, *, single_use: bool) -> bool:
    """extract_slice(empty) -> empty, and reshape(empty) -> empty"""
    source = op.operands[0]
    if not source.defined_by(tensor.Empty) or (single_use and not source.has_one_use):
        return False
    return _become_empty(op, rewriter)


def concat_of_empties(op: tensor.Concat, rewriter: Rewriter) -> bool:
    """concat(empty, empty) -> empty"""
    return all(value.defined_by(tensor.Empty) for value in op.inputs) and _become_empty(
        op, rewriter
    )


def of_tensor_ops(*, single_use: bool) -> RuleTable:
    table = RuleTable()
    parts = tensor.ExtractSlice, tensor.ExpandShape, tensor.CollapseShape
    table.on(*parts)(partial(part_of_empty, single_use=single_use))
    table.on(tensor.Concat)(concat_of_empties)
    return table


@OF_RELAYOUTS.on(linalg.Relayout)
def relayout_of_empty(op: linalg.Relayout, rewriter: Rewriter) -> bool:
    """pack(empty, y) -> y, if it adds no padding; and unpack(empty, y) -> y"""
    chain: list[linalg.Relayout] = []
    link: linalg.Relayout | None = op
    while link and link.block is op.block and _moves_nothing(link):
        chain.append(link)
        link = link.dest.defined_by(linalg.Relayout)
    for link in reversed(chain):  # oldest first, or the uses of each would move once for every link
        rewriter.replace(link, [link.dest])
    return bool(chain)


def _moves_nothing(op: linalg.Relayout) -> bool:
    is_padded = isinstance(op, linalg.Pack) and op.padding_value is not None
    return isinstance(op.source.op, tensor.Empty) and not is_padded
