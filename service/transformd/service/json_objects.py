"""Reads JSON in which no object has a key twice."""

from __future__ import annotations

import json
from collections import Counter
from typing import Any


def loads(text: str | bytes) -> Any:
    """As `json.loads`, which would let the last of two values win in silence."""
    return json.loads(text, object_pairs_hook=_without_repeats)


class RepeatedKey(ValueError):
    pass


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise RepeatedKey(f"the key {json.dumps(key[:200])} is repeated in one object")
    return found
