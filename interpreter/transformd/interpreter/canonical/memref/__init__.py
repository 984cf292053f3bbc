"""Folds and patterns of the memref dialect."""

from transformd.interpreter.canonical import regrouping, shape_queries  # noqa: F401
from transformd.interpreter.canonical.memref import accesses, allocation, metadata, reshapes, views  # noqa: F401
