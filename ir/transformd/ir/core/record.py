"""Dataclasses that cost little to declare.

`@dataclass(frozen=True)` compiles six methods for each class, which for the classes that every
command loads took longer than a small job does.
"""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(kind: type[T]) -> type[T]:
    """A dataclass that compares and hashes by its fields. Only mypy keeps it from changing."""
    kind.__doc__ = kind.__doc__ or kind.__name__  # or `dataclass` would work out a signature
    for name, method in (("__eq__", _equals), ("__hash__", _hash), ("__repr__", _spell)):
        setattr(kind, name, method)
    return dataclass(repr=False, eq=False)(kind)


def _values(self: Any) -> tuple[object, ...]:
    return tuple([getattr(self, each.name) for each in fields(self) if each.compare])


def _equals(self: object, other: object) -> object:
    return _values(self) == _values(other) if type(self) is type(other) else NotImplemented


def _hash(self: object) -> int:
    return hash(_values(self))


def _spell(self: Any) -> str:
    shown = [f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr]
    return f"{type(self).__qualname__}({', '.join(shown)})"
