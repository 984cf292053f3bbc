"""What the fuzzer and the property tests share: seeds, a mutator, and the property itself."""

import contextlib
import re
from pathlib import Path

import transformd.interpreter.ops  # noqa: F401 (makes the transform dialect known)
from transformd.ir.core import Budget, DiagnosticError, Limits
from transformd.ir.define import verify
from transformd.ir.text import PrintOptions, parse, print_ir

CASES = Path(__file__).parent.parent / "cases"
SMALL = Limits(output_bytes=1 << 22)

_WORD = re.compile(r'"[^"\n]*"|[%#!^@]?[A-Za-z_][\w.]*|%\d+|\d+|\s+|.', re.DOTALL)
_WHOLE = re.compile(r"\b\w+<(?:->|[^<>]|<(?:->|[^<>])*+>)*+>|\b(?:index|[if]\d+)\b|\[[^\[\]]*\]")
_ODD = (
    *("0", "1", "-1", "2", "9223372036854775807", "-9223372036854775808", "1.5", "?", "true"),
    *("i1", "i0", "ui8", "f16", "index", "none", "complex<f32>", "!x.y", "tuple<>", "() -> ()"),
    *("tensor<f32>", "tensor<*xf32>", "tensor<?xi8>", "memref<f32>", "memref<*xf32>"),
    *("vector<f32>", "vector<[2]xi1>", "[]", "{}", "()", '""', "unit", "array<i32>", "array<i64>"),
    *("affine_map<() -> ()>", "affine_map<(a)[b] -> (a mod 0, b)>", "dense<0> : tensor<i8>"),
)


def parts_of(text):
    return [re.sub(r"(?m)^\s*//.*\n", "", part) for part in text.split("// -----")]


def read(text):
    module = parse(text, budget=Budget(SMALL))
    verify(module)
    return module


def show(module, **options):
    return print_ir(module, PrintOptions(**options), Budget(SMALL))


def valid_in_generic_form(texts):
    """Mutating the generic form reaches the verifiers with what no custom parser would let by."""
    for text in texts:
        with contextlib.suppress(DiagnosticError):
            yield show(read(text), generic=True, local_scope=True)


def mutate(text, random):
    """Changes a type or a few tokens, mostly to their like, so that much of it still parses."""
    if (wholes := _WHOLE.findall(text)) and random.random() < 0.5:
        # A type changes everywhere at once, or else its uses would no longer agree.
        old = random.choice(wholes)
        new = random.choice([random.choice(_ODD), random.choice(wholes), _edit(old, random)])
        return text.replace(old, new)
    return _edit(text, random)


def _edit(text, random):
    words = _WORD.findall(text) or [""]
    for _ in range(random.choice((1, 1, 1, 2, 3))):
        named = [at for at, word in enumerate(words) if word[-1:].isalnum()]
        at, how = random.choice(named or [0]), random.random()
        at = at if how < 0.65 else random.randrange(len(words))
        first = words[at][:1]
        if how < 0.45:
            alike = [w for w in words if w[:1] == first or (w[:1].isdigit() and first.isdigit())]
            words[at] = random.choice(alike)
        elif how < 0.65:
            words[at] = random.choice(_ODD)
        elif how < 0.8:
            words[at : at + random.randint(1, 6)] = [""]
        elif how < 0.9:
            words[at:at] = words[at : at + random.randint(1, 6)]
        else:
            lines = "".join(words).split("\n")
            lines.insert(random.randrange(len(lines)), lines.pop(random.randrange(len(lines))))
            words = _WORD.findall("\n".join(lines)) or [""]
    return "".join(words)


def exercise(text):
    """Whether `text` is valid. Raises if it gives anything but IR or a located diagnostic."""
    try:
        module = read(text)
        show(module)
        show(module, generic=True, debug_info=True)
    except DiagnosticError as error:
        assert error.diagnostic.location.position
        return False
    return True
