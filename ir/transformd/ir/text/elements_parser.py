"""Reads shaped constants. Their type follows their data, so a literal is converted afterwards."""

from __future__ import annotations

import re
from array import array
from operator import itemgetter
from typing import TYPE_CHECKING

from transformd.ir.core import (
    I64,
    ComplexType,
    DenseElementsAttr,
    ElementsAttr,
    FloatType,
    IntegerType,
    RankedTensorType,
    ShapedType,
    Type,
    floats,
)
from transformd.ir.core.elements import (
    DenseResourceAttr,
    DenseStringsAttr,
    Scalar,
    SparseElementsAttr,
    element_bytes,
    is_bit_packed,
    scalar_of,
    unpack_bits,
)

if TYPE_CHECKING:
    from transformd.ir.text.attribute_parser import AttributeParser

_NUMBER = re.compile(r"[^\s,\[\]]+")
_NOT_STRUCTURE = str.maketrans("", "", "0123456789.eE+- \t\r\n")


def _plain_literal(number: str) -> re.Pattern[str]:
    item = rf"[\[ \t\r\n]*+-?{number}[\] \t\r\n]*+"
    return re.compile(rf"dense<{item}(?:,{item})*+>")


_PLAIN_INTEGERS = _plain_literal("(?!(?<=-)0)[0-9]{1,20}+")
_PLAIN_FLOATS = _plain_literal(r"[0-9]++\.[0-9]*+(?:[eE][+-]?[0-9]++)?+")
_PLAIN_HEX = re.compile(r'dense<"0x[0-9A-Fa-f]*+">')


def read_dense(p: AttributeParser, given: Type | None) -> ElementsAttr:
    start, token = p.at, p.token
    plain = _PLAIN_FLOATS.match(token) or _PLAIN_INTEGERS.match(token) or _PLAIN_HEX.match(token)
    if not plain:
        literal = p.opened(lambda: _dense_literal(p))
        return literal.convert(p, _elements_type(p, given, start), start)
    p.at += 1
    type = _elements_type(p, given, start)
    if found := _convert_in_bulk(p, plain, type):
        return found
    end, p.at = p.at, start
    literal = p.opened(lambda: _dense_literal(p))
    p.at = end
    return literal.convert(p, type, start)


def read_sparse(p: AttributeParser, given: Type | None) -> ElementsAttr:
    start = p.at
    p.take()
    p.expect("<", "after 'sparse'")
    places = _Literal(p)
    if places.items or places.shape:
        p.expect(",")
    contents = _Literal(p)
    p.expect(">")
    type = _elements_type(p, given, start)
    shape = places.shape or (len(places.items), type.rank)
    indices = places.convert(p, RankedTensorType(shape, I64), start)
    values = contents.convert(p, RankedTensorType(contents.shape or shape[:1], type.element), start)
    assert isinstance(indices, DenseElementsAttr)
    if values.type.rank != 1:
        raise p.error("expected 1-d tensor for sparse element values", start)
    if shape[0] != values.type.count or (shape[1:] or (1,)) != (type.rank,):
        raise p.error(
            f"expected shape ({list(type.shape)}); inferred shape of indices literal "
            f"({list(shape)}); inferred shape of values literal ({list(values.type.shape)})",
            start,
        )
    flat = indices.scalars() * (type.rank if indices.is_splat else 1)
    for number, index in enumerate(zip(*[iter(flat)] * type.rank, strict=True)):
        if not all(0 <= at < size for at, size in zip(index, type.shape, strict=True)):
            raise p.error(
                f"sparse index #{number} is not contained within the value shape, with "
                f"index={list(index)}, and type='{type}'",
                start,
            )
    return SparseElementsAttr(type, indices, values)


def read_resource(p: AttributeParser, given: Type | None) -> ElementsAttr:
    p.take()
    p.expect("<", "after 'dense_resource'")
    resource = p.resources[p.key("expected identifier key for 'resource' entry")]
    p.expect(">")
    at, type = p.at, given or p.colon_type()
    if not isinstance(type, ShapedType):
        raise p.error("`dense_resource` expected a shaped type", at)
    return DenseResourceAttr(type, resource)


def _elements_type(p: AttributeParser, type: Type | None, start: int) -> ShapedType:
    type = type or p.colon_type()
    if not isinstance(type, ShapedType):
        raise p.error("elements literal must be a shaped type", start)
    if not type.is_static:
        raise p.error("elements literal type must have static shape", start)
    if isinstance(type.element, Scalar | ComplexType):
        p.check_constant_width(scalar_of(type.element))
    return type


def _convert_in_bulk(
    p: AttributeParser, plain: re.Match[str], type: ShapedType
) -> DenseElementsAttr | None:
    """Numbers with no token for each. None where the careful path must judge them."""
    element, body = type.element, plain.string[len("dense<") : -1]
    if plain.re is _PLAIN_HEX:
        is_valid = isinstance(element, Scalar | ComplexType) and len(body) % 2 == 0
        return _from_bytes(bytes.fromhex(body[3:-1]), type) if is_valid else None
    is_float, count = plain.re is _PLAIN_FLOATS, body.count(",") + 1
    if not isinstance(element, Scalar) or is_float != isinstance(element, FloatType):
        return None
    if structure := body.translate(_NOT_STRUCTURE):
        if count != type.count or structure != _structure_of(type.shape):
            return None
        p.charge_growth(count * element_bytes(element))
    numbers = map(itemgetter(0), _NUMBER.finditer(body))
    if isinstance(element, FloatType):
        return DenseElementsAttr(type, floats.pack(map(float, numbers), element))
    values = list(map(int, numbers))
    if p.fits(min(values), element) and p.fits(max(values), element):
        return DenseElementsAttr.from_scalars(type, values)
    return None


def _structure_of(shape: tuple[int, ...]) -> str:
    """The brackets and commas of a literal."""
    text = ""
    for size in reversed(shape):
        text = f"[{f'{text},' * (size - 1)}{text}]"
    return text


def _from_bytes(data: bytes, type: ShapedType) -> DenseElementsAttr | None:
    size, count = element_bytes(type.element), type.count
    if not scalar_of(type.element).width and data:
        return None
    if not is_bit_packed(type.element):
        return DenseElementsAttr(type, data) if len(data) in (size, size * count) else None
    if data in (b"\0", b"\xff"):
        return DenseElementsAttr.from_scalars(type, data)
    if len(data) != (count + 7) // 8:
        return None
    return DenseElementsAttr(type, unpack_bits(data, count))


def _dense_literal(p: AttributeParser) -> _Literal:
    p.take()
    p.expect("<", "after 'dense'")
    literal = _Literal(p)
    p.expect(">")
    return literal


class _Literal:
    """Nested lists whose type is not yet known. `items` holds the token number of each scalar."""

    def __init__(self, p: AttributeParser) -> None:
        self.items = array("q")
        self.shape = () if p.token == ">" else self._nest(p)
        self._reader = p.fork()  # stays inside the compound token

    def _nest(self, p: AttributeParser) -> tuple[int, ...]:
        if p.token != "[":
            self._element(p)
            return ()
        shapes = p.nested(lambda: p.listed("[]", lambda: self._nest(p)))
        if len(set(shapes)) > 1:
            message = "tensor literal is invalid; ranks are not consistent between elements"
            raise p.error(message, p.at - 1)
        return (len(shapes), *shapes[0]) if shapes else (0,)

    def _element(self, p: AttributeParser) -> None:
        if not p.accept("("):
            return self._scalar(p)
        self._scalar(p)
        p.expect(",", "between complex elements")
        self._scalar(p)
        return p.expect(")", "after complex elements")

    def _scalar(self, p: AttributeParser) -> None:
        self.items.append(p.at)
        if p.token.startswith('"'):
            p.string()
        elif p.accept("-") and not p.at_digit():
            raise p.error("expected integer or floating point literal")
        elif p.at_digit() or p.token in ("true", "false"):
            p.take()
        else:
            raise p.error("expected element literal of primitive type")

    def convert(self, p: AttributeParser, type: ShapedType, start: int) -> ElementsAttr:
        element, count, reader = type.element, len(self.items), self._reader
        is_numeric = isinstance(element, Scalar | ComplexType)
        if is_numeric and not self.shape and count == 1 and self._token(0).startswith('"'):
            return self._from_hex(p, type, start)
        if self.shape and self.shape != type.shape:
            raise p.error(
                f"inferred shape of elements literal ({list(self.shape)}) does not match type "
                f"({list(type.shape)})",
                start,
            )
        if not count and type.count:
            raise p.error(f"parsed zero elements, but type ('{type}') expected at least 1", start)
        elements = type.count if self.shape else min(count, 1)
        if count != (wanted := elements * (2 if isinstance(element, ComplexType) else 1)):
            shown = type if self.shape else element
            message = f"parsed {count} elements, but type ('{shown}') expected {wanted} elements"
            raise p.error(message, start)
        if is_numeric:
            p.charge_growth(elements * element_bytes(element))
            scalar = scalar_of(element)
            numbers = [self._number(index, scalar) for index in range(count)]
            return DenseElementsAttr.from_scalars(type, numbers)
        strings = []
        for index in range(count):
            if not self._token(index).startswith('"'):
                raise p.error(f"expected string token, got {reader.token}", start)
            strings.append(reader.string())
        return DenseStringsAttr(type, tuple(strings))

    def _token(self, index: int) -> str:
        """Moves the reader to an item."""
        self._reader.at = self.items[index]
        return self._reader.token

    def _number(self, index: int, scalar: Scalar) -> int:
        token, reader = self._token(index), self._reader
        if not isinstance(scalar, FloatType):
            if token == "-" and isinstance(scalar, IntegerType) and scalar.signedness == "u":
                raise reader.error("expected unsigned integer elements, but parsed negative value")
            if "." in (reader.peek() if token == "-" else token):
                raise reader.error("expected integer elements, but parsed floating-point")
        return reader.scalar(scalar, "integer constant out of range for type")

    def _from_hex(self, p: AttributeParser, type: ShapedType, start: int) -> DenseElementsAttr:
        data = self._reader.hex_string("expected string containing hex digits starting with `0x`")
        if found := _from_bytes(data, type):
            return found
        raise p.error(f"elements hex data size is invalid for provided type: '{type}'", start)
