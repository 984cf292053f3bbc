"""Runs the analysis, adds the copies, and rewrites the ops."""

from __future__ import annotations

from transformd.interpreter.transforms.bufferization import functions
from transformd.interpreter.transforms.bufferization.analysis import Analysis
from transformd.interpreter.transforms.bufferization.annotations import Annotator
from transformd.interpreter.transforms.bufferization.copies import Copier
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow, Program
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.interpreter.transforms.bufferization.options import Options
from transformd.interpreter.transforms.bufferization.reasons import Reason
from transformd.ir.core import Operation
from transformd.ir.core.traits import SymbolTable
from transformd.ir.dialects import func
from transformd.ir.rewrite import Rewriter


def bufferize(rewriter: Rewriter, root: Operation, options: Options) -> dict[Operation, Reason]:
    """Returns the ops that it added to allocate or to copy, each with its reason.

    A copy of a slice onto itself is not among them: `cse` and `canonicalize` remove it.
    """
    program = Program(options)
    b = Bufferizer(rewriter, program)
    if options.bufferize_function_boundaries:
        _bufferize_module(b, root, program)
    else:
        analysis = None if options.copy_before_write else analyze(root, program)
        if analysis:
            Annotator(rewriter).annotate(analysis)
        if not options.test_analysis_only:
            _add_copies(b, root, program, analysis)
            b.run(root)
    # A copy for the sake of a layout takes a tensor out of the place that was foreseen for it.
    moved = {op.block for op, why in b.reasons.items() if why.cause == "layout"}
    added = {
        op: why
        for op, why in b.reasons.items()
        if why.cause != "insertion" or why.op not in b.in_place or op.block in moved
    }
    return {op: added[op] for op in root.walk() if op in added} if added else {}


def analyze(root: Operation, program: Program) -> Analysis:
    analysis = Analysis(root, program)
    analysis.verify()
    return analysis


def analyze_functions(
    ordered: list[func.Func], recursive: list[func.Func], program: Program
) -> dict[Operation, Analysis]:
    """A call of a function that has no summary is taken to do anything to its tensors."""
    options, barred = program.options, set(recursive)
    analyses: dict[Operation, Analysis] = {}
    for function in (*ordered, *recursive):
        if function.sym_name not in options.no_analysis_func_filter:
            analysis = analyses[function] = analyze(function, program)
            if function not in barred:
                program.summaries[function] = functions.summarize(function, analysis)
    return analyses


def _bufferize_module(b: Bufferizer, module: Operation, program: Program) -> None:
    options, rewriter = program.options, b.rewriter
    ordered, recursive = functions.callees_first(module, program.symbols)
    others = [
        op
        for region in module.regions
        for block in region.blocks
        for op in block
        if not isinstance(op, func.Func) and SymbolTable not in op.traits
    ]
    analyses = {} if options.copy_before_write else analyze_functions(ordered, recursive, program)
    annotator = Annotator(rewriter)
    for function, analysis in analyses.items():
        annotator.annotate(analysis, program.summaries.get(function))
    if options.test_analysis_only:
        return
    for op in (*ordered, *recursive, *others):
        _add_copies(b, op, program, analyses.get(op))
    infers_results = options.function_boundary_type_conversion == "infer-layout-map"
    for function in ordered:
        b.run(function)
        if infers_results:
            functions.return_precise_types(rewriter, function)
    for op in (*recursive, *others):
        b.run(op)
    for function in (*ordered, *recursive):
        functions.drop_bufferization_attributes(rewriter, function)


def _add_copies(
    b: Bufferizer, root: Operation, program: Program, analysis: Analysis | None
) -> None:
    flow = analysis.flow if analysis else Dataflow(root, program)
    copier = Copier(b.rewriter, flow, analysis, b.reasons)
    copier.run()
    b.in_place |= copier.in_place
