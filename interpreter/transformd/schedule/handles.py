"""A value of the script, as Python holds it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from transformd.ir.core import Operation, Value
from transformd.ir.text import PrintOptions, print_ir

if TYPE_CHECKING:
    from transformd.schedule.recording import Recording

_MOST_SHOWN = 8


class Handle:
    """A list of what it points at now: payload ops, payload values, or a param's attributes.

    They are for reading. Only a step may change them, or the script would not repeat it.
    """

    def __init__(self, recording: Recording, value: Value) -> None:
        self.recording, self.value = recording, value

    @property
    def is_valid(self) -> bool:
        """False once a step has consumed it or lost it, or its own step is undone."""
        return self.recording.why_invalid(self.value) is None

    def __len__(self) -> int:
        return len(self.recording.payload_of(self.value))

    def __iter__(self) -> Iterator[Any]:
        return iter(self.recording.payload_of(self.value))

    def __getitem__(self, index: int) -> Any:
        return self.recording.payload_of(self.value)[index]

    def __repr__(self) -> str:
        if why := self.recording.why_invalid(self.value):
            return f"<{self.value.type}, {why}>"
        shown = [_summary(each) for each in list(self)[:_MOST_SHOWN]]
        more = [f"and {len(self) - _MOST_SHOWN} more"] * (len(self) > _MOST_SHOWN)
        return f"<{self.value.type}: {', '.join([*shown, *more]) or 'empty'}>"

    def __str__(self) -> str:
        """The IR of each op."""
        if not (self.is_valid and self):
            return repr(self)
        return "\n".join(map(_text, self))


def _text(entity: object) -> str:
    if isinstance(entity, Operation):
        return print_ir(entity, PrintOptions(local_scope=True)).rstrip()
    return _summary(entity)


def _summary(entity: object) -> str:
    if isinstance(entity, Operation):
        types = ", ".join(map(str, entity.result_types))
        return f"{entity.name}{types and f' -> {types}'} from {entity.location.position}"
    if isinstance(entity, Value):
        owner = f"result #{entity.index} of {entity.op.name}" if entity.op else None
        return f"{owner or f'argument #{entity.index}'} : {entity.type}"
    return str(entity)
