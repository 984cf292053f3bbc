"""`transformd opt`: a drop-in for mlir-opt, with its flags, streams and exit codes."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from transformd.interpreter.passes.catalog import pass_names
from transformd.ir.define import registry
from transformd.service import cli
from transformd.service.cli import files, opt_cases
from transformd.service.cli.backend import Backend
from transformd.service.cli.opt_flags import UsageError, parse_flags, usage, with_files_expanded


def main(arguments: Sequence[str]) -> int:
    try:
        flags = parse_flags([*with_files_expanded(arguments, files.read_text)])
    except UsageError as error:
        print(f"transformd opt: {error}", file=sys.stderr)
        return 1
    if "help" in flags.switches:
        print(usage(pass_names()))
        return 0
    if "version" in flags.switches:
        return cli.main(["--version"])
    if "show-dialects" in flags.switches:
        print(f"Available Dialects: {','.join(sorted(registry.dialects))}")
        return 0
    backend = Backend(*map(flags.values.get, ("server", "mlir-opt", "engine", "mlir-opt-allow")))
    template = opt_cases.request_for(flags, files.read_text, files.library_files)
    text = files.read_text(flags.input, template.limits.input_bytes)
    files.check_output(flags.values.get("o", "-"), payload=flags.input)
    printed, saved, code = opt_cases.run_text(
        flags, template, text, lambda each: backend.run(each).report, sys.stderr
    )
    files.write_text("-", printed)
    if saved is not None:
        files.write_text(flags.values["o"], saved, payload=flags.input)
    return code
