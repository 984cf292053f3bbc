"""How a plugin's op on tensors takes part in bufferization."""

from transformd.interpreter.transforms.bufferization.interface import (
    Access,
    Alias,
    Bufferizable,
    WritesInits,
)
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer

__all__ = ["Access", "Alias", "Bufferizable", "Bufferizer", "WritesInits"]
