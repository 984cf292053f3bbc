"""Reads what the other tool printed. Its ops are valid, so one that is not built is kept."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from transformd.interpreter.engine.declare import Foreign
from transformd.interpreter.ops.foreign import stand_in
from transformd.ir.core import (
    Budget,
    DenseArrayAttr,
    InvalidIR,
    Limits,
    Location,
    Operation,
    Unsupported,
)
from transformd.ir.core.location_attributes import FileLoc
from transformd.ir.define import Op
from transformd.ir.text import parse
from transformd.ir.text.scanner import WHOLE_FILE, ScannedSource

_SEGMENTS = "operandSegmentSizes"
_LOOSE_RESOURCES = re.compile(r"\n    (?!builtin)\w+: \{")


def read_generic(text: str, at: Location, limits: Limits, caveat: str | None) -> Operation:
    """Its locations are those that the text declares, and none points into the text itself."""
    budget = Budget(replace(limits, input_bytes=limits.output_bytes))
    try:
        root = parse(text, at.position.file if at.position else "", budget, stand_in=stand_in)
    except (InvalidIR, Unsupported) as error:
        message = f"the builtin engine cannot read what the other tool printed: {error}"
        raise Unsupported(message, at, caveat) from None
    for op in root.walk() if caveat else ():
        _require_same_operands(op, caveat)
    source = root.location.source
    for location in _locations(root.walk()):
        location.source = None
    if _LOOSE_RESOURCES.search(text.partition("\n{-#")[2]):  # they are kept with the root's source
        root.location = Location(source, WHOLE_FILE, root.location.declared)
    return root


def _require_same_operands(op: Operation, caveat: str | None) -> None:
    """A later MLIR may give an op more groups of operands. Empty ones at the end do no harm."""
    sizes = op.attributes.get(_SEGMENTS)
    if not (isinstance(op, Op) and isinstance(sizes, DenseArrayAttr)) or Foreign in op.traits:
        return
    if any(sizes.values[len(op.schema.operands) :]):
        message = f"'{op.name}' has operands that it does not have in MLIR 22"
        raise Unsupported(message, Location(declared=op.location.declared), caveat)
    if op.dialect == "transform" and _SEGMENTS not in op.schema.own_keys:
        del op.attributes[_SEGMENTS]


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
