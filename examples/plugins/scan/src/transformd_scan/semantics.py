"""What the ops compute."""

import numpy as np

from transformd.plugin import meaning
from transformd_scan.ops import CumSum


@meaning(CumSum)
def cumsum(op: CumSum, input: np.ndarray, output: np.ndarray) -> np.ndarray:
    return np.cumsum(input, op.dimension)
