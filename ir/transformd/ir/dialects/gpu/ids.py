"""The ops with which a thread asks where it is."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core.traits import Pure
from transformd.ir.define import Op, attribute, optional_attribute, result_of
from transformd.ir.define.constraints import Index
from transformd.ir.define.kinds import IndexInt
from transformd.ir.dialects.gpu.attributes import DIMENSIONS, Axis


class Query(Op, traits=(Pure,)):
    """An id is less than its `upper_bound`, and a size is at most that."""

    upper_bound = optional_attribute(IndexInt)
    result = result_of(Index)
    syntax = "['upper_bound' ^upper_bound] attributes ':' type(result)"


class IndexOp(Query):
    axis = attribute(Axis, key="dimension")
    syntax = "axis ['upper_bound' ^upper_bound] attributes"

    def result_names(self) -> Sequence[str]:
        return [f"{self.name.removeprefix('gpu.')}_{DIMENSIONS[self.axis]}"]


class ThreadId(IndexOp, name="gpu.thread_id"):
    """The thread's place in its block."""


class BlockId(IndexOp, name="gpu.block_id"):
    """The block's place in the grid."""


class BlockDim(IndexOp, name="gpu.block_dim"):
    """The number of threads along one dimension of a block."""


class GridDim(IndexOp, name="gpu.grid_dim"):
    """The number of blocks along one dimension of the grid."""


class GlobalId(IndexOp, name="gpu.global_id"):
    """The thread's place in the whole grid."""


class LaneId(Query, name="gpu.lane_id"):
    """The thread's place in its warp."""

    syntax = "['upper_bound' ^upper_bound] attributes"


class SubgroupId(Query, name="gpu.subgroup_id"):
    """The warp's place in its block."""


class NumSubgroups(Query, name="gpu.num_subgroups"):
    """The number of warps in a block."""


class SubgroupSize(Query, name="gpu.subgroup_size"):
    """The number of threads in a warp."""


THREAD_IDS = (ThreadId, GlobalId, LaneId, SubgroupId)
"""What differs among the threads of a block."""
