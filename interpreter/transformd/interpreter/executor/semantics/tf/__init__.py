"""The TensorFlow ops that tf-layout-assignment touches, and the usual ones between them."""

from transformd.interpreter.executor.semantics.tf import batch_norm, plain, windows

__all__ = ["batch_norm", "plain", "windows"]
