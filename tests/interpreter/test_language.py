"""Libraries, entry points, rollback, limits and advice: what a file of cases cannot show."""

import pytest

from scripts import ALIASES, PAYLOAD, READS, include, main, match, run, sequence
from transformd.interpreter import api
from transformd.interpreter.engine.entry import run_script
from transformd.interpreter.engine.interpreter import Interpreter
from transformd.interpreter.engine.libraries import Libraries
from transformd.interpreter.engine.log import Log
from transformd.ir.core import Limits
from transformd.ir.rewrite import Rewriter
from transformd.ir.text import parse

DECLARED = f"transform.named_sequence private @shared({READS})\n"
FUNCTIONS = match("%f", "func.func")
FAIL = "transform.match.operation_empty %first : !op\n"


def say(text):
    return f'transform.debug.emit_remark_at %root, "{text}" : !op\n'


def messages(report):
    return [each.message for each in report.diagnostics]


def alternatives(first):
    split = "%first, %second = transform.split_handle %all : (!op) -> (!op, !op)\n"
    return (
        f"{FUNCTIONS}transform.alternatives %f : !op {{\n^bb0(%all: !op):\n{split}{first}}}, "
        "{\n^bb0(%all: !op):\n}"
    )


def interpret(script, observers=()):
    libraries = Libraries([parse(ALIASES + script)])
    interpreter = Interpreter(parse(PAYLOAD), Rewriter(), libraries, Log(), observers)
    run_script(interpreter)
    return interpreter.log


def test_a_library_defines_what_the_script_declares():
    library = ALIASES + sequence("shared", say("from the library"))
    report = run(DECLARED + main(include("shared")), libraries={"lib": library})
    assert (report.status, messages(report)) == ("ok", ["from the library"])


def test_private_sequences_of_one_name_stay_apart():
    def helper(text):
        return sequence("helper", say(text), visibility="private")

    library = ALIASES + helper("theirs") + sequence("shared", include("helper"))
    script = DECLARED + helper("ours") + main(include("helper") + include("shared"))
    assert messages(run(script, libraries={"lib": library})) == ["ours", "theirs"]


@pytest.mark.parametrize(
    ("library", "problem"),
    [
        (main(""), "doubly defined symbol @__transform_main"),
        (sequence("shared", arguments=""), "external definition has a mismatching signature"),
        (
            sequence("shared", arguments="%root: !op {transform.consumed}"),
            "mismatching consumption annotations for argument #0",
        ),
        (
            f"transform.named_sequence private @__transform_main({READS})\n"
            + sequence("shared", include("__transform_main")),
            "recursion not allowed",
        ),
        (sequence("other"), "unresolved external named sequence"),
    ],
)
def test_libraries_that_do_not_link(library, problem):
    report = run(DECLARED + main(include("shared")), libraries={"lib": ALIASES + library})
    assert report.ir is None
    assert problem in messages(report)[-1]
    assert report.diagnostics[-1].help


@pytest.mark.parametrize("keep_script", [False, True])
def test_an_embedded_script_borrows_from_libraries(keep_script):
    script = DECLARED + main(include("shared"))
    payload = f"{ALIASES}module attributes {{transform.with_named_sequence}} {{\n{script}}}"
    library = ALIASES + sequence("shared", say("borrowed")) + "func.func private @extra()"
    report = api.run(api.Request(payload, libraries={"lib": library}, keep_script=keep_script))
    assert messages(report) == ["borrowed"]
    assert ("borrowed" in report.ir, "@extra" in report.ir) == (keep_script, keep_script)


def test_the_tagged_op_is_the_root():
    report = run(main(say("root")), payload_root_tag="idle")
    assert report.diagnostics[0].location.position.line == 6
    assert '"idle"' in run(main(""), payload_root_tag="busy").diagnostics[0].help


def test_bound_arguments_are_ops_values_and_numbers():
    body = """
        transform.debug.emit_remark_at %ops, "op" : !op
        transform.debug.emit_remark_at %values, "value" : !transform.any_value
        transform.debug.emit_param_as_remark %numbers : !int
    """
    script = main(
        body, arguments=f"{READS}, %ops: !op, %values: !transform.any_value, %numbers: !int"
    )
    report = run(script, bind_args=["func.return", "^linalg.matmul", "#1;-2"])
    assert messages(report) == ["op", "op", "value", "1 : i64, -2 : i64"]


@pytest.mark.parametrize(
    ("bound", "problem"),
    [([], "expects 1 extra value bindings"), (["func.func"], "wrong kind"), (["#x"], "integer")],
)
def test_bad_bound_arguments(bound, problem):
    report = run(main("", arguments=f"{READS}, %number: !int"), bind_args=bound)
    assert report.status == "failed"
    assert problem in messages(report)[0]


def test_a_change_that_cannot_be_rolled_back_ends_the_run():
    escape = (
        '%up = transform.get_parent_op %first : (!op) -> !op\ntransform.annotate %up "a.b" : !op\n'
    )
    report = run(main(alternatives(escape + FAIL)))
    assert messages(report) == ["a failed alternative changed the payload outside its scope"]


def test_given_knobs_go_before_the_scripts_own():
    body = f"""
        %size = transform.tune.knob<"size"> = 2 from options = [2, 4] -> !int
        transform.debug.emit_param_as_remark %size : !int
        transform.tune.alternatives<"way"> selected_region = 0 {{ {say("a")} }}, {{ {say("b")} }}
    """
    log = api.run(api.Request(PAYLOAD, ALIASES + main(body), knobs={"size": 4, "way": 1}))
    assert [each.message for each in log.diagnostics] == ["4 : i64", "b"]


def test_an_action_may_erase_the_op_that_it_matched():
    wanted = 'transform.match.operation_name %root ["linalg.matmul"] : !op'
    tile = "%t:2 = transform.structured.tile_using_for %root tile_sizes [2] : (!op) -> (!op, !op)"
    report = run(
        sequence("wanted", wanted, yields="%root")
        + sequence("tile", tile, arguments="%root: !op {transform.consumed}")
        + main(f"{FUNCTIONS}%g = transform.foreach_match in %f @wanted -> @tile : (!op) -> !op")
    )
    assert report.ir.count("scf.for") == 1


def test_recursion_through_a_matcher_is_refused():
    again = "%all = transform.collect_matching @any in %root : (!op) -> !op"
    script = sequence("again", again) + sequence("any", include("again"), yields="%root")
    assert messages(run(script + main(include("again")))) == [
        "recursion not allowed in named sequences"
    ]


def test_includes_that_double_are_refused_before_they_run():
    levels = "".join(sequence(f"s{n + 1}", include(f"s{n}") * 2) for n in range(30))
    report = run(sequence("s0", say("ran")) + levels + main(include("s30")))
    assert (report.status, messages(report)) == (
        "limit",
        ["exceeded the limit of 200,000 transform steps"],
    )


def test_handles_that_double_reach_the_limit():
    merges = [f"%h{n + 1} = transform.merge_handles %h{n}, %h{n} : !op\n" for n in range(60)]
    report = run(main(match("%h0", "func.func") + "".join(merges)), limits=Limits(live_ops=1000))
    assert messages(report) == ["exceeded the limit of 1,000 entries in a handle"]


@pytest.mark.parametrize(
    ("script", "today"),
    [
        (main("transform.structured.tile %root [4]"), "tile_using_for %op tile_sizes [8]"),
        (main("transform.structured.tile_to_forall_op %root"), "tile_using_forall %op"),
        (main("transform.structured.tile_using_for %root [4]"), "%op tile_sizes [8]"),
        (
            "transform.sequence failures(propagate) {\n^bb0(%root: !op):\n}",
            "transform.named_sequence @__transform_main",
        ),
    ],
)
def test_an_old_spelling_is_answered_with_todays(script, today):
    report = run(script)
    assert report.ir is None
    assert today in report.diagnostics[0].help


@pytest.mark.parametrize(
    ("written", "status"),
    [('"gpu-kernel-outlining"', "unsupported"), ('"cse" with options = {deep = true}', "failed")],
)
def test_a_pass_that_cannot_run(written, status):
    body = f"{FUNCTIONS}%g = transform.apply_registered_pass {written} to %f : (!op) -> !op"
    assert run(main(body)).status == status


def test_a_print_in_a_loop_shows_the_payload_as_it_is_each_time():
    show = sequence("show", match("%mm", "linalg.matmul") + "transform.print %mm : !op")
    tile = "transform.structured.tile_using_for %mm tile_sizes [4] : (!op) -> (!op, !op)\n"
    steps = include("show") + match("%mm", "linalg.matmul") + tile + include("show")
    _, first, _, second = run(show + main(steps)).output.splitlines()
    assert first.startswith("%0 = linalg.matmul ins(%arg0, %arg0")
    assert second.startswith("%1 = linalg.matmul ins(%extracted_slice, %extracted_slice_0")


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        ("%x:2 = transform.structured.split %mm after 2 {dimension = 0} : !op", "split_handle"),
        ("%x:2 = transform.structured.pad %mm : (!op) -> (!op, !op)", "it is written"),
        ("%x:2 = transform.loop.peel %mm : (!op) -> (!op, !op)", "transform.cast"),
        ("%x = transform.structured.interchange %mm : (!op) -> !op", "structured.generalize"),
    ],
)
def test_a_common_mistake_gets_the_next_step(mistake, advice):
    (error,) = run(main(match("%mm", "linalg.matmul") + mistake)).diagnostics
    assert advice in error.help
