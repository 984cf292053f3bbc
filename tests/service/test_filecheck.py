"""CHECK lines pass exactly where the real FileCheck passes them."""

import json
import random
import shlex
import subprocess
from pathlib import Path

import pytest

from transformd.service.lit.runner import run_file
from transformd.service.lit.schemas import LitRequest

CORNERS = Path(__file__).with_name("filecheck_corners.jsonl").read_text().splitlines()


def ours(checks, flags, output):
    line = f"FileCheck %s {flags} < output"
    return run_file(LitRequest(text=checks, run=[line], libraries={"output": output})).status


@pytest.fixture
def agree(llvm_tool, tmp_path):
    """Returns whether the checks pass. Only what is refused by name may differ."""
    tool, path = llvm_tool("FileCheck"), tmp_path / "checks"

    def compare(checks, flags, output):
        path.write_bytes(checks.encode())
        command = [tool, path, "--dump-input=never", *shlex.split(flags)]
        code = subprocess.run(command, input=output.encode(), capture_output=True).returncode
        status = ours(checks, flags, output)
        if code >= 0:  # some backreferences overflow FileCheck's stack
            assert status in ("failed" if code else "ok", "unsupported"), (checks, flags, output)
        return status == "ok"

    return compare


@pytest.mark.parametrize("corner", [*map(json.loads, CORNERS)], ids=lambda each: each["name"])
def test_corners(agree, corner):
    agree(corner["checks"], corner["flags"], corner["input"])


def random_regex(chance, depth=0):
    def piece():
        if depth < 2 and chance.random() < 0.25:
            atom = f"({random_regex(chance, depth + 1)})"
        else:
            atom = chance.choice([*"aaabbbc. ", "[ab]", "[^a]", "ab", "[[:space:]]", "^", "$"])
        return atom + chance.choice(["", "", "", "*", "+", "?", "?", "{1,2}()", "{2}()"])

    branches = chance.choice([1, 1, 2, 3])
    return "|".join("".join(piece() for _ in range(chance.randint(1, 2))) for _ in range(branches))


def shares_of_a_match(chance):
    """Whether the second line passes depends on where the match, and each variable, ends."""
    first, second = random_regex(chance), random_regex(chance)
    again = chance.choice(["", "", "", "[[A]]"])
    text = "".join(chance.choices("aaabbbc \n", k=chance.randint(3, 8)))
    length = chance.randint(0, 2)
    probes = [f"CHECK: <[[{name}]]>" for name in "AB"]
    shorter = [text[a : a + n] for a in range(len(text)) for n in range(length + 1)]
    lists = "".join(f"<{each}>" for each in shorter)
    probe = chance.choice([*probes, f"CHECK-SAME: {chance.choice('abc')}"])
    return f"CHECK: [[A:{first}]][[B:{second}]]{again}\n{probe}\n", "", f"{text}\n#{lists}\n"


SOUP = [
    *("a", "a", "b", "A", " ", "\t", "{{", "}}", "[[", "]]", *"[](){}^$*+?|\\.-:,#12é\r"),
    *("[:alpha:]", "[:<:]", "[:>:]", "V", "V:", "@LINE", "{{.*}}", "[[V:a]]", "[[V]]", "\\n"),
]


def odd_syntax(chance):
    soup = "".join(chance.choices(SOUP, k=chance.randint(1, 5)))
    pattern = chance.choice(["%s", "{{%s}}", "{{%s}}", "{{[%s]}}", "[[W:%s]]", "[[%s]]"]) % soup
    kind = chance.choice(["", "-NOT", "-NOT"])
    flags = chance.choice(["", "", "--ignore-case", "-DV=b", "--strict-whitespace"])
    return f"CHECK{kind}: {pattern}\n", flags, f"ab a{chance.choice([soup, ''])}\n"


def arithmetic(chance):
    def block():
        form = chance.choice(["", "", "", "%x,", "%d,", "%.2u,", "%#X,", "%.2,", "% d,", ","])
        defines = chance.choice(["", "", "N:", "M:", " M : ", "S:"])
        operands = ["N", "M", "1", "2", "-1", "0x2", "02", "@LINE", "(N)", "max(N,2)", "div(N, 2)"]
        terms = chance.choices(operands, k=chance.choice([0, 0, 1, 1, 2]))
        expression = chance.choice(["+", " - "]).join(terms)
        noise = chance.choice([*[""] * 20, *"(),-_ ", "=="])
        at = chance.randint(0, len(expression))
        return f"[[#{form}{defines}{expression[:at]}{noise}{expression[at:]}]]"

    lines = [
        f"CHECK{chance.choice(['', '', '-NOT', '-DAG', '-LABEL'])}: "
        + " ".join(
            chance.choice([block()] * 9 + ["[[S:1]]"]) for _ in range(chance.choice([1, 1, 2]))
        )
        for _ in range(chance.randint(1, 3))
    ]
    flags = chance.choice(["", "-D#N=2", "-D#N=1 -D#%x,M=N+9", "-D#N=3 --enable-var-scope"])
    return "\n".join(lines), flags, "1 2 3 02 a 0x2 -1 0 4\n" * 3


PATTERNS = [
    *("a", "a", "b", "b", "c", "a b", "A", "{{a|ab}}", "{{^}}a", "b{{$}}", "{{.*}}", "{{b?}}"),
    *("[[V:[ab]]]", "[[V]]", "[[$G:.]]", "[[$G]]", "[[W:.]] [[W]]", "{{[[:space:]]}}", "a  b"),
]
KINDS = [
    *("", "", "", "", "-NEXT", "-SAME", "-NOT", "-NOT", "-DAG", "-DAG", "-DAG", "-LABEL"),
    *("-LABEL", "-COUNT-2", "{LITERAL}", "-DAG{ LITERAL }", "-X", "-X-NOT"),
]
FLAGS = [
    *("", "", "", "--implicit-check-not=c", "--strict-whitespace", "--match-full-lines"),
    *("--ignore-case", "--enable-var-scope", "-DV=a", "-DV=a -DV=b", "--comment-prefixes=X"),
    "--check-prefixes=CHECK,CHECK-X --allow-unused-prefixes",
]


def orders(chance):
    def line():
        check = f"CHECK{chance.choice(KINDS)}:{chance.choice(['', ' '])}{chance.choice(PATTERNS)}"
        return chance.choice([*[check] * 12, "CHECK-EMPTY:", f"COM: {check}", f"X-{check}"])

    checks = "".join(f"{line()}\n" for _ in range(chance.randint(1, 4)))
    output = "".join(
        chance.choices(["a", "b", "c", " ", "\n", "\r", "\t"], [6, 6, 1, 4, 5, 0.3, 0.3], k=24)
    )
    return checks, " ".join(chance.sample(FLAGS, 2)), output


@pytest.mark.parametrize("generate", [shares_of_a_match, odd_syntax, arithmetic, orders])
def test_random_checks(agree, generate, count=100):
    chance = random.Random(1)
    passes = sum(agree(*generate(chance)) for _ in range(count))
    assert 5 <= passes <= count - 5


@pytest.mark.parametrize(
    ("pattern", "status", "reason"),
    [
        ("%[[0:.*]] = arith.addi", "failed", "invalid variable name"),
        ("dense<[[0, 1], [2, 3]]>", "failed", "use {LITERAL}"),
        ("{{.*?}}", "failed", "invalid regex"),
        ("{{a${2}b}}", "unsupported", "repeat of an anchor"),
        ("{{[[.space.]]}}", "unsupported", "collating elements"),
    ],
)
def test_a_malformed_pattern_never_passes_for_absent(pattern, status, reason):
    request = LitRequest(text=f"CHECK-NOT: {pattern}", run=["FileCheck %s < %s"])
    (case,) = run_file(request).cases
    assert (case.status, reason in case.diagnostics[0].message) == (status, True)


NUMBERS = "r5 r6 r10\nat 0x00ff to 0x0106, -3 FF\nsize [4]\n"


@pytest.mark.parametrize(
    ("checks", "flag", "passes"),
    [
        (": r[[#R:]]|-SAME: r[[#R+1]] r[[#mul(R, 2)]]", "", True),
        (": r[[#R:]]|-SAME: r[[#R+2]]", "", False),
        (": r[[#R:]] r[[#R+1]]", "", False),
        (": r[[#R:]]|-NOT: r[[#R+1]]", "", False),
        (": r[[#R:]]|-NOT: r[[#R+2]]", "", True),
        (": r[[#R:]]|: size [[[#R-1]]]", "", True),
        (": r[[#R:]]|: [[#%d, div(-7, 2)]] FF", "", True),
        (": r[[#R:]]|: [[#R-8]]", "", False),
        (": r[[#R:]]|: [[#%d,R-(4+4)]]", "", True),
        (": r[[#R:]]|: r[[# S : == max(R,6)]]|: r[[#min(S,9)+4]]", "", True),
        (": r[[#R:]]|: r[[R]]", "", False),
        (": r[[R:5]]|: r[[#R+1]]", "", False),
        (": r[[#R:]]|: [[#%x,R:]]", "", False),
        (": at [[#%#.4x,A:]]|-SAME: to [[#A+7]],|-SAME: [[#%X,A]]", "", True),
        (": at 0x[[#%x,A:]]|-SAME: to 0x[[#A+7]]", "", False),
        (": r[[#R:]]|: at 0x[[#%.4x,A:]]|: [[#A+R+2]]", "", False),
        (": r[[#R:]]|: at 0x[[#%.4x,A:]]|: [[#%.4x,A+R+2]]", "", True),
        (": r[[#]] r[[#%.2u,]] r", "", False),
        (": r[[#]] r[[#%.2,]]{{$}}", "", True),
        (": , [[#%d,N:]]|: size [[[#N+7]]]", "", True),
        (": r[[#@LINE+4]] r[[#0x6]] r[[#012]]", "", True),
        (": r[[#N]] r[[#M]]", "-D#N=5 -D#M=N+1", True),
        (": -3 [[#N]]", "-D#%X,N=255", True),
        (": r[[#N]]", "-D#N=7", False),
        ("-LABEL: r[[#]]", "", True),
        ("-LABEL: r[[#5]]", "", False),
        (": r5|-NOT: [[#UNDEFINED]]", "", False),
        *[(f": r[[#{bad}]]", "", False) for bad in ("div(5,0)", "5*1", "f(5,5)", "%q,", "==")],
        (": r[[#N N]]", "-D#N=5", False),
        ("{LITERAL}: r[[#]]", "", False),
        *[(f": r5|{bad}: r6", "", False) for bad in ("_NEXT", "-DAG-NOT", "-COUNT-x", "-COUNT-0")],
        (": r5|-OTHER: absent", "", True),
    ],
)
def test_numeric_blocks_and_misspelt_directives(agree, checks, flag, passes):
    text = "".join(f"// CHECK{each}\n" for each in checks.split("|"))
    assert agree(text, flag, NUMBERS) == passes


def test_the_idiom_for_any_text_spans_a_long_output(agree):
    assert agree(
        "CHECK: first{{(.|[[:space:]])*}}last\n", "", "first" + "a b c\n" * 2000 + "last\n"
    )
