"""Folds and patterns of the arith dialect."""

from transformd.interpreter.canonical.arith import (  # noqa: F401
    casts,
    choice,
    floats,
    integers,
    of_vectors,
    regrouping,
)
