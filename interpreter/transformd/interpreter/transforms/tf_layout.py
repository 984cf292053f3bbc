"""The pass tf-layout-assignment: gives each op the data format that suits its devices.

An op is changed in place between transposes, so the ops around it see the same values as before.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from transformd.interpreter.analysis import tf_ops
from transformd.ir.core import (
    F16,
    F32,
    I64,
    ArrayAttr,
    Attribute,
    DenseElementsAttr,
    DictionaryAttr,
    IntegerAttr,
    Operation,
    RankedTensorType,
    StringAttr,
    Type,
    UnknownOp,
    UnrankedTensorType,
    Value,
    element_of,
)
from transformd.ir.dialects import tf_devices
from transformd.ir.dialects.tf_devices import DeviceName
from transformd.ir.rewrite import Point, Rewriter


class _Signature(NamedTuple):
    operand_count: int
    result_count: int
    images: Sequence[int]
    """The operands that are laid out in the op's format."""
    deciding: int
    """The operand whose element type the choice goes by."""
    gives_image: bool = True
    """Whether the first result is laid out in it too."""
    image_sizes: int | None = None
    """The operand that lists the sizes of such a tensor."""


_SIGNATURES = {
    "tf.Conv2D": _Signature(2, 1, images=[0], deciding=0),
    # Its sizes are the filter's, whose layout is the same in either format.
    "tf.Conv2DBackpropFilter": _Signature(3, 1, images=[0, 2], deciding=0, gives_image=False),
    "tf.Conv2DBackpropInput": _Signature(3, 1, images=[2], deciding=1, image_sizes=0),
    "tf.FusedBatchNormV3": _Signature(5, 6, images=[0], deciding=0),
    "tf.FusedBatchNormGradV3": _Signature(6, 5, images=[0, 1], deciding=1),
}


class _Gpus(NamedTuple):
    exist: bool
    all_have_tensor_cores: bool


def assign_layouts(rewriter: Rewriter, root: Operation, force_data_format: str = "") -> bool:
    """Whether any op changed."""
    gpus_of, has_changed = cache(_gpus), False
    for op in root.walk():
        if signature := _SIGNATURES.get(op.name):
            gpus = gpus_of(tf_devices.holder_of(op))
            if not (force_data_format or gpus.exist):
                continue
            _require_counts(op, signature)
            old = tf_ops.data_format(op)
            new = force_data_format or _preferred(op, signature, gpus) or old
            if new != old and len(old) == 4:
                _convert(rewriter, op, signature, old, new)
                has_changed = True
    return has_changed


def _gpus(module: Operation | None) -> _Gpus:
    devices = tf_devices.read(module) if module else []
    found = [device.capability for device in devices if device.name.type == "GPU"]
    return _Gpus(bool(found), all(each and each.cc_major >= 7 for each in found))


def _require_counts(op: Operation, signature: _Signature) -> None:
    for noun, found, wanted in (
        ("operands", len(op.operands), signature.operand_count),
        ("results", len(op.results), signature.result_count),
    ):
        if found != wanted:
            raise op.error(f"expected {wanted} {noun}, but found {found}")


def _preferred(op: Operation, signature: _Signature, gpus: _Gpus) -> str | None:
    """None where the op has no reason to change."""
    if not _may_run_on_gpu(op):
        return None
    if op.name == "tf.FusedBatchNormV3" and not tf_ops.flag(op, "is_training", True):
        return None
    element = element_of(op.operands[signature.deciding].type)
    if element is F16 and gpus.all_have_tensor_cores:
        return "NHWC"
    if op.name != "tf.Conv2D":
        return "NCHW"
    filter = op.operands[1].type
    if element not in (F16, F32) or not isinstance(filter, RankedTensorType) or filter.rank != 4:
        return None
    is_matmul = {*filter.shape[:2], *tf_ops.strides(op), *tf_ops.dilations(op)} == {1}
    return "NHWC" if is_matmul else "NCHW"


def _may_run_on_gpu(op: Operation) -> bool:
    placement = tf_ops.attribute(op, "device")
    if not isinstance(placement, StringAttr):
        return True
    name = DeviceName.parse(placement.value)
    return name is not None and name.type in (None, "GPU")


def _convert(rewriter: Rewriter, op: Operation, signature: _Signature, old: str, new: str) -> None:
    there, back = [old.index(axis) for axis in new], [new.index(axis) for axis in old]
    results = op.results[:1] if signature.gives_image else []
    for image in (*(op.operands[index] for index in signature.images), *results):
        _require_image(op, image.type)
    changes = _window(op, there) if op.name.startswith("tf.Conv2D") else {}
    _update(rewriter, op, changes | {"data_format": StringAttr(new)})
    build = _Builder(rewriter, has_properties=tf_ops.properties(op) is not None)
    with rewriter.at(Point.before(op), op.location):
        if (index := signature.image_sizes) is not None:
            rewriter.set_operand(op, index, build.permuted_sizes(op.operands[index], old, new))
        order = build.constant(there)
        for index in signature.images:
            image = op.operands[index]
            rewriter.set_operand(op, index, build.transpose(image, order, there))
    if results:
        (result,) = results
        rewriter.set_type(result, _permuted(result.type, there))
        with rewriter.at(Point.after(op), op.location):
            restored = build.transpose(result, build.constant(back), back)
        rewriter.replace_uses(result, restored, where=lambda user: user is not restored.op)


def _require_image(op: Operation, type: Type) -> None:
    is_4d = isinstance(type, RankedTensorType) and type.rank == 4
    if not (is_4d or isinstance(type, UnrankedTensorType)):
        raise op.error(f"requires a 4D tensor for its data format, but has '{type}'")


def _window(op: Operation, order: Sequence[int]) -> dict[str, Attribute]:
    """A convolution's attributes, with their axes in a new order."""
    strides, dilations = tf_ops.strides(op), tf_ops.dilations(op)
    paddings = tf_ops.explicit_paddings(op)
    lists = {
        "strides": [strides[axis] for axis in order],
        "dilations": [dilations[axis] for axis in order],
        "explicit_paddings": [n for axis in order for n in paddings[2 * axis : 2 * axis + 2]],
    }
    return {key: ArrayAttr(tuple(map(IntegerAttr, numbers))) for key, numbers in lists.items()}


def _update(rewriter: Rewriter, op: Operation, changes: Mapping[str, Attribute]) -> None:
    """Each attribute stays where it was written, and a new one joins the properties, if any."""
    assert isinstance(op, UnknownOp)
    for key, value in changes.items():
        own = tf_ops.properties(op)
        if own and (key in own.mapping or key not in op.attributes):
            op.properties = DictionaryAttr.of({**own.mapping, key: value})
        if not own or key in op.attributes:
            op.attributes[key] = value
    rewriter.modified(op)


def _permuted(type: Type, order: Sequence[int]) -> Type:
    if not isinstance(type, RankedTensorType):
        return type
    return RankedTensorType(tuple(type.shape[axis] for axis in order), type.element)


class _Builder(NamedTuple):
    """Writes new ops in the style of the op that they serve, which its TensorFlow can read."""

    rewriter: Rewriter
    has_properties: bool

    def constant(self, numbers: Sequence[int]) -> Value:
        type = RankedTensorType((len(numbers),), I64)
        return self._create(
            "tf.Const", [], type, value=DenseElementsAttr.from_scalars(type, numbers)
        )

    def transpose(self, image: Value, constant: Value, order: Sequence[int]) -> Value:
        return self._create("tf.Transpose", [image, constant], _permuted(image.type, order))

    def permuted_sizes(self, sizes: Value, old: str, new: str) -> Value:
        formats = {"src_format": StringAttr(old), "dst_format": StringAttr(new)}
        return self._create("tf.DataFormatVecPermute", [sizes], sizes.type, **formats)

    def _create(self, name: str, operands: list[Value], type: Type, /, **own: Attribute) -> Value:
        op = UnknownOp(operands, [type], {} if self.has_properties else own)
        op.name = name
        op.properties = DictionaryAttr.of(own) if own and self.has_properties else None
        return self.rewriter.insert(op).results[0]
