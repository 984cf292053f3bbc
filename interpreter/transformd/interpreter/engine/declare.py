"""Declaring a transform op. Each handle operand says whether it is read or consumed."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from transformd.interpreter.engine.failures import Silenceable
from transformd.interpreter.engine.handles import Entity
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import Operation, Type, Value
from transformd.ir.core.traits import ALLOCATES, READS, Effects, Trait
from transformd.ir.define import (
    Op,
    mixed_indices,
    operand,
    operands_of,
    optional_operand,
    result_of,
    results_of,
)
from transformd.ir.define.constraints import Constraint
from transformd.ir.define.fields import Field, ValueField
from transformd.ir.define.mixed import OpFoldResult

if TYPE_CHECKING:
    from transformd.interpreter.engine.step import Step

Matcher = Trait("may stand in a matcher: it changes no payload")
Navigation = Trait("changes no payload")
StrictTracking = Trait("fails if it replaces an op that a live handle cannot follow")
Cleanup = Trait("tidies whatever ops its targets hold, so it needs to know them all")
Tiles = Trait("puts loops around a tile of each target, which `tilings` describes")
CountsPayload = Trait("asks how much its operand holds, so that an empty handle is no mistake")
RelaysPayload = Trait("its results hold only what its operands do")
Foreign = Trait("only the other tool runs it")

reads = operand
reads_optional = optional_operand
reads_many = operands_of
produces = result_of
produces_many = results_of


class _Consumed(ValueField[Any]):
    pass


def consumes(constraint: Constraint[Type]) -> Field[Value]:
    return _Consumed("operand", "one", constraint)


def consumes_many(constraint: Constraint[Type]) -> Field[list[Value]]:
    return _Consumed("operand", "many", constraint)


def reads_mixed(
    constraint: Constraint[Type], static: str, *, scalable: str | None = None
) -> Field[tuple[OpFoldResult, ...]]:
    """`[4, %size]`: literals, and handles or params that stand for a number."""
    return mixed_indices(static, constraint, scalable=scalable, optional=True)


class TransformOp(Op):
    """The engine checks, invalidates and binds handles around `apply`."""

    allows_repeated_handles: ClassVar[bool] = False

    def apply(self, step: Step) -> None:
        """Binds each result through `step`, or raises `step.fail(...)` or `step.abort(...)`."""
        raise NotImplementedError

    def consumed_positions(self) -> Collection[int]:
        """Override where that depends on a region or a callee."""
        return [position for name in self.consumed_fields() for position in self.positions(name)]

    @classmethod
    @cache
    def consumed_fields(cls) -> list[str]:
        return [field.name for field in cls.schema.operands if isinstance(field, _Consumed)]

    def asks_about(self, step: Step) -> Iterable[Operation]:
        """The ops whose traits or interfaces decide its results. It crosses if one is opaque."""
        return ()

    def changes_payload(self) -> bool:
        return not self.traits & {Matcher, Navigation}

    def effects(self) -> Effects:
        """As in MLIR, clean-ups erase an op that only looks, once its results are unused."""
        only_looks = not self.changes_payload() and not self.consumed_positions()
        return READS | ALLOCATES if only_looks else self.own_effects


class EachOp(TransformOp):
    """Applies to each op of its first operand. Targets that fail are left out of the results."""

    accepts: ClassVar[type[Operation] | tuple[type[Operation], ...]] = Operation
    advice_on_kind: ClassVar[str | None] = None
    """The next step for a target that it does not accept."""

    def apply_to(self, step: Step, target: Any) -> Sequence[Entity | None]:
        """One entity, or None, for each result. The insertion point is in front of `target`."""
        raise NotImplementedError

    def apply(self, step: Step) -> None:
        targets = step.ops(self.operands[0])
        if 0 in self.consumed_positions():
            step.require_innermost_first(targets)
        rows: list[Sequence[Entity | None]] = []
        failures: list[Silenceable] = []
        for target in targets:
            try:
                rows.append(self._apply_to_one(step, target))
            except Silenceable as failure:
                failures.append(failure)
        step.bind_columns(self.results, rows)
        if failures:
            failures[0].diagnostics += [each for f in failures[1:] for each in f.diagnostics]
            raise failures[0]

    def _apply_to_one(self, step: Step, target: Operation) -> Sequence[Entity | None]:
        if not isinstance(target, self.accepts):
            raise step.wrong_kind(target, self.advice_on_kind)
        if target.block:
            step.rewriter.set_before(target)
        try:
            return self.apply_to(step, target)
        except CannotApply as reason:
            raise step.failed_to_apply(target, reason) from None
