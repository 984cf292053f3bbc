"""Each fold and canonicalization pattern fires on some file of cases/.

Those files are compared with mlir-opt and run through the check, so no rule goes untested. Here a
rule is tried on every op of its kind, to show that its `behind` hides nothing.
"""

from pathlib import Path

from transformd.interpreter import api
from transformd.interpreter.build.rules import folds, patterns
from transformd.ir.define import registry
from transformd.ir.rewrite.rules import Entry

CASES = Path(__file__).parents[1] / "cases"


def name_of(rule):
    return f"{rule.__module__.rpartition('.canonical.')[2]}.{rule.__name__}"


def test_every_rule_fires(monkeypatch):
    for dialect in registry.all_dialects:
        registry.load_part(dialect, "rules")
    silent = set()

    def watched(rule, entry):
        def run(op, rewriter):
            makers = [value.op for value in op.operands if value.op]
            found = rule(op, rewriter)
            if found:
                silent.discard(name_of(rule))
                assert not entry.behind or any(map(entry.looks_at, makers)), name_of(rule)
            return found

        if rule.__module__.startswith("transformd."):
            silent.add(name_of(rule))
        return run

    for table in folds, patterns:
        entries = [Entry(watched(e.rule, e), e.roots, e.benefit, ()) for e in table.entries]
        monkeypatch.setattr(table, "entries", entries)
        monkeypatch.setattr(table, "_by_kind", {})
        monkeypatch.setattr(table, "_own_by_kind", {})
    assert len(silent) > 300
    for path in sorted(CASES.rglob("*.mlir")):
        text = path.read_text()
        if "canonicalize" in text.partition("\n")[0]:
            has_script = "transform-interpreter" in text.partition("\n")[0]
            passes = ["transform-interpreter"] * has_script + ["canonicalize"]
            for case in text.split("// -----\n"):
                api.run(api.Request(case, entry_point=None, passes=passes, check="off"))
    assert not silent, "add a case for each of: " + " ".join(sorted(silent))
