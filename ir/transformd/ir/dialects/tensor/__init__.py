"""The tensor dialect."""

from transformd.ir.dialects.tensor.elements import (
    Empty,
    Extract,
    FromElements,
    Gather,
    Generate,
    Insert,
    Pad,
    Scatter,
    Sized,
    Splat,
    Yield,
)
from transformd.ir.dialects.tensor.shapes import (
    Bitcast,
    Cast,
    CollapseShape,
    Concat,
    Dim,
    ExpandShape,
    Rank,
    Reshape,
)
from transformd.ir.dialects.tensor.slices import (
    ExtractSlice,
    Insertion,
    InsertSlice,
    ParallelInsertSlice,
    Slice,
)

__all__ = [
    "Bitcast",
    "Cast",
    "CollapseShape",
    "Concat",
    "Dim",
    "Empty",
    "ExpandShape",
    "Extract",
    "ExtractSlice",
    "FromElements",
    "Gather",
    "Generate",
    "Insert",
    "InsertSlice",
    "Insertion",
    "Pad",
    "ParallelInsertSlice",
    "Rank",
    "Reshape",
    "Scatter",
    "Sized",
    "Slice",
    "Splat",
    "Yield",
]
