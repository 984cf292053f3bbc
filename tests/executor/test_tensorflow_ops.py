"""Holds the tf ops to figures that TensorFlow 2.22 gave for the same operands, on a CPU."""

import math

import numpy as np
import pytest

from transformd.interpreter import api
from transformd.interpreter.executor.machine import Machine
from transformd.interpreter.executor.meter import DEFAULT_WORK, Meter

IMAGE, CHANNELS = (2, 6, 7, 4), (4,)
SAME = 'padding = "SAME", strides = [1, 2, 3, 1]'
POOL = SAME + ", ksize = [1, 3, 2, 1]"
EXPLICIT = """padding = "EXPLICIT", explicit_paddings = [0, 0, 1, 2, 0, 1, 0, 0],
  strides = [1, 1, 1, 1], dilations = [1, 2, 1, 1]"""
RESULT_COUNTS = {"FusedBatchNormV3": 6, "FusedBatchNormGradV3": 5}

# An operand is a shape to fill with floats, or a list of integers. The figures leave out the
# reserve spaces.
CASES = [
    ("Conv2D", SAME, [IMAGE, (3, 2, 4, 5)], [-13.529]),
    ("Conv2D", EXPLICIT, [IMAGE, (3, 2, 2, 6)], [-18.163]),
    ("Conv2DBackpropFilter", SAME, [IMAGE, [3, 2, 4, 5], (2, 3, 3, 5)], [-5.5521]),
    ("Conv2DBackpropFilter", EXPLICIT, [IMAGE, [3, 2, 2, 6], (2, 5, 7, 6)], [-10.2059]),
    ("Conv2DBackpropInput", SAME, [[6, 7], (3, 2, 4, 5), (2, 3, 3, 5)], [-24.1338]),
    ("Conv2DBackpropInput", EXPLICIT, [[2, 6, 7, 4], (3, 2, 2, 6), (2, 5, 7, 6)], [24.1601]),
    ("MaxPool", POOL, [IMAGE], [7.2201]),
    ("AvgPool", POOL, [IMAGE], [-3.8526]),
    (
        "FusedBatchNormV3",
        "exponential_avg_factor = 0.25 : f32",
        [IMAGE, CHANNELS, CHANNELS, CHANNELS, CHANNELS],
        [-5.6131, -0.1095, -1.737],
    ),
    (
        "FusedBatchNormV3",
        "is_training = false, epsilon = 1.5 : f32",
        [IMAGE, CHANNELS, CHANNELS, CHANNELS, CHANNELS],
        [-2.0261, -0.2083, -2.3044],
    ),
    (
        "FusedBatchNormGradV3",
        "epsilon = 1.5 : f32",
        [IMAGE, IMAGE, CHANNELS, CHANNELS, CHANNELS, CHANNELS],
        [-13.8232, 22.2208, 15.7169],
    ),
    (
        "FusedBatchNormGradV3",
        "is_training = false, epsilon = 1.5 : f32",
        [IMAGE, IMAGE, CHANNELS, CHANNELS, CHANNELS, CHANNELS],
        [1.8641, 22.2208, 15.7169],
    ),
    ("BiasAdd", "", [IMAGE, CHANNELS], [1.1913]),
    ("BiasAdd", 'data_format = "NCHW"', [IMAGE, (6,)], [15.4287]),
    ("Relu", "", [IMAGE], [6.0408]),
    ("MaxPoolGrad", POOL, [IMAGE, (2, 3, 3, 4), (2, 3, 3, 4)], [5.2006]),
    ("ReluGrad", "", [IMAGE, IMAGE], [4.6771]),
    ("BiasAddGrad", "", [IMAGE], [15.7169]),
    ("Slice", "", [IMAGE, [1, 2, 0, 1], [1, -1, 3, 2]], [-2.5185]),
    ("AddN", "", [IMAGE, IMAGE, IMAGE], [305.6311]),
    ("AddV2", "", [IMAGE, (7, 1)], [20.5841]),
    ("Sub", "", [IMAGE, CHANNELS], [19.3776]),
    ("Mul", "", [IMAGE, CHANNELS], [0.1064]),
    ("Softmax", "", [IMAGE], [4.2026]),
    ("Mean", "keep_dims = true", [IMAGE, [1, -2]], [0.2516]),
    ("MatMul", "transpose_b = true", [(2, 3), (5, 3)], [1.6805]),
    ("Pad", "", [(2, 3), [[1, 0], [0, 2]]], [-0.0811]),
    ("Reshape", "", [IMAGE, [-1, 8]], [10.2845]),
    ("Shape", "", [IMAGE], [-2.9782]),
    ("Transpose", "", [IMAGE, [3, 0, 2, 1]], [11.8721]),
    ("DataFormatVecPermute", "", [[5, 6, 7, 8]], [-0.9774]),
]


def operand(number, given):
    if isinstance(given, list):
        return np.int32(given)
    return np.sin(np.arange(math.prod(given)) ** 2 + number).reshape(given).astype(np.float32)


def figure(result):
    return result.ravel() @ np.cos(np.arange(result.size) ** 2)


@pytest.mark.parametrize(("name", "attributes", "operands", "figures"), CASES)
def test_an_op_computes_what_tensorflow_does(name, attributes, operands, figures):
    types = ["tensor<*xi32>" if isinstance(each, list) else "tensor<*xf32>" for each in operands]
    values, count = [f"%a{n}" for n in range(len(types))], RESULT_COUNTS.get(name, 1)
    results = ", ".join(["tensor<*xf32>"] * count)
    text = f"""func.func @f({", ".join(map("{}: {}".format, values, types))}) -> ({results}) {{
      %r:{count} = "tf.{name}"({", ".join(values)}) {{{attributes}}}
        : ({", ".join(types)}) -> ({results})
      return {", ".join(f"%r#{n}" for n in range(count))} : {results}
    }}"""
    function = api.read(text, "case").body.entry.first
    arguments = [operand(*each) for each in enumerate(operands)]
    computed = Machine(Meter(DEFAULT_WORK)).call(function, arguments)
    assert [*map(figure, computed[:3])] == pytest.approx(figures, abs=1e-3)
