"""Declaring an op once. Its parser, printer and verifier follow from the declaration."""

from importlib import import_module

from transformd.ir.define.checks import Symbol, has_parent
from transformd.ir.define.fields import (
    attribute,
    flag,
    mixed_indices,
    operand,
    operands_of,
    optional_attribute,
    optional_operand,
    optional_result,
    region,
    regions_of,
    result_of,
    results_of,
    successor,
    successors_of,
)
from transformd.ir.define.mixed import OpFoldResult, merge_mixed, split_mixed
from transformd.ir.define.op import Op, by_signature
from transformd.ir.define.verifier import verify

__all__ = [
    "Op",
    "OpFoldResult",
    "Symbol",
    "attribute",
    "by_signature",
    "flag",
    "has_parent",
    "merge_mixed",
    "mixed_indices",
    "operand",
    "operands_of",
    "optional_attribute",
    "optional_operand",
    "optional_result",
    "region",
    "regions_of",
    "result_of",
    "results_of",
    "split_mixed",
    "successor",
    "successors_of",
    "verify",
]

import_module("transformd.ir.dialects")  # which registers the built-in ones
