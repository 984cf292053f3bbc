"""`transformd schedules`: the library of schedules, to include or to copy."""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Sequence

from transformd.interpreter import api
from transformd.interpreter.tuning import driver, kernels, library
from transformd.ir.core import DiagnosticError
from transformd.service.cli import files, terminal
from transformd.service.cli.exit_codes import BY_STATUS


def main(arguments: Sequence[str]) -> int:
    parser = ArgumentParser(
        prog="transformd schedules",
        description="Prints the schedules that `tune` uses: all of them, as a file for --library, "
        "or those that a payload needs, with an entry point that applies them to it.",
    )
    parser.add_argument("payload", nargs="?")
    parser.add_argument("-o", "--output", default="-", metavar="FILE")
    options = parser.parse_args(arguments)
    files.protect(filter(None, [options.payload]))
    files.check_script_output(options.output)
    if options.payload is None:
        files.write_text(options.output, library.bundle(library.FAMILIES))
        return 0
    name, text = files.display_name(options.payload), files.read_text(options.payload)
    try:
        root = api.read(text, name)
    except DiagnosticError as error:
        terminal.show(error.diagnostics, {name: text})
        return BY_STATUS["invalid"]
    found, _ = kernels.find(root)
    if not found:
        terminal.show([kernels.nothing_found(root)], {name: text})
        return BY_STATUS["unsupported"]
    files.write_text(options.output, driver.script_for(root, found))
    return 0
