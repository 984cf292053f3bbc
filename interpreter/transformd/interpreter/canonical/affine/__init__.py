"""The affine dialect's folds and patterns."""

from transformd.interpreter.canonical.affine import arithmetic, control, linearization, memory

__all__ = ["arithmetic", "control", "linearization", "memory"]
