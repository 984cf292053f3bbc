"""What a plugin declares with: ops, rules, passes and handle types. See docs/extending.md.

A plugin may import the modules of `SURFACE`, and what is inside them. Every other module of
transformd may change in any release.
"""

from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.engine import (
    EachOp,
    Matcher,
    OpHandle,
    Param,
    ParamOrHandle,
    Silenceable,
    Step,
    TransformOp,
    ValueHandle,
    consumes,
    produces,
    produces_many,
    reads,
    reads_many,
)
from transformd.interpreter.legality.conditions import (
    PROVED,
    Assumption,
    Condition,
    Verdict,
    refuted,
    unverified,
)
from transformd.interpreter.legality.judge import holds, require
from transformd.interpreter.ops.core.predicates import Predicate
from transformd.interpreter.passes.declare import Pass, Pipeline
from transformd.interpreter.plugins import PluginError, load_file
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core.traits import Pure
from transformd.ir.define import (
    Op,
    attribute,
    constraints,
    flag,
    kinds,
    operand,
    operands_of,
    optional_attribute,
    optional_operand,
    region,
    result_of,
    results_of,
)
from transformd.ir.define.dialect import Dialect
from transformd.ir.define.interface import Interface, model_for
from transformd.ir.define.registry import attribute_parser, constant_materializer, type_parser
from transformd.ir.rewrite import Point, Rewriter, RuleTable
from transformd.plugin.declare import (
    apply_patterns,
    constant,
    handle_type,
    meaning,
    pattern_set,
    run_region,
)

SURFACE = (
    "transformd.plugin",
    "transformd.schedule",
    "transformd.ir.core",
    "transformd.ir.dialects",
    "transformd.ir.interfaces",
)

__all__ = [
    "PROVED",
    "Assumption",
    "CannotApply",
    "Condition",
    "Dialect",
    "EachOp",
    "Interface",
    "Matcher",
    "Op",
    "OpHandle",
    "Param",
    "ParamOrHandle",
    "Pass",
    "Pipeline",
    "PluginError",
    "Point",
    "Predicate",
    "Pure",
    "Rewriter",
    "RuleTable",
    "Silenceable",
    "Step",
    "TransformOp",
    "ValueHandle",
    "Verdict",
    "apply_patterns",
    "attribute",
    "attribute_parser",
    "constant",
    "constant_materializer",
    "constraints",
    "consumes",
    "flag",
    "folds",
    "handle_type",
    "holds",
    "kinds",
    "load_file",
    "meaning",
    "model_for",
    "operand",
    "operands_of",
    "optional_attribute",
    "optional_operand",
    "pattern_set",
    "patterns",
    "produces",
    "produces_many",
    "reads",
    "reads_many",
    "refuted",
    "region",
    "require",
    "result_of",
    "results_of",
    "run_region",
    "type_parser",
    "unverified",
]
