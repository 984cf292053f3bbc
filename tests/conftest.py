import os
import shutil

import pytest


def pytest_addoption(parser):
    parser.addoption("--refresh", action="store_true", help="rewrite the stored expected output")


def _find(name, packages=None):
    """A test that needs a missing program is skipped, except in CI."""
    path = shutil.which(name)
    if path is None:
        reason = f"{name} is not installed: apt-get install {packages or name}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return path


@pytest.fixture(scope="session")
def system_tool():
    return _find


@pytest.fixture(scope="session")
def llvm_tool():
    """Finds a tool of LLVM 22."""
    return lambda name: _find(f"{name}-22", "mlir-22-tools llvm-22-tools")
