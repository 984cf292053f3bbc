"""Runs the examples of docs/extending.md and docs/python.md."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from transformd import plugin
from transformd.interpreter.engine.handles import ParamType, misfit
from transformd.ir.core import I64
from transformd.plugin import SURFACE

ROOT = Path(__file__).parents[2]


def _page(name):
    return (ROOT / "docs" / name).read_text()


def blocks(page, *languages):
    text = _page(page)
    return re.findall(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


SESSIONS = [
    session.splitlines()
    for block in blocks("extending.md", "console")
    for session in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
]


@pytest.mark.parametrize("session", SESSIONS, ids=lambda session: session[0])
def test_a_command_prints_what_the_page_shows(session, tmp_path):
    for block in blocks("extending.md", "python", "mlir"):
        (tmp_path / block.split()[1]).write_text(block)
    command, *expected = session
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        command,
        shell=True,
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    printed = (done.stdout + done.stderr).splitlines()
    assert expected and all(line in printed for line in expected), printed


def test_the_python_page(capsys):
    exec("\n".join(blocks("python.md", "python")), {})
    assert "linalg.matmul -> tensor<16x32xf32>" in capsys.readouterr().out


def test_examples_import_only_the_surface():
    texts = [path.read_text() for path in (ROOT / "examples/plugins").rglob("*.py")]
    nodes = [
        n for text in texts + blocks("extending.md", "python") for n in ast.walk(ast.parse(text))
    ]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    ours = {module for module in modules if module.startswith("transformd.")}
    assert ours and all(module.startswith(SURFACE) for module in ours), ours


def test_the_page_lists_real_constraints_and_kinds():
    rows = re.findall(r"^\| `(constraints|kinds)`, for (.*)", _page("extending.md"), re.MULTILINE)
    assert len(rows) == 2
    for module, row in rows:
        assert set(re.findall(r"`(\w+)`", row)) <= set(dir(getattr(plugin, module)))


def test_a_param_refuses_a_python_number_by_name():
    for type in (ParamType(), ParamType(I64)):
        assert "IntegerAttr(1)" in misfit(type, [4])[0]
