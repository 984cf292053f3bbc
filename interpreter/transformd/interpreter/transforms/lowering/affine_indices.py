"""Spells `affine.delinearize_index` and `affine.linearize_index` in arith ops."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from transformd.interpreter.build.arithmetic import binary
from transformd.interpreter.build.indices import index_constant
from transformd.ir.core import Operation, Value
from transformd.ir.define import Op, OpFoldResult
from transformd.ir.dialects import affine, arith
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()

_NSW = frozenset({"nsw"})


def _without_wrap(
    rewriter: Rewriter, kind: type[Op], lhs: Value, rhs: Value, flags: frozenset[str] = _NSW
) -> Value:
    return rewriter.create(kind, lhs=lhs, rhs=rhs, overflow_flags=flags).results[0]


def _strides(rewriter: Rewriter, sizes: Sequence[OpFoldResult], *, unsigned: bool) -> list[Value]:
    """The product of each tail of `sizes`, the longest first."""
    flags = _NSW | {"nuw"} if unsigned else _NSW
    known, unknown, strides = 1, None, []
    for size in reversed(sizes):
        if isinstance(size, int):
            known *= size
        else:
            unknown = _without_wrap(rewriter, arith.MulI, unknown, size, flags) if unknown else size
        if unknown and known == 1:
            strides.append(unknown)
        else:
            number = index_constant(rewriter, known)
            strides.append(
                _without_wrap(rewriter, arith.MulI, unknown, number, flags) if unknown else number
            )
    return strides[::-1]


def _inner_sizes(basis: Sequence[OpFoldResult], digits: int) -> Sequence[OpFoldResult]:
    """The outermost size is optional, and no digit depends on it."""
    return basis[len(basis) - digits + 1 :]


def delinearized(op: affine.DelinearizeIndex, rewriter: Rewriter) -> list[Value]:
    index = op.linear_index
    if len(op.results) == 1:
        return [index]
    strides = _strides(rewriter, _inner_sizes(op.basis, len(op.results)), unsigned=True)
    zero = index_constant(rewriter, 0)

    def modulo(stride: Value) -> Value:
        rest = binary(rewriter, arith.RemSI, index, stride)
        is_negative = rewriter.create(arith.CmpI, predicate="slt", lhs=rest, rhs=zero).result
        raised = _without_wrap(rewriter, arith.AddI, rest, stride)
        return rewriter.create(
            arith.Select, condition=is_negative, true_value=raised, false_value=rest
        ).result

    return [
        binary(rewriter, arith.FloorDivSI, index, strides[0]),
        *(
            binary(rewriter, arith.DivSI, modulo(outer), inner)
            for outer, inner in pairwise(strides)
        ),
        modulo(strides[-1]),
    ]


def linearized(op: affine.LinearizeIndex, rewriter: Rewriter) -> list[Value]:
    """Terms that more loops leave alone are added first, so that their sum can be hoisted."""
    digits = op.multi_index
    if not digits:
        return [index_constant(rewriter, 0)]
    strides = _strides(rewriter, _inner_sizes(op.basis, len(digits)), unsigned=op.disjoint)
    terms = [
        _without_wrap(rewriter, arith.MulI, digit, stride)
        for digit, stride in zip(digits, strides, strict=False)
    ]
    pairs = zip([*terms, digits[-1]], digits, strict=True)
    total, *rest = [term for term, _ in sorted(pairs, key=lambda p: -_invariant_loops(op, p[1]))]
    for term in rest:
        total = _without_wrap(rewriter, arith.AddI, total, term)
    return [total]


def _invariant_loops(user: Operation, value: Value) -> int:
    return sum(1 for op in user.ancestors() if LoopLike.of(op) and not op.defines_inside(value))


@RULES.on(affine.DelinearizeIndex, affine.LinearizeIndex)
def expand_index_op(
    op: affine.DelinearizeIndex | affine.LinearizeIndex, rewriter: Rewriter
) -> bool:
    """linearize and delinearize -> products and sums, or quotients and remainders"""
    if isinstance(op, affine.LinearizeIndex):
        rewriter.replace(op, linearized(op, rewriter))
    else:
        rewriter.replace(op, delinearized(op, rewriter))
    return True
