"""Which steps cross, and which of them only convert to a target dialect."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from transformd.ir.core import Operation, UnknownOp
from transformd.ir.core.traits import Isolated

_NAMES = (
    "amdgpu amx arm_neon arm_sme arm_sve emitc llvm nvgpu nvvm omp rocdl spirv x86 x86vector xegpu "
    "xevm"
)
TARGET_DIALECTS = frozenset(_NAMES.split())
"""What the conversions to a target produce. The executor runs none of it."""

_OF_SCRIPTS = ("pdl", "irdl")
_TARGETS = "llvm|llvm-spv|nvvm|rocdl|spirv|emitc|xevm|xegpu|amdgpu|amx|arm-sme|openmp|intr"
_CONVERSION = re.compile(
    rf"(?!convert-spirv).*-to-(?:{_TARGETS})|(?:llvm|spirv)-.*|reconcile-unrealized-casts"
)
_CONVERTS_FUNCTIONS = re.compile(
    r"convert-(?:func-)?to-\w+|(?:gpu|lower-host|test-lower)-to-llvm|.*\.func_to_llvm"
)
_TARGET_OP = re.compile(rf"(?:^ *|= )\"?(?:{'|'.join(TARGET_DIALECTS)})\.", re.MULTILINE)
_FUNCTION_BODY = re.compile(r"^( *)func\.func .*\{\n((?:\1[ ^].*\n)*)", re.MULTILINE)


def is_conversion(pass_name: str) -> bool:
    return bool(_CONVERSION.fullmatch(pass_name))


def converts_functions(name: str) -> bool:
    """Whether a pass or a set of patterns leaves functions that only the tool can look into."""
    return bool(_CONVERTS_FUNCTIONS.fullmatch(name))


def is_all_target_code(text: str) -> bool:
    """Whether each function of a text that the tool printed holds an op of a target dialect."""
    if "func.func" not in text:  # far quicker than to match each line
        return bool(_TARGET_OP.search(text))
    bodies = [body for _, body in _FUNCTION_BODY.findall(text)] or [text]
    return '"func.func"' not in text and all(map(_TARGET_OP.search, bodies))


class Survey(NamedTuple):
    """What some payload holds that bears on who should run a step."""

    has_opaque_ops: bool = False
    """Ops that are opaque here, and that the tool knows."""
    has_opaque_regions: bool = False
    has_target_ops: bool = False
    has_structure: bool = False
    """Loops, branches or linalg ops, which a clean-up can get wrong."""

    @classmethod
    def of(cls, targets: Iterable[Operation], known: Collection[str]) -> Survey:
        opaque = regions = target = structure = False
        for op in (op for each in targets for op in each.walk()):
            if not isinstance(op, UnknownOp):
                if op.regions and Isolated not in op.traits and op.dialect != "transform":
                    structure = True
            elif op.dialect in known and op.dialect not in _OF_SCRIPTS:
                opaque, regions = True, regions or bool(op.regions)
                target |= op.dialect in TARGET_DIALECTS
        return cls(opaque, regions, target, structure)

    def after(self, conversion: str) -> Survey:
        """What to expect, before a conversion has run."""
        regions = self.has_opaque_regions or converts_functions(conversion)
        structure = self.has_structure and conversion != "test-lower-to-llvm"
        return Survey(True, regions, True, structure)

    def hides_from(self, *, is_cleanup: bool) -> bool:
        """Whether a builtin pass or clean-up would miss something that the tool would not."""
        return self.has_opaque_ops if is_cleanup else self.has_opaque_regions

    def continues_conversion(self, name: str, *, is_cleanup: bool) -> bool:
        """Whether a builtin step crosses only to finish a conversion to a target dialect."""
        if is_cleanup:
            return self.has_target_ops and not self.has_structure
        is_lowering = name.startswith(("convert-", "lower-", "expand-"))
        return self.has_target_ops and self.has_opaque_regions and is_lowering
