"""Runs each file in cases/ with the flags of its RUN line.

The output must equal the stored `.expected` file, which `make refresh` rewrites, and mlir-opt's
output, unless the file says `// REFERENCE: differs, WHY`.
"""

import shlex
import subprocess
from pathlib import Path

import pytest

from transformd.service.cli import main

FOLDER = Path(__file__).parent / "cases"
CASES = sorted(FOLDER.rglob("*.mlir"))
COMPARABLE = [path for path in CASES if "// REFERENCE: differs" not in path.read_text()]


def name_of(path):
    return str(path.relative_to(FOLDER))


def flags_of(path):
    first_line = path.read_text().partition("\n")[0]
    prefix, _, flags = first_line.partition("transformd opt")
    assert prefix == "// RUN: "
    return [flag.replace("%S", str(path.parent)) for flag in shlex.split(flags)]


@pytest.mark.parametrize("path", CASES, ids=name_of)
def test_output_is_as_stored(path, capfd, request):
    status = main(["opt", *flags_of(path), str(path)])
    output, errors = capfd.readouterr()
    assert status == 0, errors
    stored = path.with_suffix(".expected")
    if request.config.getoption("--refresh"):
        stored.write_text(output)
    assert output == stored.read_text()


@pytest.mark.parametrize("path", COMPARABLE, ids=name_of)
def test_stored_output_is_mlir_opts(path, llvm_tool):
    flags = [flag for flag in flags_of(path) if not flag.lstrip("-").startswith("check=")]
    command = [llvm_tool("mlir-opt"), "-allow-unregistered-dialect", *flags, path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert path.with_suffix(".expected").read_text() == done.stdout
