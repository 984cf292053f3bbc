import re
from pathlib import Path

import pytest

from scripts import include, main, match, run, sequence, step

MATMUL = match("%mm", "linalg.matmul")
MISSPELT = match("%mm", "linalg.matmull")
COUNT = "%n = transform.num_associations {} : (!op) -> !int\n"
ZERO = "%zero = transform.param.constant 0 -> !int\n"
FUNCTIONS = match("%f", "func.func")
EACH_MATCH = FUNCTIONS + "%g = transform.foreach_match in %f @wanted -> @act : (!op) -> !op"


def matcher(name, more=""):
    test = f'transform.match.operation_name %root ["{name}"] : !op\n'
    return sequence("wanted", test + more, yields="%root") + sequence("act")


def tile(sizes):
    return (
        f"{MATMUL}{ZERO}%t:3 = transform.structured.tile_using_for %mm tile_sizes {sizes}"
        " : (!op, !int) -> (!op, !op, !op)\n"
    )


MISTAKES = {
    "misspelt name": (main(MISSPELT), "empty-match", "'linalg.matmul'"),
    "wrong scope": (
        main(MATMUL + match("%r", "func.return", "%mm")),
        "empty-match",
        "lies outside the 'linalg.matmul'",
    ),
    "filtered out": (
        main(MATMUL.replace(" in ", " attributes {tag} in ")),
        "empty-match",
        "none of the 1 with that name has the attributes {tag}",
    ),
    "misspelt matcher": (
        matcher("linalg.matmull") + main(EACH_MATCH),
        "idle-matcher",
        "'linalg.matmul'",
    ),
    "matcher of the root": (
        matcher("func.func") + main(EACH_MATCH),
        "idle-matcher",
        "restrict_root",
    ),
    "near miss": (
        matcher("linalg.matmul", "transform.match.operation_empty %root : !op")
        + main("%all = transform.collect_matching @wanted in %root : (!op) -> !op"),
        "idle-matcher",
        "furthest with the 'linalg.matmul' at payload:2:8",
    ),
    "misspelt attribute": (
        main(MATMUL + "%p = transform.get_parent_op %mm {deduplicat} : (!op) -> !op"),
        "unknown-attribute",
        "did you mean 'deduplicate'?",
    ),
    "attribute from an older release": (
        main(MATMUL + step("structured.pad {} {pack_paddings = [1]}", 3, "%mm")),
        "unknown-attribute",
        "today it is 'nofold_flags'",
    ),
    "attribute of a pattern set": (
        main(
            FUNCTIONS + "transform.apply_patterns to %f {\n"
            "transform.apply_patterns.canonicalization {deep}\n} : !op"
        ),
        "unknown-attribute",
        "it takes none",
    ),
    "knob": (
        main('%k = transform.tune.knob<"k"> = 3 from options = array<i64: 2, 4> -> !int'),
        "knob-outside-options",
        "array<i64: 2, 4>",
    ),
    "shifted loops": (main(tile("[%zero, 2]")), "zero-tile-size", "only 1 of the 2"),
    "emptied loop": (
        main(tile("[2, %zero]") + "transform.verify %t#2 : !op"),
        "zero-tile-size",
        "only 1",
    ),
}

SOUND = {
    "counted": main(MISSPELT + COUNT.format("%mm")),
    "tested": main(MISSPELT + "transform.match.operation_empty %mm : !op"),
    "counted by a callee": sequence("count", COUNT.format("%root"))
    + main(MISSPELT + include("count", "%mm")),
    "counted by the caller": sequence("find", MISSPELT, yields="%mm")
    + main(
        "%found = transform.include @find failures(propagate) (%root) : (!op) -> !op\n"
        + COUNT.format("%found")
    ),
    "found in one function of two": main(
        FUNCTIONS
        + "transform.foreach %f : !op {\n^bb0(%one: !op):\n"
        + match("%mm", "linalg.matmul", "%one")
        + "}"
    ),
    "in an alternative that is undone": main(
        FUNCTIONS + "transform.alternatives %f : !op {\n^bb0(%all: !op):\n"
        "%one, %two = transform.split_handle %all : (!op) -> (!op, !op)\n"
        + match("%loop", "scf.for", "%one")
        + "transform.match.operation_empty %two : !op\n}, {\n^bb0(%all: !op):\n}"
    ),
    "matcher that fires": matcher("linalg.matmul") + main(EACH_MATCH),
    "attribute of a dialect": main("transform.verify %root {tuner.note} : !op"),
    "knob in its options": main(
        '%k = transform.tune.knob<"k"> = 4 from options = array<i64: 2, 4> -> !int'
    ),
    "last size is 0 and its loop unused": main(tile("[2, %zero]")),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_silent_mistake_gets_one_hint(name):
    script, code, advice = MISTAKES[name]
    report = run(script)
    assert (report.status, report.diagnostics) == ("ok", [])
    assert [hint.code for hint in report.hints] == [code]
    assert advice in report.hints[0].help
    assert report.hints[0].location.position.file == "script"


@pytest.mark.parametrize("name", MISTAKES)
def test_strict_fails_where_the_hint_is(name):
    report = run(MISTAKES[name][0], strict=True)
    assert (report.status, report.ir) == ("failed", None)
    assert [(each.severity, each.location) for each in report.diagnostics] == [
        ("error", report.hints[0].location)
    ]


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_script_gets_none(name):
    report = run(SOUND[name], strict=True)
    assert (report.status, report.hints) == ("ok", [])


def test_the_guide_lists_each_code():
    top = Path(__file__).parents[2]
    table = (top / "docs/scripts.md").read_text().partition("## Hints")[2].partition("\n## ")[0]
    paths = (path for part in ("interpreter", "service") for path in (top / part).rglob("*.py"))
    source = "".join(path.read_text() for path in paths)
    given = set(re.findall(r'(?:\.hint\(\s*|\bcode=)"([a-z-]+)"', source))
    assert {"no-trace", "huge-vector"} <= given
    given |= {code for _, code, _ in MISTAKES.values()}
    assert [code for code in given if f"`{code}`" not in table] == []
