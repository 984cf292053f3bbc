"""The affine dialect."""

from transformd.ir.dialects.affine.arithmetic import Apply, Extremum, Max, Min
from transformd.ir.dialects.affine.control import For, If, Yield
from transformd.ir.dialects.affine.dma import DmaStart, DmaWait
from transformd.ir.dialects.affine.linearization import DelinearizeIndex, LinearizeIndex
from transformd.ir.dialects.affine.memory import (
    Access,
    Load,
    Prefetch,
    Store,
    VectorLoad,
    VectorStore,
)
from transformd.ir.dialects.affine.parallel import Parallel
from transformd.ir.dialects.affine.scopes import is_valid_dim, is_valid_symbol

__all__ = [
    "Access",
    "Apply",
    "DelinearizeIndex",
    "DmaStart",
    "DmaWait",
    "Extremum",
    "For",
    "If",
    "LinearizeIndex",
    "Load",
    "Max",
    "Min",
    "Parallel",
    "Prefetch",
    "Store",
    "VectorLoad",
    "VectorStore",
    "Yield",
    "is_valid_dim",
    "is_valid_symbol",
]
