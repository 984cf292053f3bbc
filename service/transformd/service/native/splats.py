"""Fills large splat constants when the library is loaded.

LLVM IR spells out every element, which for a model with elided weights takes minutes and gigabytes.
"""

from __future__ import annotations

import math

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.ir.core import Attribute, MemRefType, Operation, RankedTensorType, Type
from transformd.ir.dialects import arith, bufferization, memref
from transformd.ir.rewrite import Rewriter
from transformd.ir.text import parse
from transformd.service.native.threads import TASK

_FILLER = "transformd.fill_splats"
_LEAST_ELEMENTS = 1 << 14


def defer(root: Operation) -> None:
    """Makes each a global buffer, and adds the function that fills them all."""
    names: dict[object, str] = {}
    fillers: dict[Type, str] = {}
    b, declarations, fills = Rewriter(), [], []
    for op in root.walk():
        if not isinstance(op, arith.Constant):
            continue
        type, scalar = op.results[0].type, constant_scalar(op.results[0])
        is_large = isinstance(type, RankedTensorType) and math.prod(type.shape) >= _LEAST_ELEMENTS
        if not (scalar and is_large and isinstance(type, RankedTensorType)):
            continue
        buffer = MemRefType(type.shape, type.element)
        if (scalar, buffer) not in names:
            name = names[scalar, buffer] = f"transformd.splat.{len(names)}"
            declarations.append(
                f'memref.global "private" @{name} : {buffer} = uninitialized {{alignment = 64}}'
            )
            filler = fillers.setdefault(type.element, f"{TASK}fill{len(fillers)}")
            fills.append(_fill(name, buffer, scalar, filler))
        b.set_before(op)
        data = b.create(memref.GetGlobal, symbol=names[scalar, buffer], result=buffer)
        b.replace_with(op, bufferization.ToTensor, buffer=data.result, restrict=True, result=type)
    if names:
        declarations += [_filler(name, element) for element, name in fillers.items()]
        text = "\n".join([*declarations, f"func.func @{_FILLER}() {{", *fills, "return\n}"])
        for op in parse(text).regions[0].entry:
            op.detach()
            root.regions[0].entry.insert(op)


def _filler(name: str, element: Type) -> str:
    """One loop of unknown length for all: LLVM unrolls a fill of known shape, at seconds each."""
    return f"""func.func private @{name}(%flat: memref<?x{element}>, %value: {element}) {{
      linalg.fill ins(%value : {element}) outs(%flat : memref<?x{element}>)
      return
    }}"""


def _fill(name: str, buffer: MemRefType, scalar: Attribute, filler: str) -> str:
    flat = f"memref<?x{buffer.element}>"
    return f"""%{name} = memref.get_global @{name} : {buffer}
      %{name}.size = arith.constant {math.prod(buffer.shape)} : index
      %{name}.flat = memref.reinterpret_cast %{name} to offset: [0], sizes: [%{name}.size],
        strides: [1] : {buffer} to {flat}
      %{name}.value = arith.constant {scalar}
      func.call @{filler}(%{name}.flat, %{name}.value) : ({flat}, {buffer.element}) -> ()"""


def fill_on_load(llvm_ir: str) -> str:
    definition = f"define void @{_FILLER}("
    if definition not in llvm_ir:
        return llvm_ir
    entry = "{i32, ptr, ptr}"
    constructors = f"[1 x {entry}] [{entry} {{i32 65535, ptr @{_FILLER}, ptr null}}]"
    hidden = llvm_ir.replace(definition, definition.replace("define", "define internal"))
    return f"{hidden}\n@llvm.global_ctors = appending global {constructors}\n"
