"""Where an element lies in its allocation, for views that no map of indices describes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from transformd.interpreter.analysis.linear_forms import Form, unknown
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.ir.core import DYNAMIC, FloatType, IntegerType, MemRefType, Value
from transformd.ir.dialects import memref
from transformd.ir.dialects.layouts import strided_layout

_WHOLE_BYTES = (8, 16, 32, 64)


def byte_of(
    reader: BoundsReader, views: Mapping[Value | str | None, Sequence[Form] | None]
) -> Form | None:
    """Any byte of an element. `views` has its indices in a buffer, and in each one beneath that."""
    chain = [(each, at) for each, at in views.items() if isinstance(each, Value)]
    known = [n for n, (_, at) in enumerate(chain) if at is not None]
    if not known:
        return None
    (buffer, element), *beneath = chain[known[-1] :]
    # An offset counts from the start of the allocation, until a `memref.view` moves that.
    makers = [each.op for each, _ in beneath[:-1]]
    if any(op is None or op.dialect != "memref" or isinstance(op, memref.View) for op in makers):
        return None
    type = buffer.type
    if element is None or not isinstance(type, MemRefType):
        return None
    if (
        not isinstance(type.element, IntegerType | FloatType)
        or type.element.width not in _WHOLE_BYTES
    ):
        return None
    number, size = _number(reader, buffer, type, element), type.element.width // 8
    shift = reader.form(buffer.op.byte_shift) if isinstance(buffer.op, memref.View) else Form(0)
    return None if number is None else shift + number * size + unknown([Form(0)], [Form(size - 1)])


def _number(
    reader: BoundsReader, buffer: Value, type: MemRefType, at: Sequence[Form]
) -> Form | None:
    if isinstance(op := buffer.op, memref.ReinterpretCast):
        total, strides = reader.form(op.offsets[0]), reader.forms(op.strides)
    elif type.layout is None:
        sizes = reader.sizes(buffer)
        total, strides = Form(0), [reader.product(sizes[n + 1 :]) for n in range(type.rank)]
    elif (layout := strided_layout(type)) and DYNAMIC not in (layout.offset, *layout.strides):
        total, strides = Form(layout.offset), reader.forms(layout.strides)
    else:
        return None
    for index, stride in zip(at, strides, strict=True):
        total += reader.combine("*", index, stride)
    return total
