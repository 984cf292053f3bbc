"""What each handle points at.

A replaced or erased entity is recorded once, and a handle catches up when it is next read, so a
rewrite costs the same however long the handles are.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from transformd.interpreter.engine.failures import Definite
from transformd.interpreter.engine.handles import ParamType, ValueHandleType
from transformd.ir.core import Diagnostic, Location, Operation, Unsupported, Value

Tracked = Operation | Value
Heir = Tracked | str | None
"""What a crossing made of an op or a value: another, nothing, or why that cannot be told."""


class Invalidation:
    """The error that a later use of a handle gives."""

    def __init__(self, message: str, notes: list[Diagnostic]) -> None:
        self.message = message
        self.notes = notes

    def at(self, user: Operation) -> Definite:
        advice = "use the handles that the consuming op returns, or match the payload again"
        failure = Definite(self.message, user.location, advice)
        failure.diagnostic.notes = self.notes
        return failure


class TransformState:
    def __init__(self) -> None:
        self.invalidated: dict[Value, Invalidation] = {}
        self.frame = 0
        """How many named sequences deep the script is. Invalidation stays within a frame."""
        self.has_value_handles = False
        self.heirs: dict[Tracked, Tracked | str] = {}
        """For the steps that hold ops outside any handle, as `foreach` does."""
        self._payload: dict[Value, list[Any]] = {}
        self._frames: dict[Value, int] = {}
        self._holders: dict[Tracked, dict[Value, None]] = {}
        self._successors: dict[Tracked, Tracked | None] = {}
        self._behind: set[Value] = set()

    def __contains__(self, handle: Value) -> bool:
        return handle in self._payload

    def __getitem__(self, handle: Value) -> list[Any]:
        if handle in self._behind:
            current = map(self._current, self._payload[handle])
            self._payload[handle] = [each for each in current if each is not None]
            self._behind.discard(handle)
            if not self._behind:
                self._successors.clear()
        return self._payload[handle]

    def bind(self, handle: Value, payload: Iterable[Any]) -> None:
        self.release(handle)
        self._frames[handle] = self.frame
        if isinstance(handle.type, ParamType):
            self._payload[handle] = list(payload)
            return
        self.has_value_handles |= isinstance(handle.type, ValueHandleType)
        self._payload[handle] = [each for each in payload if not _is_erased(each)]
        for each in self._payload[handle]:
            self._holders.setdefault(each, {})[handle] = None

    def update(self, handle: Value, payload: Iterable[Any]) -> None:
        """Gives a handle of any frame another payload."""
        frame = self._frames[handle]
        self.bind(handle, payload)
        self._frames[handle] = frame

    def valid_handles(self) -> list[Value]:
        return [handle for handle in self._payload if handle not in self.invalidated]

    def is_in_frame(self, handle: Value) -> bool:
        return self._frames[handle] == self.frame

    def release(self, handle: Value) -> None:
        """Forgets a handle whose block has ended."""
        if handle in self._payload:
            self.clear(handle)
            del self._payload[handle]
            self.invalidated.pop(handle, None)

    def clear(self, handle: Value) -> None:
        if not isinstance(handle.type, ParamType):
            for each in self[handle]:
                holders = self._holders.get(each, {})
                holders.pop(handle, None)
                if not holders:
                    self._holders.pop(each, None)
        self._payload[handle] = []

    def holders(self, entity: Tracked) -> Iterable[Value]:
        return self._holders.get(entity, ())

    def valid_holders_in_frame(self, entity: Tracked) -> list[Value]:
        return [
            handle
            for handle in self.holders(entity)
            if self._frames[handle] == self.frame and handle not in self.invalidated
        ]

    def redirect(self, old: Tracked, new: Tracked | None) -> None:
        """Makes the handles to `old`, which is about to be erased, point at `new` or drop it."""
        if old is not new and (holders := self._holders.pop(old, None)):
            self._successors[old] = new
            self._behind.update(holders)
            if new is not None:
                self._holders.setdefault(new, {}).update(holders)

    def heir_of(self, entity: Any, at: Location) -> Any:
        """What the crossings so far have made of it. `at` is where it is needed."""
        while (heir := self.heirs.get(entity)) is not None:
            if isinstance(heir, str):
                raise lost(entity, heir, at)
            entity = heir
        return entity

    def _current(self, entity: Tracked | None) -> Tracked | None:
        while entity is not None and entity in self._successors:
            entity = self._successors[entity]
        return entity


def lost(entity: Tracked, why: str, at: Location) -> Unsupported:
    kind = "op" if isinstance(entity, Operation) else "value"
    advice = "match it again after the step that crossed, or use `engine: mlir-opt`"
    error = Unsupported(f"a payload {kind} was lost in a crossing: {why}", at, advice)
    error.note(f"payload {kind}", entity.location)
    return error


def _is_erased(entity: Tracked) -> bool:
    op = entity if isinstance(entity, Operation) else entity.op
    return op is not None and op.block is None and op.name != "builtin.module"
