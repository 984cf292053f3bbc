"""A fault that the other tool makes in one of many like layers is caught."""

import re

import pytest

from transformd.interpreter import api
from transformd.interpreter.executor.runner import Runner
from transformd.service.delegation import engines, process

LAYERS = 5
ROWS, WEIGHTS = "tensor<4x40xf32>", "tensor<40x40xf32>"
TILING = """!op = !transform.any_op
transform.named_sequence @__transform_main(%root: !op) {
  %all = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tiled, %loop = transform.structured.tile_using_for %all tile_sizes [0, 8] : (!op) -> (!op, !op)
  transform.yield }"""
BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"


def model():
    layers = "".join(
        f"""%w{n} = arith.constant dense<{n + 2}.5e-2> : {WEIGHTS}
        %x{n + 1} = linalg.matmul ins(%x{n}, %w{n} : {ROWS}, {WEIGHTS}) outs(%bias : {ROWS})
          -> {ROWS}\n"""
        for n in range(LAYERS)
    )
    head = f"func.func @f(%x0: {ROWS}, %bias: {ROWS}) -> {ROWS}"
    return f"{head} {{\n{layers}return %x{LAYERS} : {ROWS} }}"


@pytest.fixture
def run(llvm_tool, monkeypatch):
    """`seed` alters the text that the real tool gives."""
    real = process.run

    def crossing(*first, seed=lambda text: text):
        def faulty(*given):
            outcome = real(*given)
            return outcome._replace(ir=seed(outcome.ir))

        monkeypatch.setattr(process, "run", faulty)
        request = api.Request(model(), TILING, passes=[*first, "scf-for-to-while"])
        return engines.run(request, "auto", llvm_tool("mlir-opt"))

    return crossing


def in_one_layer(layer, pattern, replacement):
    def seed(text):
        found = [*re.finditer(pattern, text)]
        assert len(found) == LAYERS
        one = found[layer]
        return text[: one.start()] + one.expand(replacement) + text[one.end() :]

    return seed


FAULTS = {
    "no tile": (r"predicate = 2", "predicate = 4"),
    "a tile too many": (r"predicate = 2", "predicate = 3"),
    "every other tile": (
        r'(%\w+) = "arith.addi"\((%\w+), (%\w+)\)(.*)',
        r'%half = "arith.addi"(\2, \3)\4\n\1 = "arith.addi"(%half, \3)\4',
    ),
    "other weights": (r"dense<(\d\.\d+)e-02>", r"dense<\1e-01>"),
}


@pytest.mark.parametrize("first", [[], [BUFFERIZE]])
def test_layers_that_are_right_need_no_numbers(run, monkeypatch, first):
    monkeypatch.delattr(Runner, "run")
    report = run(*first)
    assert (report.status, report.legality[-1].outcome) == ("ok", "tested")


@pytest.mark.parametrize("first", [[], [BUFFERIZE]])
@pytest.mark.parametrize("layer", [0, 3])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_one_layer_is_a_mismatch(run, fault, layer, first):
    report = run(*first, seed=in_one_layer(layer, *FAULTS[fault]))
    assert (report.status, report.check.first_bad_step.name) == ("mismatch", "scf-for-to-while")
