"""Seeded properties of the text layer, over every case in tests/cases."""

from random import Random

import pytest

from fuzz import harness
from transformd.ir.core import DiagnosticError

PATHS = sorted(harness.CASES.rglob("*.mlir"))
MUTANTS_A_FILE = 30


def name_of(path):
    return str(path.relative_to(harness.CASES))


def valid_modules(path):
    for text in harness.parts_of(path.read_text()):
        try:
            yield harness.read(text)
        except DiagnosticError:
            assert "-verify-diagnostics" in path.read_text()


@pytest.mark.parametrize("path", PATHS, ids=name_of)
def test_print_then_parse_is_the_identity(path):
    for module in valid_modules(path):
        custom, generic = harness.show(module), harness.show(module, generic=True)
        located = harness.show(module, generic=True, debug_info=True)
        assert harness.show(harness.read(custom)) == custom
        assert harness.show(harness.read(generic), generic=True) == generic
        assert harness.show(harness.read(generic)) == custom
        assert harness.show(harness.read(located), generic=True, debug_info=True) == located


@pytest.mark.parametrize("path", PATHS, ids=name_of)
def test_mutated_text_gives_ir_or_a_located_diagnostic(path):
    random, parts = Random(name_of(path)), harness.parts_of(path.read_text())
    seeds = [*parts, *harness.valid_in_generic_form(parts)]
    mutants = [harness.mutate(random.choice(seeds), random) for _ in range(MUTANTS_A_FILE)]
    verdicts = [harness.exercise(text) for text in mutants]
    assert False in verdicts
