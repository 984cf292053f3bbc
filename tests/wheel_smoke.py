"""What the release workflow runs on each compiled wheel, once it is installed."""

import subprocess
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def transformd(*arguments, code=0):
    done = subprocess.run(["transformd", *arguments], cwd=EXAMPLES, stdout=subprocess.PIPE)
    assert done.returncode == code, (arguments, done.returncode)
    return done.stdout


assert b"(compiled)" in transformd("--version")
assert b"scf.for" in transformd("run", "matmul.mlir", "tile.mlir", "--check=on")
assert b"memref<" in transformd("opt", "bufferize.mlir", "-transform-interpreter", "-canonicalize")
transformd("run", "miscompile.mlir", code=4)
print("the wheel works")
