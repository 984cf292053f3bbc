"""Compiles IR with the real LLVM, and calls the result on NumPy arrays.

This module stays light: the child process that times a kernel imports it, and needs no IR.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from transformd.service.native.function import Function


def compile(
    payload: str,
    script: str | None = None,
    *,
    function: str | None = None,
    threads: int = 1,
    cpu: str = "native",
    pipeline: str | None = None,
    mlir_opt: str | None = None,
    **fields: Any,
) -> Function:
    """Runs the script, if there is one, and gives one function of the result.

    `fields` are those of a request, such as `knobs`. Raises `CompileError`.
    """
    from transformd.service.native.compiler import Compiler
    from transformd.service.native.scheduling import schedule_or_raise

    compiler = Compiler(mlir_opt, threads=threads, cpu=cpu, pipeline=pipeline)
    ir = schedule_or_raise(payload, script, compiler, fields)
    return compiler.load(ir, function)


class CompileError(Exception):
    """The script failed, or a tool refused the IR. The message is what they said."""
