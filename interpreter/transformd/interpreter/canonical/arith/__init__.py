"""Folds and patterns of the arith dialect."""

from transformd.interpreter.canonical.arith import casts, choice, floats, integers, regrouping

__all__ = ["casts", "choice", "floats", "integers", "regrouping"]
