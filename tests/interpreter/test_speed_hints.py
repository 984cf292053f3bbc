import pytest

from linalg_kernels import chain, matmul
from scripts import ALIASES, main
from transformd.interpreter import api

LAST = '%op = transform.structured.match ops{["linalg.max"]} in %root : (!op) -> !op\n'


def tile(sizes, more=""):
    step = f"transform.structured.tile_using_for %op tile_sizes {sizes} {more}"
    return f"%t, %l:2 = {step} : (!op) -> (!op, !op, !op)\n"


def codes(payload, body, **fields):
    report = api.run(api.Request(payload, ALIASES + main(LAST + body), **fields))
    assert report.status == "ok"
    return {hint.code: hint.message for hint in report.hints}


def test_a_vector_far_past_the_registers():
    whole = "transform.structured.vectorize %op : !op\n"
    assert "vector<1024x64xf32> is 256 KiB" in codes(chain(1024, 64), whole)["huge-vector"]
    assert not codes(chain(1024, 64), tile([8, 16]) + whole.replace("%op", "%t"))


@pytest.mark.parametrize(
    ("shape", "sizes", "order", "is_strided"),
    [
        ((1024, 512), [1, 1], [1, 0], True),
        ((1024, 512), [1, 1], [0, 1], False),
        ((1024, 512), [1, 16], [1, 0], False),  # it uses a whole cache line
        ((16, 16), [1, 1], [1, 0], False),  # it all stays in L1
    ],
)
def test_an_innermost_loop_that_strides(shape, sizes, order, is_strided):
    found = codes(chain(*shape), tile(sizes, f"interchange = {order}"))
    assert ("2,048 bytes at a time" in found.get("strided-loop", "")) == is_strided
    assert len(found) == is_strided


def test_a_linalg_op_counts_only_when_it_is_compiled_as_it_stands():
    def hints(**fields):
        report = api.run(api.Request(matmul(512, 512, 512), ALIASES + main(""), **fields))
        return [hint.code for hint in report.hints]

    assert (hints(), hints(is_compiled=True)) == ([], ["strided-loop"])


def test_strict_passes_what_is_only_slow():
    assert codes(chain(1024, 64), "transform.structured.vectorize %op : !op\n", strict=True)
