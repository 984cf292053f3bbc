"""The affine dialect."""

from transformd.ir.dialects.affine.arithmetic import Apply, Extremum, Max, Min
from transformd.ir.dialects.affine.scopes import is_valid_dim, is_valid_symbol

__all__ = ["Apply", "Extremum", "Max", "Min", "is_valid_dim", "is_valid_symbol"]
