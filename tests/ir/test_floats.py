"""Every float format, against mlir-opt and against itself."""

import struct
import subprocess
from random import Random

import pytest

from transformd.ir.core import floats
from transformd.ir.core.types import F32, FLOAT_TYPES
from transformd.ir.text import parse, print_ir


def patterns(type):
    """All of a small format; of a larger one, a seeded sample with f80's leading bit set."""
    if type.width <= 8:
        return range(1 << type.width)
    random = Random(type.name)
    return [random.getrandbits(type.width) | (type.width == 80) << 63 for _ in range(200)]


@pytest.mark.parametrize("name", FLOAT_TYPES)
def test_reads_and_prints_as_mlir_opt(name, llvm_tool):
    random, signs = Random(name), "" if name == "f8E8M0FNU" else "-"
    literals = [f"0x{bits:X}" for bits in patterns(FLOAT_TYPES[name])]
    for _ in range(300):
        number = random.random() * 10 ** random.choice([0, 1, 2, random.randint(-46, 40)])
        literals.append(f"{random.choice(['', signs])}{number:#.{random.randint(0, 17)}e}")
    text = "".join(f'"x.op"() {{a = {each} : {name}}} : () -> ()\n' for each in literals)
    command = [llvm_tool("mlir-opt"), "-allow-unregistered-dialect"]
    wanted = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    assert print_ir(parse(text)).split() == wanted.split()


@pytest.mark.parametrize("name", [name for name, each in FLOAT_TYPES.items() if each.width <= 64])
def test_a_number_encodes_to_its_own_bits(name):
    type = FLOAT_TYPES[name]
    for bits in patterns(type):
        value = floats.decode(bits, type)
        assert value != value or floats.encode(value, type) == bits


def test_packing_rounds_and_overflows_as_encoding_does():
    values = [0.1, -1e-46, 3.4028235e38, 3.4028236e38, -1e300]
    assert struct.unpack("<5I", floats.pack(values, F32)) == tuple(
        floats.encode(value, F32) for value in values
    )
