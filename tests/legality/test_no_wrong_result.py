"""No schedule that comes back `ok` by default computes something else under mlir-runner.

For a long run: TRANSFORMD_SCHEDULES=5000 pytest -s tests/legality/test_no_wrong_result.py
"""

import os
import random
from collections import Counter

import pytest

from native_runs import are_same, run_all
from risky_schedules import FAMILIES
from transformd.interpreter import api

COUNT = int(os.environ.get("TRANSFORMD_SCHEDULES", "135"))
BATCH = 45


@pytest.mark.parametrize("start", range(0, COUNT, BATCH))
def test_what_is_accepted_computes_the_same(start, llvm_tool):
    counts, accepted, calls = Counter(), [], []
    for seed in range(start, min(start + BATCH, COUNT)):
        case = FAMILIES[seed % len(FAMILIES)](random.Random(seed))
        report = api.run(api.Request(case.payload, case.script, shapes=case.shapes))
        assert report.status in ("ok", "failed", "mismatch", "unverified"), report.diagnostics
        counts[report.status] += 1
        if report.status == "ok":
            original = api.run(api.Request(case.payload, entry_point=None)).ir
            calls += [(original, case.arguments), (report.ir, case.arguments)]
            accepted.append((seed, case))
    print(dict(counts))
    assert counts["ok"] and counts["mismatch"]
    numbers = run_all(llvm_tool, calls)
    for (seed, case), before, after in zip(accepted, numbers[::2], numbers[1::2], strict=True):
        assert before
        assert are_same(before, after), (
            f"seed {seed}\n{case.payload}\n{case.steps}\n{before}\n{after}"
        )
