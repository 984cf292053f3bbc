"""What a request's `Accept` and `Prefer` headers ask for."""

from __future__ import annotations

import re

from starlette.requests import Request

JSON = "application/json"

_WEIGHT = re.compile(r";\s*q\s*=\s*([01](?:\.\d*)?|\.\d+)")
_STATUS_200 = re.compile(r'(?:^|,)\s*status\s*=\s*"?200"?\s*(?:[;,]|$)', re.IGNORECASE)


def prefers(request: Request, media_type: str) -> bool:
    """Whether `Accept` ranks it above JSON: by weight, then by exactness, then by order."""
    ranges = ",".join(request.headers.getlist("accept")).lower().split(",")
    rank = _rank(ranges, media_type)
    return rank[0] > 0 and rank > _rank(ranges, JSON)


def wants_status_200(request: Request) -> bool:
    return any(map(_STATUS_200.search, request.headers.getlist("prefer")))


def _rank(ranges: list[str], media_type: str) -> tuple[float, int, int]:
    names = [each.partition(";")[0].strip() for each in ranges]
    for vagueness, name in enumerate((media_type, f"{media_type.partition('/')[0]}/*", "*/*")):
        if name in names:
            weight = _WEIGHT.search(ranges[place := names.index(name)])
            return float(weight[1]) if weight else 1, -vagueness, -place
    return 0, 0, 0
