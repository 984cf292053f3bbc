"""Declarations and syntax, a module or folder a dialect. Behaviour lives in the interpreter.

Importing this package makes the built-in dialects known, and loads none of them.
"""

from __future__ import annotations

from typing import Any

from transformd.ir.define.dialect import Dialect
from transformd.ir.dialects.spellings import advice_on_name, advice_on_syntax

_RULES = "transformd.interpreter.canonical"
_SEMANTICS = "transformd.interpreter.executor.semantics"
_SOLVER_OPS = (
    "apply_func array.broadcast array.select array.store bv.add bv.and bv.ashr bv.cmp bv.concat "
    "bv.constant bv.extract bv.lshr bv.mul bv.neg bv.not bv.or bv.repeat bv.sdiv bv.shl bv.smod "
    "bv.srem bv.udiv bv.urem bv.xor bv2int check exists forall int2bv pop push reset set_logic "
    "solver"
)
_OPAQUE_GPU_SYMBOLS = (
    "#all_reduce_op #broadcast #kernel_metadata #kernel_table #loop_dim_map #mat_transpose_mode "
    "#mma_element_wise #object #prune_2to4_spmat_flag #select_object #shuffle_mode "
    "#spgemm_work_estimation_or_compute_kind !async.token !mma_matrix !sparse.dntensor_handle "
    "!sparse.spgemmop_handle !sparse.spmat_handle"
)


def _built_in(name: str, *, rules: bool = True, semantics: bool = True, **more: Any) -> None:
    """Each part of a built-in dialect is the module of its name, in that part's package."""
    Dialect(
        name,
        [f"{__name__}.{name}"],
        rules=f"{_RULES}.{name}" if rules else None,
        semantics=f"{_SEMANTICS}.{name}" if semantics else None,
        advice=advice_on_name,
        syntax_advice=advice_on_syntax,
        **more,
    ).register()


_built_in("affine")
_built_in("arith")
_built_in("bufferization")
_built_in("builtin", semantics=False, passes="transformd.interpreter.passes.registered")
_built_in("cf")
_built_in("complex")
_built_in("dlti", rules=False, semantics=False)
_built_in("func")
_built_in("gpu", is_open=True, opaque_symbols=_OPAQUE_GPU_SYMBOLS.split())
_built_in("index")
_built_in("linalg")
_built_in("math")
_built_in("memref")
_built_in("ml_program", rules=False, semantics=False)
_built_in("scf")
_built_in(
    "smt",
    rules=False,
    semantics=False,
    upstream_ops=lambda: [f"smt.{name}" for name in _SOLVER_OPS.split()],
)
_built_in("tensor")
_built_in("ub", rules=False)
_built_in("vector")
Dialect("tf", semantics=f"{_SEMANTICS}.tf", is_open=True).register()
