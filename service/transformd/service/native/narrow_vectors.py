"""Makes vectors of `i1`, `i4` and the like go to and from memory an element at a time.

LLVM packs the bits of such a vector, while a buffer gives each element whole bytes.
"""

from __future__ import annotations

from transformd.interpreter.legality.narrow_vectors import is_narrow
from transformd.ir.core import DYNAMIC, MemRefType, Operation, StridedLayoutAttr
from transformd.ir.dialects import builtin, vector
from transformd.ir.rewrite import Rewriter
from transformd.service.native import CompileError

_WHOLE = (
    vector.Load,
    vector.Store,
    vector.MaskedLoad,
    vector.MaskedStore,
    vector.ExpandLoad,
    vector.CompressStore,
)


def unpack_transfers(root: Operation) -> bool:
    """Hides the buffer's strides, so that `convert-vector-to-scf` makes a loop of each transfer."""
    b, is_changed = Rewriter(), False
    for op in [each for each in root.walk() if isinstance(each, (vector.Transfer, *_WHOLE))]:
        for at, base in enumerate(op.operands):
            type = base.type
            if not (isinstance(type, MemRefType) and type.shape and is_narrow(type.element)):
                continue
            if not isinstance(op, vector.Transfer):
                raise CompileError(
                    f"'{op.name}' on a {type} would pack its elements into bits: "
                    "use a vector transfer, or elements of 8, 16, 32 or 64 bits"
                )
            unknown = StridedLayoutAttr((DYNAMIC,) * len(type.shape), DYNAMIC)
            hidden = MemRefType(type.shape, type.element, unknown, type.memory_space)
            b.set_before(op.enclosing(vector.Mask) or op)
            # A memref.cast would be folded into the transfer again.
            cast = b.insert(builtin.UnrealizedConversionCast([base], [hidden]))
            b.set_operand(op, at, cast.results[0])
            is_changed = True
    return is_changed
