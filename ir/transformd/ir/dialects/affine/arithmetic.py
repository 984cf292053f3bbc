"""The ops that compute an index from an affine map."""

from __future__ import annotations

from transformd.ir.core import AffineMap
from transformd.ir.core.traits import Pure
from transformd.ir.define import Op, attribute, by_signature, operands_of, result_of
from transformd.ir.define.constraints import Index
from transformd.ir.define.kinds import Map
from transformd.ir.dialects.affine.operands import (
    parse_attribute,
    parse_inputs,
    spell_inputs,
    syntax_error,
)
from transformd.ir.dialects.affine.scopes import is_valid_dim, is_valid_symbol, scope_of
from transformd.ir.text import Draft, Parser, Printer


class MapOp(Op, traits=(Pure,)):
    """`inputs` are the map's dimensions and then its symbols."""

    map = attribute(Map)
    inputs = operands_of(Index)
    result = result_of(Index)

    @classmethod
    @by_signature
    def parse(cls, p: Parser, draft: Draft) -> None:
        map = parse_attribute(p, draft, AffineMap)
        dims, symbols = parse_inputs(p)
        if cls is Apply and (len(dims), len(symbols)) != (map.num_dims, map.num_symbols):
            raise syntax_error(p, draft, "dimension or symbol index mismatch")
        draft.operands["inputs"] = dims + symbols
        draft.attributes = p.optional_dictionary() | {"map": map}

    @by_signature
    def print(self, p: Printer) -> str:
        return f" {spell_inputs(p, self.map, self.operands)}{p.attributes(self, ('map',))}"

    def verify(self) -> None:
        if len(self.operands) != self.map.num_inputs:
            raise self.error("operand count and affine map dimension and symbol count must match")


class Apply(MapOp, name="affine.apply"):
    """Evaluates a map of one result."""

    def verify(self) -> None:
        super().verify()
        if len(self.map.results) != 1:
            raise self.error("mapping must produce one value")
        for symbol in self.operands[self.map.num_dims :]:
            scope = scope_of(self)
            if not is_valid_symbol(symbol, scope) and is_valid_dim(symbol, scope):
                raise self.bare_error("dimensional operand cannot be used as a symbol")


class Extremum(MapOp):
    @by_signature
    def verify(self) -> None:
        super().verify()
        if not self.map.results:
            raise self.error("affine map expect at least one result")


class Min(Extremum, name="affine.min"):
    """The least result of a map."""


class Max(Extremum, name="affine.max"):
    """The greatest result of a map."""
