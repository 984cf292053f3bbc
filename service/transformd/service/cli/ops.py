"""`transformd ops`: the table of supported ops."""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Sequence

from transformd.interpreter import support
from transformd.service import op_table
from transformd.service.cli import files


def main(arguments: Sequence[str]) -> int:
    parser = ArgumentParser(prog="transformd ops", description="Lists the supported ops.")
    parser.add_argument("--dialect", choices=support.dialects())
    parser.add_argument(
        "--engine", choices=("builtin", "mlir-opt"), help="only the transform ops it runs"
    )
    parser.add_argument("--format", choices=("markdown", "json"), default="markdown")
    options = parser.parse_args(arguments)
    files.write_text("-", op_table.render(options.format, options.dialect, options.engine))
    return 0
