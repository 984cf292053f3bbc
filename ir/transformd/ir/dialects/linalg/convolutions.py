"""Convolutions and poolings, which slide a window over an image.

In a layout, `d`, `h` and `w` are the image's axes and `D`, `H` and `W` the window's; `n` is the
batch, `g` the group, `c` the input channel, `f` the output channel and `m` the channel multiplier.
"""

from __future__ import annotations

from functools import cache, lru_cache
from typing import Any

from transformd.ir.core import (
    I64,
    AffineExpr,
    AffineMap,
    Attribute,
    DenseElementsAttr,
    RankedTensorType,
)
from transformd.ir.core.affine_expr import Dim
from transformd.ir.define import attribute
from transformd.ir.define.kinds import Kind, MapList
from transformd.ir.dialects.linalg import formulas
from transformd.ir.dialects.linalg.contractions import Fixed, einsum_maps
from transformd.ir.dialects.linalg.named import declare

_IMAGE_AXES = "dhw"


class Windowed(Fixed):
    """Reads the image at `output * stride + window * dilation` along each of its axes."""

    @property
    def strides(self) -> tuple[int, ...]:
        return (1,) * len(self.layouts[0])

    @property
    def dilations(self) -> tuple[int, ...]:
        return (1,) * len(self.layouts[0])

    @property
    def maps(self) -> tuple[AffineMap, ...]:
        return _window_maps(self.layouts, self.loops, self.strides, self.dilations)

    def fault_in(self, stated: Attribute) -> str:
        maps = MapList.decode(stated) if MapList.accepts(stated) else ()
        if not all(map.is_projected_permutation for map in maps[1:]):
            return "expected output/filter indexing maps to be projected permutations"
        if maps and maps[0] is not self.maps[0]:
            return "unexpected input index map for convolutions"
        return super().fault_in(stated)


class Convolution(Windowed):
    """Sums the products of a window of the image and a filter."""


class Pooling(Windowed):
    """Combines the elements of each window. The second input gives only the window's shape."""


@lru_cache(maxsize=512)
def _window_maps(
    layouts: tuple[str, ...], loops: str, strides: tuple[int, ...], dilations: tuple[int, ...]
) -> tuple[AffineMap, ...]:
    image, *others = einsum_maps(layouts, loops)
    steps = zip(strides, dilations, strict=True)

    def index(axis: str) -> AffineExpr:
        if axis not in _IMAGE_AXES:
            return Dim(loops.index(axis))
        stride, dilation = next(steps)
        return Dim(loops.index(axis)) * stride + Dim(loops.index(axis.upper())) * dilation

    return image.with_results(map(index, layouts[0])), *others


@cache
def _steps(rank: int) -> Any:
    """The field for `strides` or `dilations`."""
    kind = Kind[tuple[int, ...]](
        f"64-bit signless int elements attribute of shape [{rank}]",
        lambda found: (
            isinstance(found, DenseElementsAttr)
            and (found.type.shape, found.type.element) == ((rank,), I64)
        ),
        lru_cache(maxsize=64)(lambda found: tuple(found.values())),
        lambda values: DenseElementsAttr.from_scalars(RankedTensorType((rank,), I64), values),
    )
    return attribute(kind, default=(1,) * rank, stored=False)


def _row(layouts: list[str], loops: str) -> dict[str, Any]:
    """Unless given, the loops are the output's axes, then the rest of the filter's."""
    image, filter, *_, output = layouts
    loops = loops or output + "".join(axis for axis in filter if axis not in output)
    row = {"layouts": tuple(layouts), "loops": loops, "arity": len(layouts) - 1}
    if "n" in image:
        row["strides"] = row["dilations"] = _steps(sum(axis in _IMAGE_AXES for axis in image))
    return row


def _convolution(
    name: str, layouts: str, loops: str = "", *, quantized: bool = False
) -> type[Convolution]:
    """`quantized` also declares the op's twin with zero points."""
    image, filter, output = layouts.split()
    doc = f"Convolves a `{image}` image with a `{filter.lower()}` filter"
    if quantized:
        row = _row([image, filter, "", "", output], loops)
        declare(
            Convolution, f"{name}_q", f"{doc}, with zero points.", formula=formulas.quantized, **row
        )
    return declare(Convolution, name, f"{doc}.", **_row([image, filter, output], loops))


Conv1D = _convolution("conv_1d", "w W w")
Conv2D = _convolution("conv_2d", "hw HW hw")
Conv3D = _convolution("conv_3d", "dhw DHW dhw")
Conv1DNwcWcf = _convolution("conv_1d_nwc_wcf", "nwc Wcf nwf")
Conv1DNcwFcw = _convolution("conv_1d_ncw_fcw", "ncw fcW nfw")
Conv2DNhwcHwcf = _convolution("conv_2d_nhwc_hwcf", "nhwc HWcf nhwf", quantized=True)
Conv2DNhwcFhwc = _convolution("conv_2d_nhwc_fhwc", "nhwc fHWc nhwf", quantized=True)
Conv2DNchwFchw = _convolution("conv_2d_nchw_fchw", "nchw fcHW nfhw", quantized=True)
_convolution("conv_2d_ngchw_fgchw", "ngchw fgcHW ngfhw")
_convolution("conv_2d_ngchw_gfchw", "ngchw gfcHW ngfhw", quantized=True)
_convolution("conv_2d_nhwgc_gfhwc", "nhwgc gfHWc nhwgf", quantized=True)
_convolution("conv_3d_ndhwc_dhwcf", "ndhwc DHWcf ndhwf", quantized=True)
_convolution("conv_3d_ncdhw_fcdhw", "ncdhw fcDHW nfdhw")
DepthwiseConv1DNwcWc = _convolution("depthwise_conv_1d_nwc_wc", "nwc Wc nwc")
_convolution("depthwise_conv_1d_ncw_cw", "ncw cW ncw", "nwcW")
_convolution("depthwise_conv_1d_nwc_wcm", "nwc Wcm nwcm")
DepthwiseConv2DNhwcHwc = _convolution("depthwise_conv_2d_nhwc_hwc", "nhwc HWc nhwc", quantized=True)
_convolution("depthwise_conv_2d_nchw_chw", "nchw cHW nchw", "nhwcHW")
_convolution("depthwise_conv_2d_nhwc_hwcm", "nhwc HWcm nhwcm", quantized=True)
_convolution("depthwise_conv_3d_ndhwc_dhwc", "ndhwc DHWc ndhwc", "ndhwDHWc")
_convolution("depthwise_conv_3d_ncdhw_cdhw", "ncdhw cDHW ncdhw", "ndhwDHWc")
_convolution("depthwise_conv_3d_ndhwc_dhwcm", "ndhwc DHWcm ndhwcm", "ndhwmDHWc")

_POOL_FUNCTIONS = {"sum": "add", "max": "max_signed", "min": "min_signed"}
_POOLINGS = {
    "nwc": "sum max min max_unsigned min_unsigned",
    "ncw": "sum max",
    "nhwc": "sum max min max_unsigned min_unsigned",
    "nchw": "sum max",
    "ndhwc": "sum max min",
}


def _pooling(image: str, kind: str) -> type[Pooling]:
    window = "".join(axis.upper() for axis in image if axis in _IMAGE_AXES)
    return declare(
        Pooling,
        f"pooling_{image}_{kind}",
        f"Takes the {kind.replace('_', ', ')} of each window of a `{image}` image.",
        formula=formulas.pool(_POOL_FUNCTIONS.get(kind, kind)),
        is_unsigned=kind.endswith("_unsigned"),
        **_row([image, window, image], ""),
    )


POOLING_OPS = {
    (image, kind): _pooling(image, kind)
    for image, kinds in _POOLINGS.items()
    for kind in kinds.split()
}
