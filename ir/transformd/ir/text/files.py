"""Reads a whole file, with or without its transform scripts."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from transformd.ir.core import Block, Budget, InvalidIR, Operation, Region, Unsupported
from transformd.ir.define import Op
from transformd.ir.text.characters import admit, stray_character
from transformd.ir.text.draft import Argument
from transformd.ir.text.parser import Parser
from transformd.ir.text.scanner import ScannedSource

_SCRIPTS = ("transform.named_sequence", "transform.sequence")


def parse(
    text: str,
    name: str = "payload",
    budget: Budget | None = None,
    first_line: int = 1,
    *,
    skip_scripts: bool = False,
    stand_in: Callable[[str], type[Operation]] | None = None,
) -> Op:
    """The file as a module, wrapped in one if it is not one. It is not verified.

    `skip_scripts` leaves out transform ops, and does not read what is inside them. `stand_in` is
    for a text that another tool has accepted: it gives the class for each op that is not declared.
    """
    source = ScannedSource(name, text.removeprefix("\ufeff"), first_line)
    budget = budget or Budget()
    admit(source, budget)
    parser = (_PayloadParser if skip_scripts else Parser)(source, budget)
    parser.stand_in = stand_in
    try:
        module = parser.file()
    except (InvalidIR, Unsupported) as error:
        from transformd.ir.text.special_floats import advice_on_special_float

        found = error.diagnostic
        found.help = advice_on_special_float(source, found) or found.help
        raise stray_character(parser) or error from None
    parser.tokens.clear()  # the parser is in a cycle, and its tokens outweigh the text
    return module


class _PayloadParser(Parser):
    def __init__(self, source: ScannedSource, budget: Budget) -> None:
        super().__init__(source, budget)
        self._is_in_script = False

    def _statement(self, block: Block) -> None:
        if self.token == "transform.with_pdl_patterns" and self.peek() == "{":
            self.at += 1
            self._skip_braces()
            self.optional_location()
        elif self.token.strip('"') in _SCRIPTS:
            self._is_in_script = True
            self._operation()
            self._is_in_script = False
        else:
            block.insert(self._operation())

    def region(self, arguments: Sequence[Argument] = (), *, nonempty: bool = False) -> Region:
        if not self._is_in_script:
            return super().region(arguments, nonempty=nonempty)
        self._skip_braces()
        return Region([Block()])

    def _skip_braces(self) -> None:
        self.expect("{", "to begin a region")
        depth = 1
        while depth:
            token = self.take()
            if not token:
                raise self.missing("expected '}' to end the script")
            depth += (token == "{") - (token == "}")
