from pathlib import Path

import pytest

from transformd.interpreter import api
from transformd.ir.dialects.tf_devices import DeviceName

EXAMPLE = (Path(__file__).parents[2] / "examples/layout-by-device.mlir").read_text()
WORKER = "/job:worker/replica:0/task:0"


def capability(major, minor=0):
    return f"#tf_type.gpu_device_metadata<cc_major = {major}, cc_minor = {minor}>"


MIXED = f"""{{"{WORKER}/device:CPU:0", "{WORKER}/device:GPU:0" = {capability(8)},
  "{WORKER}/device:GPU:1" = {capability(7, 5)}}}"""


def ask(devices, *queries, type="!transform.any_param", beside="", **fields):
    lines = [
        f"transform.dlti.query {keys} at %root : (!transform.any_op) -> {type}" for keys in queries
    ]
    payload = f"module attributes {{tf.devices = {devices}{beside}}} {{}}"
    script = "\n".join(
        ["transform.named_sequence @__transform_main(%root: !transform.any_op) {", *lines]
    )
    return api.run(api.Request(payload, script + "\ntransform.yield }", **fields))


def answers(report):
    return [(query.source, query.value) for query in report.queries]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (f"{WORKER}/device:TPU_SYSTEM:3", ("worker", 0, 0, "TPU_SYSTEM", 3)),
        ("/task:1/job:a_b", ("a_b", None, 1, None, None)),
        ("/job:*/device:GPU", (None, None, None, "GPU", None)),
        ("/device:*:1", (None, None, None, None, 1)),
        ("/gpu:0", (None, None, None, "GPU", 0)),
        ("/", (None,) * 5),
        *(
            (text, None)
            for text in ("GPU:0", "/Gpu:0", "/tpu:0", "/job:1a", "/device:GPU:", "/gpu:0/", "//")
        ),
    ],
)
def test_device_names(text, parts):
    assert DeviceName.parse(text) == parts


@pytest.mark.parametrize(
    ("devices", "said"),
    [
        ('["/gpu:0", "gpu0"]', "bad 'tf.devices' attribute, 'gpu0', not a valid device"),
        ('{"/task:x"}', "'/task:x', not a valid device"),
        ('["/gpu:0", 1]', "bad 'tf.devices' attribute at index 1, not a string"),
        ('"/gpu:0"', "unsupported 'tf.devices' attribute"),
        ('{"/gpu:0" = #tf_type.gpu_device_metadata<cc_major = 7>}', "malformed metadata"),
        ('{"/gpu:0" = 7.0}', "malformed metadata"),
    ],
)
def test_a_malformed_list_is_a_located_error(devices, said):
    report = api.run(api.Request(f"\nmodule attributes {{tf.devices = {devices}}} {{}}"))
    (error,) = report.diagnostics
    assert (report.status, error.location.position.line) == ("invalid", 2)
    assert said in error.message


@pytest.mark.parametrize(
    ("devices", "keys", "value"),
    [
        (MIXED, '["GPU", "cc_major"]', "7 : i32"),
        (MIXED, '["GPU", "cc_minor"]', "5 : i32"),
        (MIXED, '["GPU", "count"]', "2 : i32"),
        (MIXED, f'["{WORKER}/device:GPU:0", "cc_major"]', "8 : i32"),
        (MIXED, '["/gpu:0", "cc_minor"]', "0 : i32"),
        (MIXED, '["CPU"]', '#dlti.map<"count" = 1 : i32>'),
        ('{"/gpu:0" = {cc_major = 6 : i32, cc_minor = 1 : i32}}', '["GPU", "cc_major"]', "6 : i32"),
        (
            '{"/gpu:0" = #tf_type.gpu_device_metadata< cc_minor=1,\n cc_major=9 >}',
            f'["{WORKER}/device:GPU:0", "cc_major"]',
            "9 : i32",
        ),
    ],
)
def test_a_query_is_answered_from_the_devices(devices, keys, value):
    report = ask(devices, keys)
    assert (answers(report), report.hints) == ([("devices", value)], [])


def test_an_answer_fits_the_params_type():
    report = ask(MIXED, '["GPU", "cc_major"]', type="!transform.param<i64>")
    assert (report.status, answers(report)) == ("ok", [("devices", "7 : i64")])


@pytest.mark.parametrize(
    ("devices", "keys", "advice"),
    [
        ('["/cpu:0"]', '["GPU", "cc_major"]', 'are: "CPU", "/cpu:0"'),
        ('["/cpu:0"]', "[f32]", 'are: "CPU", "/cpu:0"'),
        (MIXED, '["GPU", "cc"]', 'are: "cc_major", "cc_minor", "count"'),
        (
            f'{{"/gpu:0" = {capability(8)}, "/gpu:1"}}',
            '["GPU", "cc_major"]',
            "no compute capability for /gpu:1",
        ),
    ],
)
def test_a_query_with_no_answer_names_the_choices(devices, keys, advice):
    report = ask(devices, keys)
    assert (report.status, answers(report)) == ("failed", [("none", None)])
    assert advice in report.diagnostics[-1].help


def test_the_target_and_dlti_attributes_come_first():
    keys = '["GPU", "cc_major"]'
    assert answers(ask(MIXED, keys, target={"GPU": {"cc_major": 3}})) == [("target", "3 : i64")]
    shadowed = ask(MIXED, keys, beside=', dlti.map = #dlti.map<"n" = 1>')
    assert answers(shadowed) == [("none", None)]
    assert "shadows 'tf.devices'" in shadowed.diagnostics[-1].help


@pytest.mark.parametrize(
    ("devices", "type"),
    [
        (f'{{"/device:XLA_GPU:0" = {capability(8)}}}', "GPU"),
        (f'{{"/device:GPU:0" = {capability(8)}}}', "XLA_GPU"),
        (f'{{"/device:GPU:0" = {capability(8)}, "/device:XLA_GPU:0"}}', "GPU"),
    ],
)
def test_an_xla_device_is_the_plain_one_with_one_hint(devices, type):
    report = ask(devices, f'["{type}", "cc_major"]', f'["{type}", "count"]')
    assert answers(report) == [("devices", "8 : i32"), ("devices", "1 : i32")]
    assert [hint.code for hint in report.hints] == ["deprecated-xla-device"]


def test_the_request_replaces_every_list_in_the_payload():
    description = "device: 0, name: Tesla T4, pci bus id: 0000:00:04.0, compute capability: 7.5"
    devices = [{"name": "/gpu:0", "description": description}, {"name": "/cpu:0"}]
    payload = 'module { module attributes {tf.devices = ["/device:TPU:0"]} {} module {} }'
    report = api.run(api.Request(payload, entry_point=None, devices=devices))
    assert report.ir.count(f'tf.devices = {{"/cpu:0", "/gpu:0" = {capability(7, 5)}}}') == 2
    assert "TPU" not in report.ir


@pytest.mark.parametrize(
    ("device", "said"),
    [
        ({"name": "GPU"}, "`devices.1.name`: 'GPU' is not a valid device"),
        ({"name": "/gpu:1", "description": "compute capability: 7"}, "`devices.1.description`"),
        ({"name": "/device:GPU:0", "description": "compute capability: 7.0"}, "listed with two"),
    ],
)
def test_a_bad_device_names_its_field(device, said):
    report = api.run(api.Request(EXAMPLE, devices=[{"name": "/gpu:0"}, device]))
    assert report.status == "invalid"
    assert said in report.diagnostics[0].message


@pytest.mark.parametrize(
    ("device", "in_nhwc"),
    [
        ({"name": "/gpu:0", "description": "compute capability: 7.0"}, 2),
        ({"name": "/gpu:0", "description": "compute capability: 6.1"}, 1),
        ({"name": "/cpu:0"}, 0),
    ],
)
def test_the_example_gives_each_device_its_own_checked_layout(device, in_nhwc):
    report = api.run(api.Request(EXAMPLE, devices=[device], check="on"))
    assert (report.ir.count('"NHWC"'), report.check.verdict) == (in_nhwc, "same")
