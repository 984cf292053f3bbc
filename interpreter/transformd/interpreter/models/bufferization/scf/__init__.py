"""The loops and branches of the scf dialect."""

from transformd.interpreter.models.bufferization.scf import branches, forall, loops

__all__ = ["branches", "forall", "loops"]
