"""Divides a payload into kernels: groups of linalg ops that one library schedule fuses."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeGuard

from transformd.interpreter.analysis.structured import reduction_combiner
from transformd.interpreter.executor.cutouts import backward_slice, cut_out
from transformd.interpreter.transforms.tiling.combiners import neutral_of
from transformd.ir.core import (
    DYNAMIC,
    AffineMap,
    Diagnostic,
    FloatType,
    IntegerType,
    Operation,
    ShapedType,
    StringAttr,
    Value,
)
from transformd.ir.core.traits import ConstantLike
from transformd.ir.dialects import func, linalg, tensor
from transformd.ir.dialects.linalg.loop_bounds import scalar_of, shape_of
from transformd.ir.dialects.linalg.structured import PARALLEL, Structured

_MOST_LOOPS = 6

# By the kinds of the loops, and the loops that index the right operand and the output.
_CONTRACTIONS = {
    ("ppr", (2, 1), (0, 1)): ("matmul", "matmul"),
    ("ppr", (1, 2), (0, 1)): ("matmul", "matmul_transposed"),
    ("pppr", (0, 3, 2), (0, 1, 2)): ("matmul", "batch_matmul"),
    ("pppr", (0, 2, 3), (0, 1, 2)): ("matmul", "batch_matmul_transposed"),
    ("pppprrr", (4, 5, 6, 3), (0, 1, 2, 3)): ("convolution", "conv_2d_nhwc_hwcf"),
    ("pppprrr", (3, 4, 5, 6), (0, 1, 2, 3)): ("convolution", "conv_2d_nhwc_fhwc"),
    ("pppprrr", (1, 4, 5, 6), (0, 1, 2, 3)): ("convolution", "conv_2d_nchw_fchw"),
}


@dataclass
class Kernel:
    family: str
    sequence: str
    op: Structured
    last: Structured
    producers: list[Structured] = field(default_factory=list)
    """Every op of the kernel but `last`."""
    order: Sequence[int] = ()
    """The order that `op`'s loops need first, if the schedule asks for one."""

    @property
    def title(self) -> str:
        sizes = "x".join(map(str, self.op.static_loop_ranges))
        others = f" + {len(self.producers)} fused" if self.producers else ""
        return f"{self.op.name} {sizes}{others}"

    @property
    def iterations(self) -> int:
        return sum(math.prod(op.static_loop_ranges) for op in (self.last, *self.producers))

    def alone(self) -> tuple[func.Func, Kernel]:
        """A function that holds a copy of this kernel, and that copy."""
        own = {self.last, *self.producers}

        def is_argument(value: Value) -> bool:
            op = value.op
            is_scalar = op and ConstantLike in op.traits and not isinstance(value.type, ShapedType)
            return not (
                op in own or is_scalar or (isinstance(op, tensor.Empty) and not op.operands)
            )

        ops, free = backward_slice(self.last.results, is_argument)
        function = cut_out(ops, [[each] for each in free], self.last.results, self.last)
        function.block, function.attributes["sym_name"] = None, StringAttr("kernel")
        pairs = zip(ops, function.body.entry, strict=False)
        copies = {op: copy for op, copy in pairs if isinstance(copy, Structured)}
        producers = [copies[each] for each in self.producers]
        return function, replace(
            self, op=copies[self.op], last=copies[self.last], producers=producers
        )


def find(root: Operation) -> tuple[list[Kernel], list[Structured]]:
    """The kernels, and the linalg ops that no schedule covers."""
    ops = [op for op in root.walk() if isinstance(op, Structured)]
    free = dict.fromkeys(op for op in ops if _is_static(op))
    kernels = [kernel for op in free if (kernel := _contraction(op) or _reduction(op))]
    for kernel in kernels:
        del free[kernel.op]
    for kernel in kernels:
        while not kernel.order and (follower := _follower(kernel.last, free)):
            del free[follower]
            kernel.producers.append(kernel.last)
            kernel.last = follower
    for kernel in kernels:
        _take_feeders(kernel, free)
    for op in reversed([*free]):
        if op in free and _is_elementwise(op) and len(op.iterators) <= _MOST_LOOPS:
            del free[op]
            kernels.append(Kernel("elementwise", "elementwise", op, op))
            _take_feeders(kernels[-1], free)
    covered = {op for kernel in kernels for op in (kernel.last, *kernel.producers)}
    return kernels, [op for op in ops if op not in covered]


def nothing_found(root: Operation) -> Diagnostic:
    return Diagnostic(
        "error",
        "the library has no schedule for any op of this payload",
        root.location,
        help="it covers linalg ops on tensors of static sizes: for anything else, give a script",
    )


def _is_static(op: Structured) -> bool:
    """With one result, on tensors of plain numbers, none of them empty."""
    sizes = [size for each in op.operand_types for size in shape_of(each)]
    return (
        op.has_tensor_semantics
        and len(op.results) == 1
        and op.is_used
        and bool(op.iterators)
        and not {DYNAMIC, 0} & {*sizes}
        and isinstance(scalar_of(op.results[0].type), FloatType | IntegerType)
        and not op.enclosing(Structured)
    )


def _contraction(op: Structured) -> Kernel | None:
    if op.num_inputs != 2:
        return None
    left, right, output = op.maps
    kinds = "".join(each[0] for each in op.iterators)
    found = _CONTRACTIONS.get((kinds, right.positions, output.positions))  # type: ignore[arg-type]
    columns = {*right.positions} & {*output.positions}
    used = {dim for each in left.results for dim in each.dims}
    if not found or len(columns - used) != 1 or op.has_index_semantics:
        return None
    # With one row or one column, nothing that is packed would be used twice.
    is_thin = found[0] == "matmul" and 1 in op.static_loop_ranges[-3:-1]
    return None if is_thin else Kernel(*found, op, op)


def _reduction(op: Structured) -> Kernel | None:
    extents = op.static_loop_ranges
    parallel = [n for n, kind in enumerate(op.iterators) if kind == PARALLEL]
    if len(parallel) == len(extents) or len(extents) > _MOST_LOOPS or not op.num_inputs:
        return None
    largest = max(range(op.num_inputs), key=lambda n: math.prod(shape_of(op.operands[n].type)))
    walked = [n for each in reversed(op.maps[largest].results) for n in sorted(each.dims)]
    first = next((n for n in walked if extents[n] > 1), None)
    if first is None:
        return None
    others = sorted((n for n in parallel if n != first), key=lambda n: extents[n] == 1)
    order = [first, *others, *(n for n in range(len(extents)) if n not in [first, *others])]
    if first in parallel:
        sequence = "reduce_windows" if others and extents[others[0]] > 1 else "reduce_columns"
    elif not (combiner := reduction_combiner(op, 0)) or neutral_of(combiner) is None:
        # It cannot be split into lanes.
        return None
    else:
        sequence = "reduce_rows" if others else "reduce_all"
    return Kernel("reduction", sequence, op, op, order=order)


def _is_elementwise(op: Structured) -> bool:
    """Each iteration gives one element, and a tile reads a box of each input."""
    return (
        {*op.iterators} == {PARALLEL}
        and op.maps[-1].is_permutation
        and all(not each.dims or each.size == 1 for map in op.maps for each in map.results)
    )


def _only_user(op: Operation) -> Operation | None:
    """Fusing makes a copy of the op for each use, even for two uses by one op."""
    result = op.results[0]
    return result.users[0] if result.has_one_use and result.users[0].block is op.block else None


def _maps_of(user: Structured, value: Value) -> Iterator[AffineMap]:
    return (map for map, each in zip(user.maps, user.operands, strict=True) if each is value)


def _reads_in_place(user: Structured, value: Value) -> bool:
    """Iteration (i, j) reads element (i, j), so fusing computes no element twice."""
    extents = user.static_loop_ranges
    return shape_of(value.type) == extents and all(
        position == n or extents[n] == 1
        for map in _maps_of(user, value)
        for n, position in enumerate(map.positions)
    )


def _follower(op: Structured, free: dict[Structured, None]) -> Structured | None:
    user = _only_user(op)
    if not _is_free(user, free) or isinstance(user, linalg.Copy):  # a schedule adds its own
        return None
    return user if user.maps[-1].is_identity and _reads_in_place(user, op.results[0]) else None


def _is_free(op: Operation | None, free: dict[Structured, None]) -> TypeGuard[Structured]:
    return isinstance(op, Structured) and op in free and _is_elementwise(op)


def _take_feeders(kernel: Kernel, free: dict[Structured, None]) -> None:
    """The elementwise ops that feed only this kernel. Of a sum, only the initial value is fused."""
    pending = [kernel.last, *kernel.producers]
    for user in pending:
        is_sum = {*user.iterators} != {PARALLEL}
        for value in user.inits if is_sum else user.operands:
            op = value.op
            is_own = _is_free(op, free) and _only_user(op) is user and op.maps[-1].is_identity
            if is_own and isinstance(op, Structured) and (is_sum or _reads_in_place(user, value)):
                del free[op]
                kernel.producers.append(op)
                pending.append(op)
