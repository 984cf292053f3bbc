"""`transformd exec`: runs one function with NumPy."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence
from io import BytesIO

import numpy as np

from transformd.interpreter import api
from transformd.interpreter.executor.execution import execute, find_function
from transformd.interpreter.executor.values import Array, spell_shape
from transformd.ir.core import DiagnosticError
from transformd.service.cli import files, shapes, terminal


def _array(path: str) -> Array:
    """Mapped, so that the size in its header is budgeted before anything is allocated."""
    files.protect([path])
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        advice = "give each argument a file of its own, as `np.save` writes an array of numbers"
        raise ArgumentTypeError(
            f"{path} is not a .npy file of numbers ({error}): {advice}"
        ) from error


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="transformd exec", description="Runs one function of a payload.")
    add = parser.add_argument
    add("payload", help="the IR; - for standard input")
    add("--function", metavar="NAME", help="needed where there are several")
    add("--input", action="append", type=_array, metavar="FILE.npy", help="one for each argument")
    shapes.add_option(parser)
    add("--seed", type=int, default=0, help="for the random arguments, used if no input is given")
    add("-o", "--output", metavar="FILE.npz", help="save the outputs, in place of printing them")
    return parser


def _portable(output: Array) -> Array:
    """The .npy format has no small floats, and f32 holds each of them exactly."""
    is_builtin = output.dtype.isbuiltin == 1
    return output if is_builtin else np.ma.masked_array(output.data.astype(np.float32), output.mask)


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    name, text = files.display_name(options.payload), files.read_text(options.payload)
    files.check_output(options.output or "-", is_report=True)
    try:
        function = find_function(api.read(text, name), options.function)
        found = execute(function, options.input, dict(options.shapes), abs(options.seed))
    except DiagnosticError as error:
        terminal.show(error.diagnostics, {name: text})
        return 1
    outputs = {label: _portable(output) for label, output in found.items()}
    if options.output:
        saved = {label.replace(" ", "_"): output.data for label, output in outputs.items()}
        np.savez(archive := BytesIO(), **saved)
        files.write_report(options.output, archive.getvalue())
    else:
        for label, output in outputs.items():
            files.write_text("-", f"{label}: {spell_shape(output.shape)}\n{output}\n")
    undefined = {label: n for label, each in outputs.items() if (n := np.count_nonzero(each.mask))}
    for label, count in undefined.items():
        print(f"error: {count} elements of {label} are undefined", file=sys.stderr)
    return int(bool(undefined))
