"""The memref dialect."""

from transformd.ir.dialects.memref.accesses import (AtomicRMW, AtomicYield, Copy, DmaStart, DmaWait, GenericAtomicRMW, Load, Prefetch, Store)
from transformd.ir.dialects.memref.allocation import (Alloc, Alloca, AllocaScope, AllocaScopeReturn, AllocLike, Dealloc, GetGlobal, Global, Realloc)
from transformd.ir.dialects.memref.metadata import (AssumeAlignment, Dim, DistinctObjects, ExtractAlignedPointerAsIndex, ExtractStridedMetadata, Rank)
from transformd.ir.dialects.memref.reshapes import CollapseShape, ExpandShape, Reshape
from transformd.ir.dialects.memref.views import (Cast, MemorySpaceCast, ReinterpretCast, SubView, Transpose, View)

__all__ = ["Alloc", "AllocLike", "Alloca", "AllocaScope", "AllocaScopeReturn", "AssumeAlignment", "AtomicRMW", "AtomicYield", "Cast", "CollapseShape", "Copy", "Dealloc", "Dim", "DistinctObjects", "DmaStart", "DmaWait", "ExpandShape", "ExtractAlignedPointerAsIndex", "ExtractStridedMetadata", "GenericAtomicRMW", "GetGlobal", "Global", "Load", "MemorySpaceCast", "Prefetch", "Rank", "Realloc", "ReinterpretCast", "Reshape", "Store", "SubView", "Transpose", "View"]
