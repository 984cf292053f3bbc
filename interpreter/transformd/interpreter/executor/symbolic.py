"""Runs only the loops, branches and integers of two computations, and leaves their data as terms.

A term stands for what one op gave for certain operands. If both sides end with the same terms, they
agree on every input, in every tile. If not, nothing follows, and they must be run on numbers.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import NamedTuple, NoReturn

import numpy as np

from transformd.interpreter.executor.faults import CannotRun, Stop
from transformd.interpreter.executor.fingerprints import Fingerprints, head_of, is_literal
from transformd.interpreter.executor.machine import Body, Machine
from transformd.interpreter.executor.matching import is_static_tensor
from transformd.interpreter.executor.meter import SCALAR_OP, Meter
from transformd.interpreter.executor.rules import Run, find_rule
from transformd.interpreter.executor.values import Datum
from transformd.ir.core import (
    Block,
    IndexType,
    IntegerType,
    Operation,
    Type,
    UnknownOp,
    Value,
    constant_of,
)
from transformd.ir.core.elements import DenseElementsAttr
from transformd.ir.core.traits import READS, ConstantLike, Terminator
from transformd.ir.dialects import func
from transformd.ir.dialects.reassociation import Regrouping
from transformd.ir.interfaces.subset import SubsetOp

NOTE = "where only loops and indices changed, the same ops were seen to take the same operands"
_TERM = 2 * SCALAR_OP


class Computation(NamedTuple):
    """Some ops of a block, each after those that it uses. Those in `ordered` run even if unused."""

    ops: list[Operation]
    results: list[Value]
    ordered: list[Operation]
    free: list[Value]


class Symbolic:
    """It has a budget of its own, so that an attempt that fails takes nothing from the test.

    A call counts as any other op: whoever asks must compare the callees.
    """

    def __init__(self, prints: Fingerprints, work: int) -> None:
        self._prints, self._meter = prints, Meter(work)
        self._known: dict[Hashable, bool] = {}

    def functions_agree(self, before: func.Func, after: func.Func) -> bool:
        if before.function_type is not after.function_type:
            return False
        old, new = self._machines(_Terms(), [before], [after])
        arguments = [_Term() for _ in before.function_type.inputs]
        try:
            return _end_alike(old, old.region(before.body), new, new.region(after.body), arguments)
        except Stop:
            return False

    def agree(
        self, old: Computation, new: Computation, arguments: Sequence[Sequence[Value]]
    ) -> bool:
        """Each of the `arguments` is a group of values that are equal.

        Constant tensors become arguments too, so layers that differ only in weights are run once.
        """
        weights: dict[int, list[Value]] = {}
        for op in (*old.ops, *new.ops):
            if ConstantLike in op.traits and not is_literal(op):
                weights.setdefault(self._prints.of(op).number, []).append(op.results[0])
        freed = {value.op for group in weights.values() for value in group}
        old, new = (c._replace(ops=[op for op in c.ops if op not in freed]) for c in (old, new))
        groups = [*arguments, *weights.values()]
        splats = [None] * len(arguments) + [_splat_of(group[0]) for group in weights.values()]
        elements = tuple(None if each is None else splats.index(each) for each in splats)
        key = (
            *(self._prints.of_computation(c.ops, groups, c.results, c.ordered) for c in (old, new)),
            elements,
        )
        if key not in self._known:
            self._known[key] = self._agree(old, new, groups, elements)
        return self._known[key]

    def _agree(
        self,
        old: Computation,
        new: Computation,
        groups: Sequence[Sequence[Value]],
        elements: Sequence[int | None],
    ) -> bool:
        terms = _Terms()
        first, second = self._machines(terms, old.ops, new.ops)
        for group, element in zip(groups, elements, strict=True):
            term = _Term() if element is None else terms.splat(element, group[0].type)
            for machine in (first, second):
                machine.values.update(dict.fromkeys(group, term))
        try:
            was = first.block(Block(), old.ops, old.results)
            return _end_alike(first, was, second, second.block(Block(), new.ops, new.results), ())
        except Stop:
            return False

    def _machines(
        self, terms: _Terms, old: Sequence[Operation], new: Sequence[Operation]
    ) -> tuple[_Machine, _Machine]:
        def nests(ops: Sequence[Operation]) -> set[int]:
            inner = (each for op in ops for each in op.walk() if each.regions)
            return {self._prints.of(each).number for each in inner if _is_control(each)}

        given = self._meter, self._prints, terms, nests(old) & nests(new)
        return _Machine(*given, is_original=True), _Machine(*given, is_original=False)


def _end_alike(
    old: _Machine, before: Body, new: _Machine, after: Body, arguments: Sequence[Datum]
) -> bool:
    try:
        with np.errstate(all="ignore"):
            return [*before(*arguments), old.memory] == [*after(*arguments), new.memory]
    finally:
        old.release()
        new.release()


class _Term:
    """Equal terms are one object. `element` is set for a tensor that repeats one number."""

    __slots__ = ("element",)

    def __init__(self, element: Hashable = None) -> None:
        self.element = element

    def __bool__(self) -> NoReturn:
        raise CannotRun("is steered by data")


class _Terms:
    def __init__(self) -> None:
        self.heads: dict[Hashable, int] = {}
        """The kinds of op that the original has."""
        self.results: dict[Hashable, list[_Term]] = {}
        """For each op that the original ran, by its head and operands. The last is the memory."""
        self._constants: dict[Hashable, _Term] = {}

    def constant(self, key: Hashable) -> _Term:
        return self._constants.setdefault(key, _Term())

    def splat(self, element: Hashable, type: Type) -> _Term:
        return self._constants.setdefault((element, type), _Term(element))


class _Machine(Machine):
    """The second side may run only what the original ran, since any other op might be undefined.

    `unchanged` has the fingerprints of the loops and branches that both have. Each is one op.
    """

    def __init__(
        self,
        meter: Meter,
        prints: Fingerprints,
        terms: _Terms,
        unchanged: Collection[int],
        *,
        is_original: bool,
    ) -> None:
        super().__init__(meter)
        self._prints, self._terms, self._unchanged = prints, terms, unchanged
        self._is_original = is_original
        self.memory: _Term | None = None
        """All that ops with effects have done so far, in their order."""

    def block(
        self,
        block: Block,
        ops: Iterable[Operation] | None = None,
        yields: Sequence[Value] | None = None,
    ) -> Body:
        if isinstance(block.last, UnknownOp):
            raise CannotRun("ends with an unknown op")
        return super().block(block, ops, yields)

    def compile(self, op: Operation) -> tuple[Run, int]:
        if _is_control(op) and not (op.regions and self._prints.of(op).number in self._unchanged):
            return self._steering(op)
        if op.successors or Terminator in op.traits:
            raise CannotRun("goes where only its own rule can tell")
        if op.regions or op.effects() or not all(map(_is_integer, op.result_types)):
            return self._on_data(op), _TERM
        if not (find_rule(op) and all(map(_is_integer, op.operand_types))):
            return self._on_data(op), _TERM
        run, work = super().compile(op)

        def on_integers(*operands: Datum) -> Datum:
            if _Term in map(type, operands):
                return self._on_data(op)(*operands)
            return run(*operands)

        return on_integers, work

    def _steering(self, op: Operation) -> tuple[Run, int]:
        run, work = super().compile(op)
        integers = [n for n, each in enumerate(op.operand_types) if _is_integer(each)]

        def steered(*operands: Datum) -> Datum:
            if any(type(operands[n]) is _Term for n in integers):
                raise CannotRun("is steered by data")
            return run(*operands)

        return steered, work

    def _on_data(self, op: Operation) -> Run:
        terms, values, count = self._terms, self.values, len(op.results)
        if ConstantLike in op.traits:
            element, type = _splat_of(op.results[0]), op.results[0].type
            term = terms.constant(head_of(op)) if element is None else terms.splat(element, type)
            return lambda: term
        if _moves_whole_tensor(op):
            return lambda part, *others: part
        inputs = self._prints.inputs(op) if op.regions else None
        kind = self._prints.of(op).number if op.regions else (head_of(op), *op.operand_types)
        if not (self._is_original or kind in terms.heads):
            raise CannotRun("is new")
        head, effects = terms.heads.setdefault(kind, len(terms.heads)), op.effects()
        changes_memory, keeps_splats = bool(effects - READS), _keeps_splats(op)

        def run(*operands: Datum) -> Datum:
            given = operands if inputs is None else [values[each] for each in inputs]
            key = head, self.memory if effects else None, *given
            results = terms.results.get(key)
            if results is None:
                if not self._is_original:
                    raise CannotRun("takes other operands")
                results = terms.results[key] = [_Term() for _ in range(count + changes_memory)]
                if keeps_splats and operands[0].element is not None:
                    results[0] = terms.splat(operands[0].element, op.results[0].type)
            if changes_memory:
                self.memory = results[-1]
            return results[0] if count == 1 else results[:count]

        return run


def _is_control(op: Operation) -> bool:
    rule = find_rule(op)
    return rule is not None and rule.is_control


def _is_integer(type: Type) -> bool:
    return isinstance(type, IndexType | IntegerType)


def _keeps_splats(op: Operation) -> bool:
    """Whether it gives a static tensor, whose elements all come from its first operand."""
    access = SubsetOp.of(op)
    only_moves = not access.is_insertion if access else isinstance(op, Regrouping)
    return only_moves and is_static_tensor(op.results[0].type)


def _moves_whole_tensor(op: Operation) -> bool:
    """Whether it is a slice, or an insertion, that every pass with a greedy driver folds away."""
    access = SubsetOp.of(op)
    if not (access and op.results and is_static_tensor(access.part.type)):
        return False
    subset = access.subset() if access.part.type is access.container.type else None
    return subset is not None and {*subset.offsets} <= {0} and {*subset.strides} <= {1}


def _splat_of(value: Value) -> Hashable:
    attribute = constant_of(value)
    return attribute.splat if isinstance(attribute, DenseElementsAttr) else None
