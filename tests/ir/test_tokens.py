"""Tokenizing by lines and words gives what one scan of the whole text gives."""

import random
from pathlib import Path

from transformd.ir.text.tokens import TOKEN, tokenize

CASES = Path(__file__).parents[1] / "cases"
PADDING = "// enough to make the text a long one\n" * 200
PIECES = [
    *("tensor", "dense", "#a", "!b.c", "strided", "<", ">", ">=", "->", "-", "=", ",", "[", "]"),
    *('"', '"a b"', '\\"', '@"x y"', "//", "/", "%x", "#1", "0x1F", "1.5", "{-#", "#-}", "4xf32"),
    *(" ", " ", " ", "\n", "\n", "\r\n", "\r", "\t", "\0", "é", "tensor<4xf32>", "dense<[1, 2]>"),
]


def assert_as_one_scan(text):
    assert [*filter(None, tokenize(text))] == [*filter(None, TOKEN.findall(text))], text[-300:]


def test_real_files():
    for path in CASES.rglob("*.mlir"):
        assert_as_one_scan(PADDING + path.read_text())


def test_random_text():
    rng = random.Random(0)
    for _ in range(3000):
        text = "".join(rng.choices(PIECES, k=rng.randint(1, 25)))
        assert_as_one_scan(f"{PADDING}{text}\n{text}")


def test_a_compound_token_may_span_lines():
    assert tokenize(f"{PADDING}dense<[1,\n2]> :\n")[:2] == ["dense<[1,\n2]>", ":"]
