"""The interfaces that transforms ask a payload op for, and the builders that a model needs.

Those that analyses ask for, such as effects and views, are in `transformd.ir.interfaces`.
"""

from transformd.interpreter.analysis.value_bounds import ValueBounds
from transformd.interpreter.build.indices import as_value, index_constant
from transformd.interpreter.build.result_shapes import ResultShapes
from transformd.interpreter.build.shapes import empty_tensor, sizes_of, slice_of
from transformd.interpreter.transforms.tiling.interface import Box, Steps, Tile, Tiling
from transformd.interpreter.transforms.vectorize import Vectorization
from transformd.ir.interfaces.destination_style import DestinationStyle

__all__ = [
    "Box",
    "DestinationStyle",
    "ResultShapes",
    "Steps",
    "Tile",
    "Tiling",
    "ValueBounds",
    "Vectorization",
    "as_value",
    "empty_tensor",
    "index_constant",
    "sizes_of",
    "slice_of",
]
