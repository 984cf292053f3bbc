"""Every set of vector patterns, and the canonicalizer, keeps the numbers of random programs."""

import random

import pytest

import scripts
import vector_programs as make
from transformd.interpreter.api import Request, run

ROUNDS = 6


def strategies(name, option, values, *makers):
    return {f"{name} {option} = {value}": makers for value in values.split()}


SETS = {
    "cast_away_vector_leading_one_dim": (make.movement, make.contraction, make.transfer),
    "drop_inner_most_unit_dims_from_xfer_ops": (make.transfer,),
    "drop_unit_dims_with_shape_cast": (make.movement,),
    "elementwise_to_vector": (make.column_times_row,),
    "fold_arith_extension": (make.contraction,),
    "interleave_to_shuffle": (make.lanes,),
    "lower_bitcast": (make.lanes,),
    "lower_broadcast": (make.movement,),
    "lower_create_mask": (make.masks,),
    "lower_gather": (make.gather,),
    "lower_interleave": (make.lanes,),
    "lower_masked_transfers": (make.transfer,),
    "lower_masks": (make.masks,),
    "lower_outerproduct": (make.outer_product,),
    "lower_scan": (make.scan,),
    "lower_shape_cast": (make.movement,),
    "lower_transfer max_transfer_rank = 2": (make.transfer,),
    "lower_transpose avx2_lowering_strategy = true": (make.large_transpose,),
    "materialize_masks": (make.masks, make.transfer),
    "rank_reducing_subview_patterns": (make.transfer,),
    "reduction_to_contract": (make.contraction, make.reduction),
    "rewrite_narrow_types": (make.narrow_integers,),
    "sink_mem_ops": (make.load,),
    "sink_ops": (make.movement,),
    "transfer_permutation_patterns": (make.transfer,),
    "unroll_from_elements": (make.elements,),
    "unroll_to_elements": (make.elements,),
    **strategies(
        "lower_contraction", "lowering_strategy", "dot outerproduct parallelarith", make.contraction
    ),
    **strategies(
        "lower_multi_reduction", "lowering_strategy", "innerparallel innerreduction", make.reduction
    ),
    **strategies("lower_transpose", "lowering_strategy", "eltwise shuffle_1d", make.movement),
    **strategies("lower_transpose", "lowering_strategy", "shuffle_16x16", make.large_transpose),
    **strategies(
        "split_transfer_full_partial",
        "split_transfer_strategy",
        '"vector-transfer" "linalg-copy"',
        make.transfer,
    ),
    **strategies("transfer_to_scf", "full_unroll", "true false", make.transfer),
}
CANONICALIZED = (
    make.movement,
    make.contraction,
    make.reduction,
    make.transfer,
    make.masks,
    make.elements,
)


def applying(patterns):
    return f"transform.apply_patterns to %f {{ transform.apply_patterns.{patterns} }} : !op"


STEPS = {
    **{name: (applying(f"vector.{name}"), makers) for name, makers in SETS.items()},
    "canonicalization": (applying("canonicalization"), CANONICALIZED),
    **{
        name: (f"%g = transform.structured.{name} %f : (!op) -> !op", (make.accumulation,))
        for name in ("hoist_redundant_vector_transfers", "hoist_redundant_vector_broadcasts")
    },
}
ROWS = [
    pytest.param(step, maker, id=f"{name}: {maker.__name__}")
    for name, (step, makers) in STEPS.items()
    for maker in makers
]


def program(maker, rng):
    made = make.Program(rng)
    maker(made)
    return made.text()


def script(step):
    return scripts.ALIASES + scripts.main(scripts.match("%f", "func.func") + step)


@pytest.mark.parametrize(("step", "maker"), ROWS)
def test_patterns_keep_the_numbers(step, maker):
    rng, changed = random.Random(step + maker.__name__), 0
    for _ in range(30 * ROUNDS):
        payload = program(maker, rng)
        report = run(Request(payload, script(step), check="on"))
        story = f"{payload}\n{report.diagnostics}\n{report.check}"
        assert (report.status, report.check and report.check.verdict) == ("ok", "same"), story
        changed += report.check.reason is None
        if changed == ROUNDS:
            return
    pytest.fail(f"only {changed} of the programs changed")


def test_a_contraction_keeps_its_kind_without_its_unit_axis():
    payload = """func.func @f(%a: vector<1x4xi32>, %b: vector<1x4xi32>, %c: vector<1x1xi32>)
        -> vector<1x1xi32> {
      %r = vector.contract {kind = #vector.kind<maxsi>,
        indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
                         affine_map<(i, j, k) -> (i, j)>],
        iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %c
        : vector<1x4xi32>, vector<1x4xi32> into vector<1x1xi32>
      return %r : vector<1x1xi32>
    }"""
    step = applying("vector.cast_away_vector_leading_one_dim")
    report = run(Request(payload, script(step), check="on"))
    assert (report.check.verdict, report.check.reason) == ("same", None)
