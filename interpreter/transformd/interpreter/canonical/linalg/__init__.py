"""Folds and patterns of the linalg dialect."""

from transformd.interpreter.canonical.linalg import casts, copies, relayout, sizes

__all__ = ["casts", "copies", "relayout", "sizes"]
