import pytest

from crossings import (
    TWO_FUNCTIONS,
)
from servers import running_server
from transformd.interpreter import api
from transformd.service.cli import main
from transformd.service.delegation import engines, process


@pytest.fixture(scope="session")
def server():
    with running_server("--workers", "2") as client:
        yield client


@pytest.fixture
def cli(tmp_path, monkeypatch, capfdbinary):
    """Runs a command in an empty folder, after writing `files`. Gives code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRANSFORMD_PATIENCE", "0.3")
    for name in ("SERVER", "MLIR_OPT", "TOKEN"):
        monkeypatch.delenv(f"TRANSFORMD_{name}", raising=False)

    def run(*arguments, files=None):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text.encode(errors="surrogateescape"))
        try:
            code = main([*map(str, arguments)])
        except SystemExit as stop:
            code = stop.code
        return code, *(each.decode(errors="surrogateescape") for each in capfdbinary.readouterr())

    return run


@pytest.fixture
def calls(monkeypatch):
    """The text that each run of the tool was given."""
    texts, real = [], process.run

    def recording(program, text, *rest):
        texts.append(text)
        return real(program, text, *rest)

    monkeypatch.setattr(process, "run", recording)
    return texts


@pytest.fixture
def run(llvm_tool):
    def both(payload=TWO_FUNCTIONS, script=None, engine="auto", **fields):
        fields.setdefault("entry_point", "__transform_main" if script else None)
        return engines.run(api.Request(payload, script, **fields), engine, llvm_tool("mlir-opt"))

    return both
