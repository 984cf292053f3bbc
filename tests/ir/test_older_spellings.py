"""Text that an older LLVM or another language would read gets today's spelling as its help."""

import re
import subprocess

import pytest

from scripts import main, match, run
from transformd.interpreter import api
from transformd.ir.dialects.spellings import RENAMED, RESPELLED


def help_for(body):
    text = f"func.func @f(%a: tensor<4xf32>, %v: vector<4xf32>, %c: index) {{\n{body}\nreturn\n}}"
    report = api.run(api.Request(text, entry_point=None))
    assert report.status == "invalid"
    return report.diagnostics[0].help


@pytest.mark.parametrize("name", RENAMED)
def test_an_old_name_in_either_form(name):
    assert RENAMED[name] in help_for(f"{name} %a")
    assert RENAMED[name] in help_for(f'"{name}"() : () -> ()')


def test_mlir_opt_parses_every_example(llvm_tool):
    """They use values that they do not define, which is found only once all else has parsed."""
    examples = [*RENAMED.values(), *RESPELLED]
    text = "\n// -----\n".join(f"{each}\nfunc.return %last : i1" for each in examples)
    command = [llvm_tool("mlir-opt"), "-split-input-file"]
    errors = subprocess.run(command, input=text, text=True, capture_output=True).stderr
    assert set(re.findall("error: (.*)", errors)) == {"use of undeclared SSA value name"}


@pytest.mark.parametrize(
    ("old", "today"),
    [
        ("tensor.expand_shape %a [[0, 1]] : tensor<4xf32> into tensor<2x2xf32>", "output_shape"),
        ("memref.expand_shape %m [[0, 1]] : memref<4xf32> into memref<2x2xf32>", "output_shape"),
        ("%0 = bufferization.to_tensor %m : memref<4xf32>", "to tensor<4xf32>"),
        ("%0 = vector.extract %v[0] : vector<4xf32>", "f32 from vector"),
        ("%0 = vector.interleave %v, %v : vector<4xf32>", "-> vector<8xf32>"),
        ("%0 = vector.reduction <maxf>, %v : vector<4xf32> into f32", "maximumf or maxnumf"),
        ("scf.reduce(%c) : index {}", "scf.reduce(%a : f32)"),
        ("scf.parallel (%i) = (%c) to (%c) step (%c) { scf.yield }", "no scf.yield"),
        (
            "linalg.map ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) "
            "(%x: f32) { linalg.yield %x : f32 }",
            "a last one for the init",
        ),
        ("arith.constant -inf : f32", "0xFF800000 for f32"),
        ("arith.constant inf : f16", "0x7C00 for f16"),
        ("arith.constant NaN : f64", "0x7FF8000000000000 for f64"),
        ("arith.constant dense<[1.0, -inf]> : tensor<2xbf16>", "0xFF80 for bf16"),
        ("arith.constant dense<nan> : vector<[4]xf32>", "0x7FC00000 for f32"),
        ('"a.b"() {a = array<f16: 1.0, -inf>} : () -> f32', "0xFC00 for f16"),
        ("arith.constant inf : f8E4M3FN", "f8E4M3FN has no inf"),
    ],
)
def test_an_old_syntax(old, today):
    assert today in help_for(old)


def test_a_match_of_an_old_name():
    report = run(main(match("%op", "tensor.pack")))
    assert "linalg.pack" in report.hints[0].help
