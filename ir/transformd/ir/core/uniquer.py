"""The tables that make each type and attribute exist once: MLIR's StorageUniquer.

A weak table holds every live value. A bounded strong table in front of it makes the usual lookup
one dictionary probe; emptying that table never breaks identity.
"""

from __future__ import annotations

from _thread import RLock  # `threading` takes a millisecond to load
from functools import partial
from typing import Any, Final
from weakref import ref

_RECENT_LIMIT: Final = 50_000

_recent: Final[dict[object, Any]] = {}
# A WeakValueDictionary would take longer than all else in making a value.
_live: Final[dict[object, ref[Any]]] = {}
_lock: Final = RLock()  # a collection may call `_remove` while it is held
_allocate: Final[Any] = object.__new__

caches: Final[list[dict[Any, Any]]] = [_recent]
"""The tables that hold values only to save time."""


def forget_recent() -> None:
    """Lets go of the values that only a cache holds, such as a finished request's weights."""
    for cache in caches:
        cache.clear()


def new(cls: Any, /, *given: Any, **named: Any) -> Any:
    """`Interned.__new__`."""
    if named:
        given = cls._complete(given, named)
    key: object = cls, given
    found = _recent.get(key)
    if found is None:
        fields = given if len(given) == len(cls._fields) else cls._complete(given, named)
        found = intern(cls, cls._canonical(*fields))
        if len(_recent) >= _RECENT_LIMIT:
            _recent.clear()
        _recent[key] = found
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
