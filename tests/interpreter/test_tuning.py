import json
from pathlib import Path

import pytest

from transformd.interpreter import api

EXAMPLES = Path(__file__).parents[2] / "examples"
BLOCKING = (EXAMPLES / "cache-blocking.mlir").read_text()
KNOBS = (EXAMPLES / "knobs.mlir").read_text()


def run(payload, **fields):
    return api.run(api.Request(payload, tilings=True, **fields))


def script(body):
    return f"""!int = !transform.param<i64>
    module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op) {{
        {body}
        transform.yield
    }}}}"""


def remark_of(query, type, **fields):
    report = run(
        script(f"""%p = transform.dlti.query {query} at %root : (!transform.any_op) -> {type}
        transform.debug.emit_param_as_remark %p : {type}"""),
        **fields,
    )
    return report.diagnostics[-1].message


@pytest.mark.parametrize(
    ("machine", "sizes"),
    [("microcontroller", [16, 4, 48]), ("laptop", [83, 32, 48]), ("server", [118, 64, 48])],
)
def test_one_script_gives_each_target_its_own_checked_schedule(machine, sizes):
    target = json.loads((EXAMPLES / "targets" / f"{machine}.json").read_text())
    report = run(BLOCKING, target=target, check="on")
    (tiling,) = report.tilings
    m, n, k = tiling.sizes
    assert (report.check.verdict, tiling.sizes, tiling.fits) == ("same", sizes, "L1")
    assert tiling.tile_bytes == 4 * (m * k + k * n + m * n)
    assert (tiling.extents, [loop.dimension for loop in tiling.loops]) == ([250, 120, 48], [0, 1])


def test_the_payload_answers_what_the_target_lacks():
    report = run(BLOCKING, target={"CPU": {"vector_width_in_bits": 64}})
    answers = [(each.keys[-1], each.source, each.value) for each in report.queries]
    assert answers == [
        ("size_in_bytes", "payload", "16384 : i64"),
        ("vector_width_in_bits", "target", "64 : i64"),
    ]


@pytest.mark.parametrize(
    ("query", "type", "target", "said"),
    [
        ('["n"]', "!transform.param<i16>", {"n": 7}, "7 : i16"),
        ('["n"]', "!transform.any_param", '#dlti.map<"n" = 7 : i8>', "7 : i8"),
        ('[f32, "n"]', "!transform.any_param", {"f32": {"n": "x"}}, '"x"'),
        (
            '["n"]',
            "!transform.param<i8>",
            {"n": 300},
            "`target.n` is 300 : i64, which does not fit !transform.param<i8>",
        ),
        (
            '["n"]',
            "!int",
            {"n": "7"},
            '`target.n` is "7", which does not fit !transform.param<i64>',
        ),
        (
            '["n"]',
            "!int",
            {"a": {"n": None}},
            "`target.a.n` is not a value that an attribute can hold",
        ),
        ('["n"]', "!int", "7", "`target` is not a DLTI attribute"),
    ],
)
def test_target_values(query, type, target, said):
    assert remark_of(query, type, target=target) == said


@pytest.mark.parametrize(
    ("target", "codes"),
    [
        ({"cpu": {"vector_width_in_bits": 64}}, ["misspelt-target-key"] * 2),
        ({"CPU": {"cache": {"L1": {"size_in_byte": 4096}}}}, ["misspelt-target-key"]),
        ({"CPU": {"cache": {"L1": {"line_size_in_bytes": 64}, "L2": {}}}, "GPU": {}}, []),
    ],
)
def test_a_misspelt_key_does_not_fall_back_in_silence(target, codes):
    assert [hint.code for hint in run(BLOCKING, target=target).hints] == codes


@pytest.mark.parametrize(
    ("cache", "said"),
    [
        (32768, "`target.CPU.cache.L1` is 32768 : i64, but the script asks for 'size_in_bytes'"),
        ({"size_in_bytes": "32K"}, '`target.CPU.cache.L1.size_in_bytes` is "32K", which is not a'),
    ],
)
def test_the_payload_never_stands_in_for_a_value_of_the_wrong_kind(cache, said):
    report = run(BLOCKING, target={"CPU": {"cache": {"L1": cache}}})
    assert (report.ir, said in report.diagnostics[-1].message) == (None, True)


@pytest.mark.parametrize(
    ("op", "sizes", "floats"),
    [
        ("linalg.softmax dimension(1) ins(%a : !a) outs(%b : !a) -> !a", [4, 12], 48 + 48),
        (
            "linalg.pack %a inner_dims_pos = [1] inner_tiles = [4] into %p : !a -> !p",
            [4, 3],
            48 + 48,
        ),
        (
            "linalg.unpack %p inner_dims_pos = [1] inner_tiles = [4] into %a : !p -> !a",
            [4, 12],
            48 + 48,
        ),
        (
            """tensor.pad %a low[0, 1] high[0, 1] { ^bb0(%i: index, %j: index):
              tensor.yield %x : f32 } : !a to tensor<8x14xf32>""",
            [4, 14],
            48 + 56,
        ),
    ],
)
def test_a_tile_of_any_kind_of_op_is_described(op, sizes, floats):
    payload = f"""!a = tensor<8x12xf32>\n!p = tensor<8x3x4xf32>
    func.func @f(%a: !a, %b: !a, %p: !p, %x: f32) {{ %r = {op}\nreturn }}"""
    body = f"""%op = transform.structured.match ops{{["{op.split()[0]}"]}} in %root
      : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %op tile_sizes [4]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)"""
    (tiling,) = run(payload, script=script(body)).tilings
    assert (tiling.sizes, tiling.tile_bytes) == (sizes, 4 * floats)
    assert [loop.dimension for loop in tiling.loops] == [0]


def test_a_tile_whose_operands_were_fused_keeps_its_loop():
    (tiling,) = run((EXAMPLES / "attention.mlir").read_text()).tilings
    assert [(loop.op, loop.dimension) for loop in tiling.loops] == [("scf.forall", 0)]


def test_a_knob_overrides_the_scripts_own_selection():
    report = run(KNOBS, knobs={"n": 80})
    assert report.tilings[0].sizes == [32, 80, 32]
    assert [(knob.name, knob.selected) for knob in report.knobs] == [
        ("m", 32),
        ("n", 80),
        ("k", 32),
    ]


@pytest.mark.parametrize(
    ("knobs", "message", "choices"),
    [
        ({"q": 1}, "`knobs.q`: the script has no such knob", "m, n, k"),
        ({"n": 17}, "`knobs.n`: 17 is not one of this knob's options", "16, 32, 80"),
    ],
)
def test_a_bad_knob_names_the_field_and_the_choices(knobs, message, choices):
    report = run(KNOBS, knobs=knobs)
    assert (report.status, report.diagnostics[0].message) == ("invalid", message)
    assert choices in report.diagnostics[0].help


def computed(body):
    return run(
        script(f"""%a = transform.param.constant -7 -> !int
        %r = transform.smt.constrain_params(%a) : (!int) -> !int {{
        ^bb0(%x: !smt.int):
          %two = smt.int.constant 2
          %minus_two = smt.int.constant -2
          {body}
          smt.yield %y : !smt.int
        }}
        transform.debug.emit_param_as_remark %r : !int""")
    )


BY_ZERO = """%zero = smt.int.constant 0
%is_zero = smt.eq %zero, %zero : !smt.int
%q = smt.int.div %x, %zero
%fits = smt.int.cmp lt %q, %two
"""


@pytest.mark.parametrize(
    ("body", "number"),
    [
        ("%y = smt.int.div %x, %two", -4),
        ("%y = smt.int.div %x, %minus_two", 4),
        ("%y = smt.int.mod %x, %minus_two", 1),
        ("%c = smt.int.cmp lt %x, %two\n%y = smt.ite %c, %x, %two : !smt.int", -7),
        (BY_ZERO + "%y = smt.ite %is_zero, %two, %q : !smt.int", 2),
        (BY_ZERO + "%ok = smt.or %is_zero, %fits\nsmt.assert %ok\n%y = smt.int.abs %x", 7),
    ],
)
def test_arithmetic_is_smt_libs(body, number):
    assert computed(body).diagnostics[0].message == f"{number} : i64"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("%y = smt.int.abs %x\n%c = smt.eq %x, %y : !smt.int\nsmt.assert %c", "failed"),
        ("%y = smt.int.constant 9223372036854775808", "failed"),
        ("%y = smt.declare_fun : !smt.int", "unsupported"),
        ("%z = smt.int.constant 0\n%y = smt.int.div %x, %z", "unsupported"),
        (BY_ZERO + "%y = smt.ite %fits, %two, %x : !smt.int", "unsupported"),
        (f"%y = smt.int.constant {2**4095}\n%z = smt.int.add %y, %y", "limit"),
        ("%y = smt.int.abs %x\nsmt.push 1", "unsupported"),
    ],
)
def test_what_cannot_be_computed_is_refused(body, status):
    assert computed(body).status == status
