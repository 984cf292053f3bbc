"""Past a stated limit, the answer is a located `limit` error that names it."""

import pytest

from transformd.interpreter import api
from transformd.ir.core import Budget, LimitExceeded, Limits
from transformd.ir.define import verify
from transformd.ir.text import parse

DEEP = 100_000


def holding(attribute):
    return f'"x.op"() {{a = {attribute}}} : () -> ()\n'


def chain(first, step, length, sigil="#"):
    """Aliases up to `last`, each made from the one before it, which `@` stands for."""
    names = [f"{sigil}a{number}" for number in range(length)] + [f"{sigil}last"]
    values = [first, *(step.replace("@", name) for name in names[:-1])]
    return "".join(f"{name} = {value}\n" for name, value in zip(names, values, strict=True))


def run(payload, **limits):
    return api.run(api.Request(payload, entry_point=None, limits=Limits(**limits)))


NESTING, OUTPUT = "200 levels of nesting", "256 MiB of output"
PAST = {
    "regions": ('"x.op"() ({' * DEEP, NESTING),
    "arrays": (holding("[" * DEEP), NESTING),
    "tuples": (holding("tuple<" * DEEP), NESTING),
    "encodings": (holding('tensor<i8, "a" : ' * DEEP), NESTING),
    "literals": (holding("dense<" + "[" * DEEP), NESTING),
    "locations": (holding("loc(" + '"a"(' * DEEP), NESTING),
    "nested aliases": (chain("1", "[@]", 300), NESTING),
    "nested type aliases": (chain("i1", "tuple<@>", 300, "!"), NESTING),
    "doubling attributes": (chain("1", "[@, @]", 40), OUTPUT),
    "doubling types": (chain("i1", "(@) -> @", 40, "!"), OUTPUT),
    "doubling locations": (chain('loc("a")', "loc(callsite(@ at @))", 40), OUTPUT),
    "doubling foreign bodies": (chain("1", "#x.pair<@, @>", 40), OUTPUT),
    "affine sum": (holding(f"affine_map<(i, j) -> ({'i + j + ' * DEEP}1)>"), "affine expression"),
    "wide integer": (holding("-1 : i16777215"), "8,192 bits in an integer constant"),
    "wide elements": (holding(f"dense<[{'1,' * 299_999}2]> : tensor<300000xi8192>"), OUTPUT),
    "rank": (holding(f"tensor<{'2x' * DEEP}f32>"), "1,000 dimensions"),
    "dynamic rank": (holding(f"memref<{'?x' * 1001}f32>"), "1,000 dimensions"),
}


@pytest.mark.parametrize("name", PAST)
def test_a_limit_is_named(name):
    payload, limit = PAST[name]
    report = run(payload)
    assert report.status == "limit"
    assert limit in report.diagnostics[0].message
    assert report.diagnostics[0].location.position.line >= 1


def test_nesting_up_to_the_limit_is_read():
    payload = '"x.op"() ({' * 199 + holding("[" * 199 + "]" * 199) + "}) : () -> ()" * 199
    assert run(run(payload).ir).ir.count('"x.op"') == 200


def test_a_huge_splat_is_never_expanded():
    splat = "dense<1.000000e+00> : tensor<1000000000x1000000000xf32>"
    assert splat in run(f"%0 = arith.constant {splat}").ir


def test_input_is_counted_in_bytes():
    assert run("// " + "e" * 60, input_bytes=100).status == "ok"
    assert run("// " + "é" * 60, input_bytes=100).status == "limit"


def test_each_use_of_a_long_alias_is_charged():
    aliases = chain("1", "[@, @]", 10)
    uses = ", ".join(f"a{number} = #last" for number in range(100))
    assert run(aliases + holding("#last"), output_bytes=50_000).status == "ok"
    assert run(f'{aliases}"x.op"() {{{uses}}} : () -> ()', output_bytes=50_000).status == "limit"


def test_a_diagnostic_abridges_a_huge_type():
    function = "func.func @f(%a: !last) { %0 = arith.addi %a, %a : !last return }"
    report = run(chain("i1", "tuple<@, @>", 23, "!") + function)
    assert report.diagnostics[0].message.endswith("but got 'tuple<..., ...>...'")


@pytest.mark.parametrize(("error", "word"), [(MemoryError, "memory"), (RecursionError, "stack")])
def test_running_out_of_room_is_a_limit(monkeypatch, error, word):
    def exhausted(*_):
        raise error

    monkeypatch.setattr(api, "parse", exhausted)
    report = run("")
    assert report.status == "limit"
    assert word in report.diagnostics[0].message


def tiled(times):
    """A fill, inside that many loops."""
    handle = "!transform.any_op"
    steps = "".join(
        f"%t{n + 1}, %loop{n} = transform.structured.tile_using_for %t{n} tile_sizes [{9000 - n}]"
        f" : ({handle}) -> ({handle}, {handle})\n"
        for n in range(times)
    )
    text = f"""module attributes {{transform.with_named_sequence}} {{
      func.func @f(%m: memref<?xf32>, %x: f32) {{
        linalg.fill ins(%x : f32) outs(%m : memref<?xf32>)
        return
      }}
      transform.named_sequence @__transform_main(%root: {handle}) {{
        %t0 = transform.structured.match ops{{["linalg.fill"]}} in %root : ({handle}) -> {handle}
        {steps} transform.yield
      }}
    }}"""
    return api.run(api.Request(text, limits=Limits(nesting=20)))


def test_a_script_cannot_nest_past_the_limit():
    assert tiled(19).ir.count("scf.for") == 19
    report = tiled(1000)
    assert report.status == "limit"
    assert "20 levels of nesting" in report.diagnostics[0].message


def test_the_verifier_refuses_what_is_nested_past_the_limit():
    root = parse("module {" * 30 + "}" * 30)
    with pytest.raises(LimitExceeded, match="20 levels of nesting"):
        verify(root, budget=Budget(Limits(nesting=20)))
