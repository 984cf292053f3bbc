import os
import shutil

import pytest


def pytest_addoption(parser):
    parser.addoption("--refresh", action="store_true", help="rewrite the stored expected output")


@pytest.fixture(scope="session")
def llvm_tool():
    """Finds a tool of LLVM 22. A test that needs a missing one is skipped, except in CI."""

    def find(name):
        path = shutil.which(f"{name}-22")
        if path is None:
            reason = f"{name}-22 is not installed: apt-get install mlir-22-tools llvm-22-tools"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
        return path

    return find
