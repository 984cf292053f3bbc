"""Folds and patterns of the vector dialect."""

from transformd.interpreter.canonical.vector import (  # noqa: F401
    elements,
    extracts,
    masks,
    reductions,
    shapes,
    slices,
    transfers,
)
