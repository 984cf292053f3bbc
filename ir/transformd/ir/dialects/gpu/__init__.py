"""The part of the gpu dialect that mapping needs. Its other ops are kept in generic form."""

from transformd.ir.dialects.gpu.attributes import (
    DIMENSIONS,
    AddressSpace,
    Level,
    Mapping,
    Mask,
    MemorySpaceMapping,
    address_space_of,
)
from transformd.ir.dialects.gpu.ids import (
    THREAD_IDS,
    BlockDim,
    BlockId,
    GlobalId,
    GridDim,
    IndexOp,
    LaneId,
    NumSubgroups,
    Query,
    SubgroupId,
    SubgroupSize,
    ThreadId,
)
from transformd.ir.dialects.gpu.launch import Barrier, DynamicSharedMemory, Launch, LaunchEnd

__all__ = [
    "DIMENSIONS",
    "THREAD_IDS",
    "AddressSpace",
    "Barrier",
    "BlockDim",
    "BlockId",
    "DynamicSharedMemory",
    "GlobalId",
    "GridDim",
    "IndexOp",
    "LaneId",
    "Launch",
    "LaunchEnd",
    "Level",
    "Mapping",
    "Mask",
    "MemorySpaceMapping",
    "NumSubgroups",
    "Query",
    "SubgroupId",
    "SubgroupSize",
    "ThreadId",
    "address_space_of",
]
