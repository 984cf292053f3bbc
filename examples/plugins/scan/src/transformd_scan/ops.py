"""The ops."""

from transformd.plugin import Pure, attribute, constraints, kinds, operand, result_of
from transformd.plugin.models import DestinationStyle


class CumSum(DestinationStyle, name="scan.cumsum", traits=(Pure,)):
    """Gives each element the sum of those up to it, along one dimension."""

    input = operand(constraints.RankedTensor)
    output = operand(constraints.RankedTensor, like="input")
    dimension = attribute(kinds.Int64)
    result = result_of(constraints.RankedTensor, like="input")
    syntax = "input 'along' dimension 'into' output attributes ':' type(input)"

    def init_positions(self) -> list[int]:
        return [1]

    def verify(self) -> None:
        if not 0 <= self.dimension < self.input.type.rank:
            raise self.error(f"has no dimension {self.dimension}")
