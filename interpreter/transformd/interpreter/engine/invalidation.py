"""Consuming a handle invalidates every handle to its payload, or to anything inside that."""

from __future__ import annotations

from transformd.interpreter.engine.bindings import Invalidation, TransformState
from transformd.interpreter.engine.handles import ParamType, ValueHandleType
from transformd.ir.core import Diagnostic, Location, Operation, Value

_USE = "op uses a handle invalidated by a previously executed transform op"
_EMPTY_USE = _USE.replace("handle", "handle associated with empty payload and")


class Consumption:
    """Operand number `position` of `consumer`. It is recorded before the consumer runs."""

    def __init__(self, bindings: TransformState, consumer: Operation, position: int) -> None:
        self.bindings = bindings
        self.consumer = consumer
        self.handle = consumer.operands[position]
        self.cause = f"invalidated by this transform op that consumes its operand #{position}"
        self.found: dict[Value, Invalidation] = {}

    def invalidated(self) -> dict[Value, Invalidation]:
        payload = self.bindings[self.handle]
        if isinstance(self.handle.type, ValueHandleType):
            for value in payload:
                self._through_value(value)
        elif not payload:
            self._record(self.handle, (self.cause, self.consumer.location), message=_EMPTY_USE)
        elif not isinstance(self.handle.type, ParamType):
            for op in payload:
                self._inside(op, None)
        return self.found

    def _holders(self, entity: Operation | Value) -> list[Value]:
        holders = self.bindings.valid_holders_in_frame(entity)
        return [handle for handle in holders if handle not in self.found]

    def _record(self, handle: Value, *notes: tuple[str, Location], message: str = _USE) -> None:
        self.found[handle] = Invalidation(message, [Diagnostic("note", *note) for note in notes])

    def _through_value(self, value: Value) -> None:
        cause = f"{self.cause} and invalidates handles to the same values as associated with it"
        for handle in self._holders(value):
            self._record(
                handle,
                ("invalidated handle", handle.location),
                (cause, self.consumer.location),
                ("payload value", value.location),
            )
        for op in [value.op] if value.op else value.block or ():
            self._inside(op, value)

    def _inside(self, ancestor: Operation, through: Value | None) -> None:
        cause = (
            f"{self.cause} and invalidates all handles to payload IR entities associated with "
            "this operand and entities nested in them",
            self.consumer.location,
        )
        via = (
            [("consumed handle points to this payload value", through.location)] if through else []
        )
        for op in ancestor.walk_preorder():
            for handle in self._holders(op):
                self._record(
                    handle,
                    ("handle to invalidated ops", handle.location),
                    cause,
                    ("ancestor payload op", ancestor.location),
                    ("nested payload op", op.location),
                    *via,
                )
            for value, role in _definitions(op) if self.bindings.has_value_handles else ():
                for handle in self._holders(value):
                    self._record(
                        handle,
                        ("invalidated handle", handle.location),
                        cause,
                        ("ancestor op associated with the consumed handle", ancestor.location),
                        (f"op defining the value as {role}", op.location),
                        ("payload value", value.location),
                    )


def _definitions(op: Operation) -> list[tuple[Value, str]]:
    found = [(value, f"result #{value.index}") for value in op.results]
    for region_number, region in enumerate(op.regions):
        for block_number, block in enumerate(region.blocks):
            place = f"of block #{block_number} in region #{region_number}"
            found += [(each, f"block argument #{each.index} {place}") for each in block.arguments]
    return found
