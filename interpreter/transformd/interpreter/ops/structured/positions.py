"""Lists of positions: `all`, `0, -1`, or `except(0, -1)`. Negative ones count from the end."""

from __future__ import annotations

from transformd.interpreter.engine import Step, TransformOp
from transformd.ir.core import UNIT, Operation
from transformd.ir.define import attribute, flag
from transformd.ir.define.kinds import I64Array
from transformd.ir.text import Draft, Parser, Printer


class Picking(TransformOp):
    """Has a list of positions, which `<picks ...>` spells."""

    is_inverted = flag()
    is_all = flag()
    listed = attribute(I64Array, key="raw_position_list")

    @classmethod
    def parse_picks(cls, p: Parser, draft: Draft) -> None:
        """`all | except(NUMBERS) | NUMBERS`"""
        listed = []
        if p.accept("all"):
            draft.attributes["is_all"] = UNIT
        elif p.accept("except"):
            draft.attributes["is_inverted"] = UNIT
            listed = p.listed("()", p.integer)
        else:
            listed = p.separated(p.integer)
        key = next(field.key for field in cls.schema.attributes if field.name == "listed")
        draft.attributes[key] = I64Array.encode(tuple(listed))

    def print_picks(self, p: Printer) -> str:
        text = ", ".join(map(str, self.listed))
        return "all" if self.is_all else f"except({text})" if self.is_inverted else text

    def verify(self) -> None:
        if self.is_all and self.is_inverted:
            raise self.error("cannot request both 'all' and 'inverted' values in the list")
        if self.is_all and self.listed:
            raise self.error("cannot both request 'all' and specific values in the list")
        if not self.is_all and not self.listed:
            raise self.error("must request specific values in the list if 'all' is not specified")
        if len(set(self.listed)) != len(self.listed):
            raise self.error("expected the listed values to be unique")

    def picked(self, step: Step, count: int, target: Operation, note: str) -> list[int]:
        """The positions among `count`. `note` points at `target` if one is out of range."""
        found: dict[int, None] = {}
        for given in self.listed:
            at = given + count if given < 0 else given
            if at >= count:
                problem = f"position overflow {at} (updated from {given}) for maximum {count}"
            elif at < 0:
                problem = f"position underflow {at} (updated from {given})"
            elif at in found:
                problem = f"repeated position {at} (updated from {given})"
            else:
                found[at] = None
                continue
            advice = f"'{target.name}' has {count} of these, numbered from 0"
            raise step.fail(problem, advice).note(note, target.location)
        if self.is_all or self.is_inverted:
            return [at for at in range(count) if at not in found]
        return list(found)
