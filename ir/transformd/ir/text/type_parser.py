"""Reads types."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, cast

from transformd.ir.core import AffineMap, Attribute, Budget, IntegerSet, StridedLayoutAttr
from transformd.ir.core import attributes as a
from transformd.ir.core import types as t
from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.core.elements import ElementsAttr
from transformd.ir.define import registry
from transformd.ir.text.cursor import Cursor
from transformd.ir.text.dialect_symbols import read_symbol
from transformd.ir.text.scanner import ScannedSource

if TYPE_CHECKING:
    from transformd.ir.text.parser import Parser

_SCALARS: dict[str, t.Type] = {
    each.text: each
    for each in (t.INDEX, t.NONE, t.I1, t.I8, t.I16, t.I32, t.I64, *t.FLOAT_TYPES.values())
}
_CONTAINERS = ("tensor", "memref", "vector", "complex", "tuple")
_INTEGER = re.compile(r"([su]?)i([0-9]+)")
_EXTENT = re.compile(r"[0-9]+")
_PLAIN_TENSOR = re.compile(r"tensor<((?:(?:[1-9][0-9]{0,17}|\?)x){0,16})(\w+)>")
_MOST_INTEGER_BITS = (1 << 24) - 1

_LONGEST_EXTENT = len("x9223372036854775807")

_NOT_MEMORY_SPACES = (
    *(a.UnitAttr, a.FloatAttr, a.TypeAttr, a.SymbolRefAttr, a.ArrayAttr, a.DenseArrayAttr),
    *(a.LocationAttr, a.DistinctAttr, ElementsAttr, IntegerSet),
)
_BUILTIN_COMPOSITES = (t.FunctionType, t.TupleType, t.NoneType, t.ContainerType, t.ComplexType)


class TypeParser(Cursor):
    def __init__(self, source: ScannedSource, budget: Budget) -> None:
        super().__init__(source, budget)
        self.known_types = dict(_SCALARS)  # by token, aliases too
        self._bare_types: dict[str, t.Type] = {}  # `!dialect.name`, which may also go on with `<`

    def attribute(self, type: t.Type | None = None) -> Attribute:
        raise NotImplementedError

    def at_type(self) -> bool:
        token = self.token
        return bool(
            token in self.known_types
            or token[:1] in ("(", "!")
            or token.partition("<")[0] in _CONTAINERS
            or _INTEGER.fullmatch(token)
        )

    def type(self) -> t.Type:
        token = self.tokens[self.at]
        found = self.known_types.get(token)
        if found:
            self.at += 1
            return found
        if token == "(":
            return self.nested(self.function_type)
        start = self.at
        if (found := self._bare_types.get(token)) and self.peek() != "<":
            self.at += 1
            return found
        found = self._plain_tensor(token) or self.bounded(self.opened(self._new_type))
        if self.at == start + 1:
            is_bare = token[0] == "!" and token[-1] != ">"
            (self._bare_types if is_bare else self.known_types)[token] = found
        return found

    def types(self) -> list[t.Type]:
        """One type or more, with commas between."""
        types = [self.type()]
        while self.accept(","):
            types.append(self.type())
        return types

    def colon_type(self) -> t.Type:
        self.expect(":")
        return self.type()

    def function_type(self) -> t.FunctionType:
        if self.token != "(":
            start, found = self.at, self.type()
            if not isinstance(found, t.FunctionType):
                raise self.error("expected function type", start)
            return found
        inputs = self.listed("()", self.type)
        self.expect("->", "in function type")
        return self.bounded(t.FunctionType(tuple(inputs), tuple(self.result_types())))

    def result_types(self) -> list[t.Type]:
        """What follows `->`: one type, or a list in parentheses."""
        return self.listed("()", self.type) if self.token == "(" else [self.type()]

    def optional_result_types(self) -> list[t.Type]:
        return self.result_types() if self.accept("->") else []

    def _plain_tensor(self, token: str) -> t.Type | None:
        """Most of a model's types need no opening."""
        parts = _PLAIN_TENSOR.fullmatch(token)
        element = _SCALARS.get(parts[2]) if parts else None
        if parts is None or element is None or element is t.NONE:
            return None
        extents = [t.DYNAMIC if each == "?" else int(each) for each in parts[1].split("x")[:-1]]
        self.budget.check_rank(len(extents), self.location())
        self.budget.check_nesting(self.depth + 1, self.location())
        self.at += 1
        return t.RankedTensorType(tuple(extents), element)

    def _new_type(self) -> t.Type:
        token = self.token
        if token.startswith("!"):
            return read_symbol(cast("Parser", self), registry.find_type_parser, t.OpaqueType)
        if integer := _INTEGER.fullmatch(token):
            if len(integer[2]) > 8 or int(integer[2]) > _MOST_INTEGER_BITS:
                raise self.error(f"integer bitwidth is limited to {_MOST_INTEGER_BITS} bits")
            self.at += 1
            return t.IntegerType(int(integer[2]), integer[1])  # type: ignore[arg-type]
        if token not in _CONTAINERS:
            error = self.missing("expected non-function type")
            error.diagnostic.help = did_you_mean(token, [*_SCALARS, *_CONTAINERS])
            raise error
        self.at += 1
        if token == "tuple":
            return t.TupleType(tuple(self.listed("<>", self.type, "in tuple type")))
        self.expect("<", f"in {token} type")
        readers = {"tensor": self._tensor, "memref": self._memref, "vector": self._vector}
        found = readers.get(token, self._complex)()
        self.expect(">", f"in {token} type")
        return found

    def _complex(self) -> t.Type:
        start, element = self.at, self.type()
        if not isinstance(element, t.IntegerType | t.FloatType):
            raise self.error("invalid element type for complex", start)
        return t.ComplexType(element)

    def _tensor(self) -> t.Type:
        shape = self._shape()
        start, element = self.at, self.type()
        if isinstance(element, _BUILTIN_COMPOSITES) and not isinstance(
            element, t.VectorType | t.ComplexType
        ):
            raise self.error("invalid tensor element type", start)
        encoding = self.attribute() if self.accept(",") and self.token != ">" else None
        if shape is not None:
            return t.RankedTensorType(shape, element, encoding)
        if encoding:
            raise self.error("cannot apply encoding to unranked tensor")
        return t.UnrankedTensorType(element)

    def _memref(self) -> t.Type:
        shape = self._shape()
        start, element = self.at, self.type()
        tensors = (t.RankedTensorType, t.UnrankedTensorType)
        if isinstance(element, (t.FunctionType, t.TupleType, t.NoneType, *tensors)):
            raise self.error("invalid memref element type", start)
        layout: AffineMap | StridedLayoutAttr | None = None
        space: Attribute | None = None
        while self.accept(","):
            if self.token == ">":
                raise self.missing("expected list element")
            extra = self.attribute()
            if not isinstance(extra, AffineMap | StridedLayoutAttr):
                if space:
                    raise self.error("multiple memory spaces specified in memref type")
                space = extra
            elif shape is None:
                raise self.error("cannot have affine map for unranked memref type")
            elif space:
                raise self.error("expected memory space to be last in memref type")
            else:
                layout = extra
        if isinstance(space, _NOT_MEMORY_SPACES):
            raise self.error("unsupported memory space Attribute", start)
        if shape is None:
            return t.UnrankedMemRefType(element, space)
        if isinstance(layout, AffineMap) and layout.num_dims != len(shape):
            counts = f"{len(shape)} != {layout.num_dims}"
            raise self.error(f"memref layout mismatch between rank and affine map: {counts}", start)
        if isinstance(layout, StridedLayoutAttr) and len(layout.strides) != len(shape):
            raise self.error("expected the number of strides to match the rank", start)
        return t.MemRefType(shape, element, layout, space)

    def _vector(self) -> t.Type:
        shape, scalable = [], []
        while self.token == "[" or _EXTENT.match(self.token):
            scalable.append(self.accept("["))
            shape.append(self._extent())
            if scalable[-1] and not self.accept("]"):
                raise self.missing("missing ']' closing scalable dimension")
            self.budget.check_rank(len(shape), self.location())
            self.times()
        start, element = self.at, self.type()
        if isinstance(element, _BUILTIN_COMPOSITES):
            raise self.error(
                "failed to verify 'elementType': VectorElementTypeInterface instance", start
            )
        if 0 in shape:
            sizes = ", ".join(map(str, shape))
            raise self.error(f"vector types must have positive constant sizes but got {sizes}")
        return t.VectorType(tuple(shape), element, tuple(scalable))

    def _shape(self) -> tuple[int, ...] | None:
        if self.accept("*"):
            self.times()
            return None
        shape = []
        while self.token == "?" or _EXTENT.match(self.token):
            shape.append(t.DYNAMIC if self.accept("?") else self._extent())
            self.budget.check_rank(len(shape), self.location())
            self.times()
        return tuple(shape)

    def _extent(self) -> int:
        """Takes the digits off the front of the next token: `4x8xf32` is not split at each `x`."""
        digits = _EXTENT.match(self.token)
        if not digits or len(digits[0]) > 19 or int(digits[0]) >= 1 << 63:
            raise self.error("invalid dimension")
        self._drop_prefix(digits.end())
        return int(digits[0])

    def times(self) -> None:
        if not self.token.startswith("x"):
            raise self.missing("expected 'x' in dimension list")
        # Each step copies the rest of the token, so a huge one is refused at once.
        self.budget.check_rank(len(self.token) // _LONGEST_EXTENT - 1, self.location())
        self._drop_prefix(1)

    def _drop_prefix(self, length: int) -> None:
        self.tokens[self.at] = self.token[length:]
        if not self.token:
            self.at += 1
