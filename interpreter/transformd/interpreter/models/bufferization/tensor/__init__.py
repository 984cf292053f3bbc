"""The ops of the tensor dialect."""

from transformd.interpreter.models.bufferization.tensor import elements, slices, views

__all__ = ["elements", "slices", "views"]
