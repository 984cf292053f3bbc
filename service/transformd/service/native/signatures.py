"""Chooses the function to call, and describes its arguments and results as plain data."""

from __future__ import annotations

from transformd.interpreter.executor.faults import CannotRun
from transformd.interpreter.executor.values import native_dtype
from transformd.interpreter.legality.narrow_vectors import is_narrow
from transformd.ir.core import I1, TRUE, MemRefType, Operation, RankedTensorType, Type, element_of
from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.dialects import func
from transformd.service.native import CompileError
from transformd.service.native.compiler import WRITABLE, is_public
from transformd.service.native.function import SCALARS, Parameter, Signature


def entry_point(root: Operation, name: str | None) -> func.Func:
    """With no name, the one public function, or the one of those that takes arguments."""
    found = {op.sym_name: op for op in root.walk() if isinstance(op, func.Func) and is_public(op)}
    if name is None:
        chosen = [op for op in found.values() if op.function_type.inputs or len(found) == 1]
        if len(chosen) == 1:
            return chosen[0]
    elif name.removeprefix("@") in found:
        return found[name.removeprefix("@")]
    problem = f"there is no public function @{name}" if name else "say which `function` to call"
    names = ", ".join(f"@{each}" for each in list(found)[:20]) or "none"
    advice = did_you_mean(name or "", found) or f"the public functions are: {names}"
    raise CompileError(f"{problem}: {advice}")


def signature_of(function: func.Func) -> Signature:
    def parameter(type: Type, is_writable: bool = False) -> Parameter:
        try:
            if element_of(type) is not I1 and is_narrow(element_of(type)):
                raise CannotRun("has bits that NumPy would read and LLVM leaves undefined")
            if isinstance(type, RankedTensorType | MemRefType):
                if isinstance(type, MemRefType) and type.layout:
                    raise CannotRun("has a layout")
                dtype = native_dtype(type.element)
                shape = tuple(size if size >= 0 else None for size in type.shape)
                return Parameter(str(type), dtype, shape, isinstance(type, MemRefType), is_writable)
            if (dtype := native_dtype(type)).name in SCALARS:
                return Parameter(str(type), dtype, None)
        except CannotRun:
            pass
        raise CompileError(f"@{function.sym_name} has a {type}, which cannot be passed from NumPy")

    return Signature(
        function.sym_name,
        [
            parameter(type, function.argument_attributes(n).get(WRITABLE) is TRUE)
            for n, type in enumerate(function.function_type.inputs)
        ],
        [parameter(type) for type in function.function_type.results],
    )
