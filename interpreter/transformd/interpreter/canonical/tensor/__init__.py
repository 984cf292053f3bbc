"""Folds and patterns of the tensor dialect."""

from transformd.interpreter.canonical import regrouping, shape_queries  # noqa: F401
from transformd.interpreter.canonical.tensor import (  # noqa: F401
    casts,
    dims,
    elements,
    of_linalg,
    of_vectors,
    pads,
    reshapes,
    slices,
)
