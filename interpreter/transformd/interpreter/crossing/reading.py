"""Reads what the other tool printed. Its ops are valid, so one that is not built is kept."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from transformd.interpreter.ops.foreign import stand_in
from transformd.ir.core import (
    Budget,
    InvalidIR,
    Limits,
    Location,
    Operation,
    Unsupported,
)
from transformd.ir.core.location_attributes import FileLoc
from transformd.ir.text import parse
from transformd.ir.text.scanner import WHOLE_FILE, ScannedSource

_LOOSE_RESOURCES = re.compile(r"\n    (?!builtin)\w+: \{")


def read_generic(text: str, at: Location, limits: Limits, caveat: str | None) -> Operation:
    """Its locations are those that the text declares, and none points into the text itself."""
    budget = Budget(replace(limits, input_bytes=limits.output_bytes))
    try:
        root = parse(text, at.position.file if at.position else "", budget, stand_in=stand_in)
    except (InvalidIR, Unsupported) as error:
        message = f"the builtin engine cannot read what the other tool printed: {error}"
        raise Unsupported(message, at, caveat) from None
    source = root.location.source
    for location in _locations(root.walk()):
        location.source = None
    if _LOOSE_RESOURCES.search(text.partition("\n{-#")[2]):  # they are kept with the root's source
        root.location = Location(source, WHOLE_FILE, root.location.declared)
    return root


def point_into(root: Operation, source: ScannedSource) -> None:
    """Places a converted script in the text that its author wrote, which has its handles' names."""
    tokens: range | None = None
    for location in _locations([op for op in root.walk() if op.dialect == "transform"]):
        declared = location.declared
        if isinstance(declared, FileLoc) and declared.file == source.name:
            tokens = tokens or range(len(source.tokens()) - 2)
            index = bisect_left(tokens, declared.position, key=source.locate)
            if source.locate(index) == declared.position:
                location.source, location.index, location.declared = source, index, None


def _locations(ops: list[Operation]) -> Iterator[Location]:
    for op in ops:
        yield op.location
        for region in op.regions:
            for block in region.blocks:
                yield from (argument.location for argument in block.arguments)
