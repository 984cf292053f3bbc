"""Structured ops, relayouts, softmax and Winograd's stages."""

from transformd.interpreter.executor.semantics.linalg import composite, structured, winograd

__all__ = ["composite", "structured", "winograd"]
