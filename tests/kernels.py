"""Builds small GPU kernels over two buffers, %a and %b, and scripts that map them."""

from itertools import count

import scripts
from transformd.interpreter import api

TYPE = "memref<64xf32>"
SHARED = "memref<64xf32, #gpu.address_space<workgroup>>"
TYPES = {"%shared": SHARED, "%large": "memref<16384xf32>"}
_names = count()


def type_of(buffer):
    return TYPES.get(buffer, TYPE)


def function(body, attributes=""):
    numbers = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 2, 4, 8, 64))
    numbers += "%one = arith.constant 1.0 : f32\n"
    arguments = f"%a: {TYPE} {attributes}, %b: {TYPE} {attributes}"
    return f"func.func @f({arguments}) {{\n{numbers}{body}return\n}}\n"


def launch(body, blocks=1, threads=1, buffers=""):
    return (
        f"gpu.launch blocks(%bx, %by, %bz) in (%gx = %c{blocks}, %gy = %c1, %gz = %c1) "
        f"threads(%tx, %ty, %tz) in (%sx = %c{threads}, %sy = %c1, %sz = %c1) {buffers} {{\n"
        f"{body}gpu.terminator\n}}\n"
    )


def forall(size, body, mapping="thread<x>", variable="%i"):
    entries = ", ".join(f"#gpu.{each}" for each in mapping.split())
    return f"scf.forall ({variable}) in ({size}) {{\n{body}}} {{mapping = [{entries}]}}\n"


def twice(body):
    return f"scf.for %k{next(_names)} = %c0 to %c2 step %c1 {{\n{body}}}\n"


def add(target, source, read="d0", write="d0", variable="%i"):
    """target[write] = source[read] + 1, where d0 is the variable."""
    n = next(_names)
    return (
        f"%r{n} = affine.apply affine_map<(d0) -> ({read})>({variable})\n"
        f"%w{n} = affine.apply affine_map<(d0) -> ({write})>({variable})\n"
        f"%x{n} = memref.load {source}[%r{n}] : {type_of(source)}\n"
        f"%y{n} = arith.addf %x{n}, %one : f32\n"
        f"memref.store %y{n}, {target}[%w{n}] : {type_of(target)}\n"
    )


def fill(buffer):
    return f"linalg.fill ins(%one : f32) outs({buffer} : {type_of(buffer)})\n"


def copy(target, source):
    return f"memref.copy {source}, {target} : {type_of(source)} to {type_of(target)}\n"


def double(buffer):
    operand = f"{buffer} : {type_of(buffer)}"
    return f"linalg.add ins({buffer}, {operand}, {type_of(buffer)}) outs({operand})\n"


def allocate(buffer):
    return f"{buffer} = memref.alloca() : {type_of(buffer)}\n"


def to_threads(size=8, options=""):
    step = f"gpu.map_nested_forall_to_threads {{}} block_dims = [{size}, 1, 1] {options}"
    return scripts.match("%op", "gpu.launch") + scripts.step(step)


def to_blocks(options, target="gpu.launch"):
    return scripts.match("%op", target) + scripts.step(f"gpu.map_forall_to_blocks {{}} {options}")


def run(payload, steps, **fields):
    return api.run(api.Request(payload, scripts.schedule(steps), **fields))
