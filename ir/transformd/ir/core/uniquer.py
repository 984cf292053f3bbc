"""The tables that make each type and attribute exist once: MLIR's StorageUniquer.

A weak table holds every live value. A bounded strong table in front of it makes the usual lookup
one dictionary probe; emptying that table never breaks identity.
"""

from __future__ import annotations

from _thread import RLock  # `threading` takes a millisecond to load
from functools import partial
from typing import Any, Final, Generic, TypeVar
from weakref import ref

V = TypeVar("V")

_caches: Final[list[Recent[Any]]] = []


class Recent(Generic[V]):
    """A cache that may hold types and attributes. It is emptied when it is full."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._entries: dict[object, V] = {}
        _caches.append(self)

    def get(self, key: object) -> V | None:
        return self._entries.get(key)

    def add(self, key: object, value: V) -> V:
        if len(self._entries) >= self._most:
            self.clear()
        self._entries[key] = value
        return value

    def clear(self) -> None:
        self._entries.clear()


def forget_recent() -> None:
    """Lets go of the values that only a cache holds, such as a finished request's weights."""
    for cache in _caches:
        cache.clear()


_recent: Final[Recent[Any]] = Recent(50_000)
# A WeakValueDictionary would take longer than all else in making a value.
_live: Final[dict[object, ref[Any]]] = {}
_lock: Final = RLock()  # a collection may call `_remove` while it is held
_allocate: Final[Any] = object.__new__


def new(cls: Any, /, *given: Any, **named: Any) -> Any:
    """`Interned.__new__`."""
    if named:
        given = cls._complete(given, named)
    key: object = cls, given
    found = _recent.get(key)
    if found is None:
        fields = given if len(given) == len(cls._fields) else cls._complete(given, named)
        found = _recent.add(key, intern(cls, cls._canonical(*fields)))
    return found


def intern(cls: Any, fields: tuple[Any, ...]) -> Any:
    """The value that has these fields, which are complete and canonical."""
    key: object = cls, fields
    with _lock:
        entry = _live.get(key)
        found = None if entry is None else entry()
        if found is None:
            found, names = _allocate(cls), cls._fields
            for at in range(len(fields)):
                setattr(found, names[at], fields[at])
            _live[key] = ref(found, partial(_remove, key))
        return found


def _remove(key: object, dead: object) -> None:
    with _lock:
        if _live.get(key) is dead:  # or an equal value has been made since
            del _live[key]
