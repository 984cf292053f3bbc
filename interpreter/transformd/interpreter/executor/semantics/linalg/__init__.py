"""Structured ops, relayouts and softmax."""

from transformd.interpreter.executor.semantics.linalg import composite, structured

__all__ = ["composite", "structured"]
