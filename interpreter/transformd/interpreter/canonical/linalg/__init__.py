"""Folds and patterns of the linalg dialect."""

from transformd.interpreter.canonical.linalg import casts, copies, relayout

__all__ = ["casts", "copies", "relayout"]
