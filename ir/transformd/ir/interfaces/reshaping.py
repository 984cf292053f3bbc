"""Ops that give the elements of their first operand another shape."""

from __future__ import annotations

from transformd.ir.define.interface import Interface


class Reshaping(Interface):
    """A handle follows a replacement through one: MLIR's FindPayloadReplacementOpInterface."""

    def keeps_every_element(self) -> bool:
        return True
