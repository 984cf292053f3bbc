"""The executor must compute what LLVM does. A family of ops is one module, and one runner call."""

import math
import subprocess
from pathlib import Path

import numpy as np
import pytest

from native_runs import EXPAND_AGGREGATES, LOWERING
from transformd.interpreter import api
from transformd.interpreter.executor.execution import execute
from transformd.interpreter.executor.inputs import Trial, arguments
from transformd.interpreter.executor.machine import Machine
from transformd.interpreter.executor.meter import DEFAULT_WORK, Meter
from transformd.interpreter.executor.pairing import Payload
from transformd.interpreter.executor.semantics import arith
from transformd.ir.core import FloatType, VectorType
from transformd.ir.core.types import element_of

PROGRAMS = Path(__file__).parent / "programs"


def function(name, types, results, body):
    parameters = ", ".join(f"%{letter}: {type}" for letter, type in zip("abc", types, strict=False))
    names = ", ".join(f"%r#{n}" for n in range(len(results)))
    results = ", ".join(results)
    return (
        f"func.func @{name}({parameters}) -> ({results}) {{\n{body}\n"
        f"return {names} : {results}\n}}\n"
    )


def elementwise(rows):
    """A row is an op's text, its operands' scalar types and its results', mapped over tensors."""
    text = ""
    for number, (op, inputs, outputs) in enumerate(rows):
        ins, outs = ([f"tensor<40x{each}>" for each in types] for types in (inputs, outputs))
        maps = ", ".join(["affine_map<(i) -> (i)>"] * (len(ins) + len(outs)))
        empties = "".join(f"%e{n} = tensor.empty() : {type}\n" for n, type in enumerate(outs))
        names = zip("xyz"[: len(ins)] + "uv", inputs + outputs, strict=False)
        body = f"""{empties}%r:{len(outs)} = linalg.generic
          {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}
          ins({", ".join(["%a", "%b", "%c"][: len(ins)])} : {", ".join(ins)})
          outs({", ".join(f"%e{n}" for n in range(len(outs)))} : {", ".join(outs)}) {{
        ^bb0({", ".join(f"%{name}: {type}" for name, type in names)}):
          {op.replace("%s =", f"%s:{len(outs)} =") if "%s =" in op else f"%s:{len(outs)} = {op}"}
          linalg.yield {", ".join(f"%s#{n}" for n in range(len(outs)))} : {", ".join(outputs)}
        }} -> ({", ".join(outs)})"""
        text += function(f'"{number} {op.splitlines()[-1]}"', ins, outs, body)
    return text


def integer_rows():
    for t in ("i8", "i13", "i64"):
        for name in arith.INTEGER:
            if name.startswith("sh"):
                amount = f"%k = arith.constant 7 : {t}\n%n = arith.andi %y, %k : {t}"
                yield f"{amount}\n%s = arith.{name} %x, %n : {t}", [t, t], [t]
            else:
                yield f"arith.{name} %x, %y : {t}", [t, t], [t]
        yield f"arith.addui_extended %x, %y : {t}, i1", [t, t], [t, "i1"]
        for sign in "su":
            yield f"arith.mul{sign}i_extended %x, %y : {t}", [t, t], [t, t]
            yield f"arith.{sign}itofp %x : {t} to f32", [t], ["f32"]
        for name in ("absi", "ctlz", "cttz", "ctpop"):
            yield f"math.{name} %x : {t}", [t], [t]
    for name in ("addi", "subi", "muli", "xori", "maxsi", "minui"):
        yield f"arith.{name} %x, %y : i1", ["i1", "i1"], ["i1"]
    for t in ("i1", "i8"):
        for predicate in ("eq", "ne", "slt", "sge", "ult", "ugt", "ule"):
            yield f"arith.cmpi {predicate}, %x, %y : {t}", [t, t], ["i1"]
        for name, to in (("extsi", "i32"), ("extui", "i32"), ("index_castui", "index")):
            yield f"arith.{name} %x : {t} to {to}", [t], [to]
    yield "arith.trunci %x : i32 to i3", ["i32"], ["i3"]
    yield "arith.select %x, %y, %z : i32", ["i1", "i32", "i32"], ["i32"]
    yield "math.ipowi %x, %y : i32", ["i32", "i32"], ["i32"]
    casts = "%p = index.casts %x : i32 to index\n%q = index.casts %y : i32 to index\n"
    for name in ("add", "mul", "divs", "divu", "ceildivs", "floordivs", "rems", "remu", "minu"):
        yield f"{casts}%s = index.{name} %p, %q", ["i32", "i32"], ["index"]


def float_rows():
    for t in ("bf16", "f16", "f32", "f64"):
        for name in ("addf", "subf", "mulf", "divf"):
            yield f"%d = arith.divf %x, %y : {t}\n%s = arith.{name} %d, %z : {t}", [t] * 3, [t]
    with_nans = "%n = math.sqrt %x : f32\n%s = "
    for name in ("remf", "maximumf", "minimumf", "maxnumf", "minnumf"):
        yield f"{with_nans}arith.{name} %n, %y : f32", ["f32"] * 2, ["f32"]
    for order in ("false", "oeq", "one", "olt", "oge", "ord", "ueq", "une", "ugt", "uno", "true"):
        yield f"{with_nans}arith.cmpf {order}, %n, %y : f32", ["f32"] * 2, ["i1"]
    for name in ("isnan", "isfinite"):
        yield f"{with_nans}math.{name} %n : f32", ["f32"], ["i1"]
    yield "%d = arith.divf %x, %y : f32\n%s = arith.truncf %d : f32 to f16", ["f32"] * 2, ["f16"]
    yield "%d = arith.divf %x, %y : f32\n%s = arith.fptosi %d : f32 to i8", ["f32"] * 2, ["i8"]
    yield "arith.bitcast %x : f32 to i32", ["f32"], ["i32"]
    unary = """absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1
        floor log log10 log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc"""
    for name in unary.split():
        yield f"math.{name} %x : f32", ["f32"], ["f32"]
    for name in ("atan2", "copysign", "powf"):
        yield f"math.{name} %x, %y : f32", ["f32"] * 2, ["f32"]
    yield "math.fma %x, %y, %z : f32", ["f32"] * 3, ["f32"]
    yield "math.fpowi %x, %y : f64, i32", ["f64", "i32"], ["f64"]


def complex_rows():
    c = "complex<f64>"
    made = f"%p = complex.create %x, %y : {c}\n%q = complex.create %z, %x : {c}\n"
    ops = [f"{name} %p, %q" for name in ("add", "sub", "mul", "div", "pow", "atan2")]
    unary = "conj cos exp expm1 log log1p neg rsqrt sign sin sqrt tan tanh"
    for op in ops + [f"{name} %p" for name in unary.split()]:
        parts = f"%re = complex.re %w : {c}\n%im = complex.im %w : {c}\n%h = math.exp %im : f64"
        text = f"{made}%w = complex.{op} : {c}\n{parts}\n%s = arith.addf %re, %h : f64 // {op}"
        yield text, ["f64"] * 3, ["f64"]
    for name in ("abs", "angle"):
        yield f"{made}%s = complex.{name} %p : {c}", ["f64"] * 3, ["f64"]


def named_ops():
    """A row is an op, its attributes and the types of its operands."""
    rows = (PROGRAMS / "named_ops.txt").read_text().splitlines()
    text = ""
    for number, row in enumerate(rows):
        op, _, listed = row.rpartition(" : ")
        *ins, out = [f"tensor<{each}>" if "x" in each else each for each in listed.split()]
        names = [f"%v{n}" for n in range(len(ins))]
        parameters = ", ".join(f"{name}: {type}" for name, type in zip(names, ins, strict=True))
        text += f"""func.func @"{number} {op.split()[0]}"({parameters}, %o: {out}) -> {out} {{
          %r = linalg.{op} ins({", ".join(names)} : {", ".join(ins)}) outs(%o : {out}) -> {out}
          return %r : {out}
        }}\n"""
    return text


FAMILIES = {
    "integers": lambda: elementwise(integer_rows()),
    "floats": lambda: elementwise(float_rows()),
    "complex": lambda: elementwise(complex_rows()),
    "named linalg ops": named_ops,
    **{path.stem: path.read_text for path in sorted(PROGRAMS.glob("*.mlir"))},
}


def literal(value, type):
    array, is_float = np.asarray(value), isinstance(element_of(type), FloatType)
    numbers = str(array.astype(float if is_float else int).tolist())
    return f"dense<{numbers}> : {type}" if element_of(type) is not type else f"{numbers} : {type}"


def printer(name, type):
    """Prints each element on a line, as an i64. A float goes as the bits of an f64."""
    element, shape = element_of(type), getattr(type, "shape", ())
    at = ", ".join(f"%i{axis}" for axis in range(len(shape)))
    if isinstance(type, VectorType):
        flat = f"vector<{math.prod(shape)}x{element}>"
        shape, lines = [math.prod(shape)], [f"%flat = vector.shape_cast {name} : {type} to {flat}"]
        lines.append(f"%x = vector.extract %flat[%i0] : {element} from {flat}")
    elif type is element:
        lines = [f"%x = arith.select %true, {name}, {name} : {type}"]
    else:
        lines = [f"%x = tensor.extract {name}[{at}] : {type}"]
    cast = "extf" if isinstance(element, FloatType) else "extsi"
    cast, wide = {"index": "index_cast"}.get(str(element), cast), "f64" if cast == "extf" else "i64"
    lines.append(
        f"%y = arith.{'bitcast' if str(element) == wide else cast} %x : {element} to {wide}"
    )
    lines += [f"%z = arith.bitcast %y : {wide} to i64", "vector.print %z : i64"]
    loops = [f"affine.for %i{axis} = 0 to {size} {{" for axis, size in enumerate(shape)]
    return "\n".join([*(loops or ["affine.for %i = 0 to 1 {"]), *lines, "}" * (len(loops) or 1)])


def driver(calls):
    lines = ["func.func @main() {", "%true = arith.constant true"]
    for n, (function, inputs) in enumerate(calls):
        type = function.function_type
        names = [f"%a{n}_{k}" for k in range(len(inputs))]
        for name, value, each in zip(names, inputs, type.inputs, strict=True):
            lines.append(f"{name} = arith.constant {literal(value, each)}")
        call = f'func.call @"{function.sym_name}"({", ".join(names)}) : {type}'
        lines.append(f"%r{n}:{len(type.results)} = {call}")
        lines += [printer(f"%r{n}#{k}", each) for k, each in enumerate(type.results)]
    return "\n".join([*lines, "return", "}"])


def run_with_llvm(text, llvm_tool, folder):
    (folder / "expand.mlir").write_text(EXPAND_AGGREGATES)
    preload = f"--transform-preload-library=transform-library-paths={folder / 'expand.mlir'}"
    runner = Path(llvm_tool("mlir-runner")).resolve()
    utilities = next((runner.parent.parent / "lib").glob("libmlir_c_runner_utils.so*"))
    for command in (
        [llvm_tool("mlir-opt"), preload, "--transform-interpreter", *(f"--{p}" for p in LOWERING)],
        [runner, "--entry-point-result=void", f"--shared-libs={utilities}"],
    ):
        done = subprocess.run(command, input=text, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[:2000]
        text = done.stdout
    return np.array([int(line) for line in text.split()], np.int64)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_executor_agrees_with_llvm(family, llvm_tool, tmp_path):
    text = FAMILIES[family]()
    calls = []
    for function in Payload(api.read(text, family)).functions.values():
        if function.sym_visibility != "private":
            types = function.function_type.inputs
            trial = Trial(tuple(getattr(type, "shape", ()) for type in types))
            calls.append((function, arguments(Machine(Meter(DEFAULT_WORK)), types, trial)))
    printed = run_with_llvm(text + driver(calls), llvm_tool, tmp_path)
    wrong = []
    for function, inputs in calls:
        results = execute(function, inputs).values()
        for result, type in zip(results, function.function_type.results, strict=False):
            ours, element = result.data.ravel(), element_of(type)
            theirs, printed = printed[: ours.size], printed[ours.size :]
            if isinstance(element, FloatType):
                slack = 0 if element.width == 16 else 2.0 ** (4 - element.mantissa_bits * 0.9)
                agrees = np.allclose(ours.astype(float), theirs.view(float), slack, slack, True)
            else:
                agrees = np.array_equal(ours, theirs != 0 if ours.dtype == bool else theirs)
            if not agrees or result.mask.any():
                wrong.append(function.sym_name)
    assert not wrong
    assert not printed.size
