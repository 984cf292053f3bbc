"""Follows where tensors will lie in memory once they are bufferized.

A tensor runs as a value, which hides two faults: its buffer ends while it is still needed, or a
gather counts across its rows though it is a slice with gaps between them.
"""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from transformd.interpreter.executor.buffers import Buffer, Storage, has_gaps, row_major
from transformd.interpreter.executor.faults import Fault
from transformd.interpreter.executor.rules import Run
from transformd.interpreter.executor.values import Datum, Partial, Shape
from transformd.interpreter.transforms.bufferization.analysis import Analysis
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow, Program, Use
from transformd.interpreter.transforms.bufferization.interface import is_tensor
from transformd.interpreter.transforms.bufferization.options import Options
from transformd.ir.core import InvalidIR, Operation, Value
from transformd.ir.core.traits import Terminator
from transformd.ir.dialects import bufferization, func, memref, vector
from transformd.ir.interfaces.call import CallLike
from transformd.ir.interfaces.subset import SubsetOp

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


class Home(NamedTuple):
    storage: Storage | None
    """None for a buffer that bufferization is yet to make."""
    strides: Shape
    is_writable: bool = True
    """False where a caller would give a copy to a callee that writes."""


def may_dangle(functions: Sequence[Operation]) -> bool:
    """Whether they make a tensor from a buffer, and some buffer of theirs ends."""
    ops = [op for each in functions for op in each.walk()]
    return any(isinstance(op, bufferization.ToTensor) for op in ops) and any(
        isinstance(op, memref.Alloca) or "free" in op.effects() for op in ops if not op.regions
    )


def gathered_views(function: Operation) -> set[Value]:
    """The tensors through which gaps between rows may reach a gather or a scatter."""
    kinds = vector.Gather | vector.Scatter
    ops = (op for op in function.walk() if isinstance(op, kinds))
    bases: list[Value] = [op.base for op in ops if len(op.offsets) > 1 and is_tensor(op.base)]
    if not bases:
        return set()
    flow, found = Dataflow(function, _program()), set[Value]()
    for base in bases:
        chain = [base]
        for value in chain:
            chain += [use.value for use in flow.sources(value) if use.value not in chain]
        if any(isinstance(each.op, bufferization.ToTensor) or _slice(each.op) for each in chain):
            found.update(chain)
    return found


def _program() -> Program:
    return Program(Options(bufferize_function_boundaries=True))


def _slice(op: Operation | None) -> SubsetOp | None:
    access = SubsetOp.of(op)
    return access if access and not access.is_insertion else None


class Plan:
    """Which operands one-shot bufferization would use in place, and which results then share."""

    def __init__(self, functions: Sequence[Operation]) -> None:
        self.uses: dict[Operation, list[Use]] = {}
        self.shared: dict[Use, list[Value]] = {}
        """Has the uses that are in place."""
        if may_dangle(functions) or any(map(gathered_views, functions)):
            for function in functions:
                if isinstance(function, func.Func):
                    self._add(function)

    def _add(self, function: Operation) -> None:
        try:
            analysis = Analysis(function, _program())
        except InvalidIR:  # it cannot be bufferized as it is, so only its views are sure to share
            analysis = None
        flow = analysis.flow if analysis else Dataflow(function, _program())
        self.uses |= flow.uses
        for use in (use for uses in flow.uses.values() for use in uses):
            if use.model and (use.is_in_place if analysis else not use.access.writes):
                self.shared[use] = [
                    value
                    for value, relation in use.access.aliases
                    if value.op is use.op
                    and relation != "choice"
                    and (relation != "carried" or (analysis and analysis.is_equivalent(use, value)))
                ]


class Homes:
    """Of one run. A tensor is known by its identity, which branches and calls hand on."""

    def __init__(self, machine: Machine, plan: Plan) -> None:
        self._machine, self._plan = machine, plan
        self._homes: dict[int, tuple[object, Home]] = {}

    def of(self, tensor: Datum) -> Home | None:
        found = self._homes.get(id(tensor))
        return found[1] if found else None

    def settle(self, tensor: Datum, home: Home | None) -> Datum:
        """The same elements under a new identity, which has that home."""
        if type(tensor) is Partial:
            tensor = Partial(tensor.data, tensor.undefined)
        else:
            tensor = np.asarray(tensor).view()
        if home:
            homes, key = self._homes, id(tensor)
            homes[key] = weakref.ref(tensor, lambda _: homes.pop(key, None)), home
        return tensor

    def require_alive(self, home: Home | None, op: Operation | None, verb: str = "uses") -> None:
        if home and home.storage and (end := home.storage.end):
            self._machine.note_hazard(Fault(f"{verb} a tensor that lies in {end}"), op)

    def following(self, op: Operation, run: Run) -> Run:
        """`run`, which also checks the homes of the operands and gives the results theirs."""
        uses = self._plan.uses.get(op)
        if not uses or Terminator in op.traits:
            return run
        if CallLike.of(op):
            return self._calling(uses, run)
        access = _slice(op)
        subset = access.subset() if access and is_tensor(access.part) else None
        box = subset and [self._machine.integers(each) for each in (subset.sizes, subset.strides)]

        def followed(*operands: Datum) -> Datum:
            heirs: dict[Value, tuple[Shape, Home]] = {}
            for use in uses:
                tensor, shared = operands[use.position], self._plan.shared.get(use)
                home, shape = self.of(tensor), np.shape(tensor)
                if home and use.access.writes and not home.is_writable:
                    shared = None
                is_copied = shared is None and not use.access.writes
                if use.access.reads or is_copied or (use.access.writes and shared is not None):
                    self.require_alive(home, op)
                if box:
                    home = home or Home(None, row_major(shape))
                    pairs = zip(home.strides, box[1](), strict=True)
                    shape = tuple(box[0]())
                    home = home._replace(strides=tuple(stride * step for stride, step in pairs))
                if home and shared:
                    heirs |= dict.fromkeys(shared, (shape, home))
            return self._bequeath(op, run(*operands), heirs)

        return followed

    def _bequeath(
        self, op: Operation, given: Datum, heirs: dict[Value, tuple[Shape, Home]]
    ) -> Datum:
        results = [given] if len(op.results) == 1 else [*(given or ())]
        for value in filter(is_tensor, op.results):
            result, home = results[value.index], None
            if value in heirs and isinstance(result, np.ndarray | np.generic | Partial):
                shape, home = heirs[value]
                strides = _restrided(shape, home.strides, np.shape(result))
                home = None if strides is None else home._replace(strides=strides)
            if home or self.of(result):  # a rule may give its very operand for what is a copy
                results[value.index] = self.settle(result, home)
        return results[0] if len(op.results) == 1 else results

    def _calling(self, uses: Sequence[Use], run: Run) -> Run:
        """A callee is promised no gaps, and writes in place only what its caller can spare."""

        def call(*operands: Datum) -> Datum:
            passed = [*operands]
            for use in uses:
                if home := self.of(tensor := passed[use.position]):
                    is_writable = home.is_writable and use in self._plan.shared
                    lent = Home(home.storage, row_major(tensor.shape), is_writable)
                    passed[use.position] = self.settle(tensor, lent)
            return run(*passed)

        return call

    def lend(self, op: Operation, tensor: Datum, buffer: Buffer) -> None:
        """`buffer` runs as a copy of `tensor`, and is to be the memory that the tensor lies in."""
        home = self.of(tensor)
        if home and any(use in self._plan.shared for use in self._plan.uses.get(op, ())):
            buffer.storage.on_access = lambda: self.require_alive(home, op, "exposes")


def _restrided(shape: Shape, strides: Shape, new: Shape) -> Shape | None:
    """The strides of the same elements in a new shape. None if it merges axes across a gap."""
    if not has_gaps(shape, strides):
        return row_major(new)
    axes = [axis for axis in zip(shape, strides, strict=True) if axis[0] != 1]
    found, left, stride = [], 1, 1
    for size in reversed(new):
        if left == 1 and size != 1:
            left, stride = axes.pop()
        if left % size:
            return None
        found.append(stride)
        left, stride = left // size, stride * size
    return tuple(reversed(found))
