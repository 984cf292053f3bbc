"""Reads shaped constants. Their type comes after their data, so it is read first."""

from __future__ import annotations

from typing import TYPE_CHECKING

from transformd.ir.core import ComplexType, DenseElementsAttr, ShapedType, Type
from transformd.ir.core.elements import Scalar, element_bytes, scalar_of

if TYPE_CHECKING:
    from transformd.ir.text.attribute_parser import AttributeParser


def read_dense(p: AttributeParser, given: Type | None) -> DenseElementsAttr:
    start = p.at
    if p.take() == "dense":
        while p.token and p.take() != ">":
            pass
    type = _elements_type(p, given)
    end, p.at = p.at, start
    found = p.opened(lambda: _read_data(p, type))
    p.at = end
    return found


def _elements_type(p: AttributeParser, type: Type | None) -> ShapedType:
    type = type or p.colon_type()
    if not isinstance(type, ShapedType):
        raise p.error("elements literal must be a shaped type", p.at - 1)
    if not type.is_static:
        raise p.error("elements literal type must have static shape", p.at - 1)
    if not isinstance(type.element, Scalar | ComplexType):
        raise p.error("expected floating-point, integer, or complex element type", p.at - 1)
    return type


def _read_data(p: AttributeParser, type: ShapedType) -> DenseElementsAttr:
    start = p.at
    p.take()
    p.expect("<", "after 'dense'")
    if p.token.startswith('"'):
        found = _read_hex(p, type)
    else:
        scalars: list[int] = []
        shape = () if p.token == ">" else _read_nest(p, type.element, scalars)
        if shape and shape != type.shape:
            raise p.error(
                f"inferred shape of elements literal ({list(shape)}) does not match type "
                f"({list(type.shape)})",
                start,
            )
        if not scalars and type.count:
            raise p.error(f"parsed zero elements, but type ('{type}') expected at least 1", start)
        found = DenseElementsAttr.from_scalars(type, scalars)
    p.expect(">")
    return found


def _read_hex(p: AttributeParser, type: ShapedType) -> DenseElementsAttr:
    start, text = p.at, p.string()
    try:
        data = bytes.fromhex(text[2:] if text.startswith("0x") else "?")
    except ValueError:
        raise p.error("expected string containing hex digits starting with `0x`", start) from None
    size = element_bytes(type.element)
    if len(data) not in (size, size * type.count):
        raise p.error(f"elements hex data size is invalid for provided type: '{type}'", start)
    return DenseElementsAttr(type, data)


def _read_nest(p: AttributeParser, element: Type, scalars: list[int]) -> tuple[int, ...]:
    """Appends what it reads to `scalars`, and returns its shape."""
    if p.token == "[":
        shapes = p.nested(lambda: p.listed("[]", lambda: _read_nest(p, element, scalars)))
        if len(set(shapes)) > 1:
            raise p.error("tensor literal is invalid; ranks are not consistent between elements")
        return (len(shapes), *shapes[0]) if shapes else (0,)
    scalar = scalar_of(element)
    if isinstance(element, ComplexType):
        p.expect("(")
        scalars.append(p.scalar(scalar))
        p.expect(",", "between complex elements")
        scalars.append(p.scalar(scalar))
        p.expect(")", "after complex elements")
    else:
        scalars.append(p.scalar(scalar))
    return ()
