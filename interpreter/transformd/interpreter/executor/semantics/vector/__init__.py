"""Vectors. A scalable size is multiplied by a fixed `VSCALE`."""

from transformd.interpreter.executor.semantics.vector import arithmetic, lanes, masks, memory

__all__ = ["arithmetic", "lanes", "masks", "memory"]
