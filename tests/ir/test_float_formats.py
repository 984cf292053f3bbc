import math

import pytest

from transformd.ir.core import floats
from transformd.ir.core.types import FLOAT_TYPES

SMALL = [name for name, type in FLOAT_TYPES.items() if type.width <= 8]


@pytest.mark.parametrize("name", SMALL)
def test_every_number_encodes_to_its_own_bits(name):
    type = FLOAT_TYPES[name]
    numbers = {bits: floats.decode(bits, type) for bits in range(1 << type.width)}
    for bits, number in numbers.items():
        assert math.isnan(number) or floats.encode(number, type) == bits
    assert floats.largest(type) == max(filter(math.isfinite, numbers.values()))


@pytest.mark.parametrize(
    ("name", "largest", "overflow"),
    [
        ("f8E5M2", 57344, 0x7C),
        ("f8E4M3FN", 448, 0x7F),
        ("f8E4M3FNUZ", 240, 0x80),
        ("f8E8M0FNU", 2**127, 0xFF),
        ("f4E2M1FN", 6, 0x7),
    ],
)
def test_each_format_overflows_in_its_own_way(name, largest, overflow):
    type = FLOAT_TYPES[name]
    assert floats.largest(type) == largest
    assert floats.encode(1e300, type) == overflow
