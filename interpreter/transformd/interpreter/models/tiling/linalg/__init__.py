"""How the linalg ops tile."""

from transformd.interpreter.models.tiling.linalg import composite, relayout
from transformd.interpreter.transforms.tiling import StructuredTiling
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import linalg

__all__ = ["composite", "relayout"]

model_for(linalg.Structured)(StructuredTiling)
