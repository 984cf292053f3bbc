"""Draws schedules whose arguments are often wrong, each with inputs that hold special values."""

import math
from dataclasses import dataclass, field

import scripts
from native_runs import Argument
from payloads import around, shaped, structured
from scripts import LINALG_OPS, match, step

INFINITY, NAN = math.inf, math.nan
FILLERS = {
    "f32": ["0.0", "0.0", "1.0", "0xFF800000", "0xFF800000", "0x7F800000", "1000.0", "0x7FC00000"],
    "i32": ["0", "0", "1", "-1", "-2147483648", "2147483647"],
}
TERMS = {
    "f32": [
        "arith.mulf %x, %y",
        "arith.subf %x, %y",
        "math.exp %x",
        "math.absf %x",
        "arith.addf %x, %x",
    ],
    "i32": ["arith.muli %x, %y", "arith.divsi %x, %y", "arith.remui %x, %y", "arith.ori %x, %x"],
}
UPDATES = {
    "f32": [
        *(f"%s = arith.{name} %o, %t : f32" for name in ("addf", "addf", "subf", "mulf")),
        *(f"%s = arith.{name} %t, %o : f32" for name in ("maximumf", "minimumf", "maxnumf")),
        "%c = arith.cmpf ogt, %t, %o : f32  %s = arith.select %c, %t, %o : f32",
        "%s = arith.subf %t, %o : f32",
    ],
    "i32": [
        *(f"%s = arith.{name} %o, %t : i32" for name in ("addi", "maxsi", "minui", "andi")),
        "%d = arith.addi %o, %o : i32  %s = arith.addi %d, %t : i32",
    ],
}


@dataclass
class Case:
    payload: str
    steps: str
    arguments: list[Argument]
    shapes: dict = field(default_factory=dict)

    @property
    def script(self):
        return scripts.schedule(self.steps)


def filled(rng, type, shape, *, is_special=True, has_nan=True):
    """No integer is 0 or -1, so that the original's divisions are defined."""
    count = math.prod(shape)
    if "i32" in type:
        return Argument(type, shape, [rng.choice((2, 3, 5, 7, -4, -9, 11)) for _ in range(count)])
    sign = rng.choice(((1,), (-1,), (1, -1)))
    pool = [n * each / 2 for n in range(1, 5) for each in sign] * 4
    if is_special and rng.random() < 0.4:
        pool += [0.0, INFINITY, -INFINITY, *[NAN] * has_nan]
    return Argument(type, shape, [rng.choice(pool) for _ in range(count)])


def reduction(rng, kind="tensor", blur=0.0):
    """A generic over three loops, of which the last one or two are reductions."""
    element, extents = rng.choice(("f32", "f32", "i32")), [rng.randint(1, 7) for _ in range(3)]
    kept = rng.choice(([0], [0, 1], [0, 1]))
    maps = [[0, 1, 2], rng.choice(([2], [0], [1, 2])), kept]
    shown = ["?" if rng.random() < blur else n for n in extents]
    types = [shaped([shown[n] for n in map], element, kind) for map in maps]
    spelled = ", ".join(
        f"affine_map<(d0, d1, d2) -> ({', '.join(f'd{n}' for n in m)})>" for m in maps
    )
    kinds = ", ".join('"parallel"' if n in kept else '"reduction"' for n in range(3))
    body = f"""{{ ^bb0(%x: {element}, %y: {element}, %o: {element}):
      %t = {rng.choice(TERMS[element])} : {element}
      {rng.choice(UPDATES[element])}
      linalg.yield %s : {element} }}"""
    op = f"generic {{indexing_maps = [{spelled}], iterator_types = [{kinds}]}}"
    # Where a padded zero meets an infinity or -inf meets a NaN, "the same" allows a difference.
    is_special = not ("mulf %x" in body and 2 not in maps[1])
    arguments = [
        filled(rng, type, [extents[n] for n in map], is_special=is_special, has_nan=map is not kept)
        for type, map in zip(types, maps, strict=True)
    ]
    return Case(structured(op, types, body), LINALG_OPS, arguments), element, extents


def sizes(rng, choices=(0, 0, 1, 2, 3, 4)):
    while not any(found := [rng.choice(choices) for _ in range(3)]):
        pass
    return found


def tile(case, tiles, order=None):
    how = f"tile_sizes {tiles}" + (f" interchange = {order}" if order else "")
    case.steps += step(
        f"structured.tile_using_for {{}} {how}", 1 + sum(map(bool, tiles)), name="%t"
    )
    return "%t#0"


def padded(rng):
    case, element, _ = reduction(rng)
    target = tile(case, sizes(rng)) if rng.random() < 0.4 else "%op"
    shared = rng.choice(FILLERS[element])
    values = [rng.choice((shared, shared, rng.choice(FILLERS[element]))) for _ in range(3)]
    values = ", ".join(f"{each} : {element}" for each in values)
    multiples = sizes(rng, (1, 1, 2, 4))
    how = rng.choice(
        [
            f"pad {{}} pad_to_multiple_of {multiples} "
            f"{{padding_values = [{values}], padding_dimensions = [0, 1, 2]}}",
            f"pad_tiling_interface {{}} to padding_sizes {multiples} pad_to_multiple_of "
            f"{{padding_values = [{values}]}}",
            f"pack {{}} packed_sizes = {sizes(rng)}",
        ]
    )
    results = {"pad": 3, "pad_tiling_interface": 2, "pack": 1}[how.split()[0]]
    case.steps += step(f"structured.{how}", results, target)
    return case


def promoted(rng):
    case, *_ = reduction(rng, "memref")
    target = tile(case, sizes(rng, (2, 3, 4, 8)))
    full = rng.choice(("use_full_tiles_by_default", "use_full_tile_buffers = [true, false, true]"))
    case.steps += step(f"structured.promote {{}} {{{full}}}", 1, target)
    return case


def vectorized(rng):
    case, _, extents = reduction(rng, rng.choice(("tensor", "memref")), blur=0.5)
    tiles = sizes(rng, (0, 2, 4)) if rng.random() < 0.6 else [0, 0, 0]
    target = tile(case, tiles) if any(tiles) else "%op"
    lanes = [
        max(1, (t or n) + rng.choice((0, 0, 0, 1, -1))) for t, n in zip(tiles, extents, strict=True)
    ]
    case.steps += f"transform.structured.vectorize {target} vector_sizes {lanes} : !op\n"
    if rng.random() < 0.6:
        case.shapes = {"f": [each.shape for each in case.arguments]}
    return case


def reordered(rng):
    case, *_ = reduction(rng, rng.choice(("tensor", "memref")), blur=0.2)
    order, how = rng.sample(range(3), 3), rng.choice(("tile_sizes", "num_threads"))
    match rng.randrange(4):
        case 0:
            tile(case, sizes(rng), order)
        case 1:
            case.steps += step(f"structured.interchange {{}} iterator_interchange = {order}")
        case 2:
            where = f"after {rng.randint(1, 4)} {{dimension = {order[0]}}}"
            case.steps += f"%parts = transform.structured.split %op {where} : !op\n"
        case _:
            numbers = sizes(rng, (0, 0, 0, 0, 1, 2, 8))
            case.steps += step(f"structured.tile_using_forall {{}} {how} {numbers}", 2)
    return case


def overlapping(rng):
    """An op on two views of one buffer, which a caller may have made."""
    starts = [[rng.randint(0, 4), rng.randint(0, 1)] for _ in range(2)]
    views = [f"memref<4x4xf32, strided<[5, 1], offset: {5 * i + j}>>" for i, j in starts]
    made = "\n".join(
        f"%v{n} = memref.subview %a0{start} [4, 4] [1, 1] : memref<8x5xf32> to {view}"
        for n, (start, view) in enumerate(zip(starts, views, strict=True))
    )
    op = f"linalg.sub ins(%v0, %v1 : {views[0]}, {views[1]}) outs(%v1 : {views[1]})"
    payload = around(["memref<8x5xf32>"], f"{made}\n{op}")
    if rng.random() < 0.4:
        call = f"func.call @g(%v0, %v1) : ({views[0]}, {views[1]}) -> ()"
        callee = f"func.func private @g(%v0: {views[0]}, %v1: {views[1]}) {{\n{op}\nreturn\n}}"
        payload = f"{around(['memref<8x5xf32>'], made + call)}\n{callee}"
    case = Case(payload, LINALG_OPS, [filled(rng, "memref<8x5xf32>", [8, 5])])
    tiles = [rng.randint(1, 3), rng.randint(1, 3)]
    case.steps += rng.choice(
        [
            "transform.structured.vectorize %op : !op\n",
            step(f"structured.tile_using_for {{}} tile_sizes {tiles}", 3),
            step(f"structured.tile_using_for {{}} tile_sizes {tiles} interchange = [1, 0]", 3),
            step(f"structured.tile_using_forall {{}} tile_sizes {tiles}", 2),
        ]
    )
    return case


GRID = "memref<10x10xi32>"
CONSTANTS = "\n".join(f"%c{n} = arith.constant {n} : index" for n in range(10))


def _statement(rng, tag, variables):
    """Adds an element of one grid to another, at offsets from the loop variables."""

    def place(name):
        lines = [
            f"%{name}{tag}{axis} = arith.addi {variable}, %c{rng.choice((0, 1, 1, 1, 2))} : index"
            for axis, variable in enumerate(variables)
        ]
        return "\n".join(lines), f"%a{rng.choice((0, 0, 1))}[%{name}{tag}0, %{name}{tag}1]"

    (first, source), (second, target) = place("p"), place("q")
    return f"""{first} {second}
      %x{tag} = memref.load {source} : {GRID}
      %y{tag} = arith.muli %x{tag}, %x{tag} : i32
      %z{tag} = arith.subi %y{tag}, %k : i32
      memref.store %z{tag}, {target} : {GRID}"""


def interleaved(rng):
    def loop(variable, body, mark=""):
        return f"scf.for {variable} = %c0 to %c6 step %c1 {{\n{body}\n}} {mark}"

    def marked(name):
        return f"%{name} = transform.structured.match attributes {{{name}}} in %root : (!op) -> "

    match rng.randrange(3):
        case 0:
            parts = [loop("%j", _statement(rng, n, ["%i", "%j"])) for n in range(rng.randint(1, 2))]
            body = loop("%i", "\n".join(parts), "{one}")
            factor = rng.choice((2, 3))
            steps = f"{marked('one')}!op\n"
            steps += f"transform.loop.unroll_and_jam %one {{factor = {factor}}} : !op"
        case 1:
            names = ["one", "two"]
            body = "\n".join(
                loop("%i", _statement(rng, 0, ["%i", "%c0"]), f"{{{n}}}") for n in names
            )
            target, source = rng.sample(names, 2)
            steps = "".join(f"{marked(name)}!op\n" for name in names)
            steps += (
                f"%f = transform.loop.fuse_sibling %{target} into %{source} : (!op, !op) -> !op"
            )
        case _:
            body, kind = (
                loop("%i", _statement(rng, 0, ["%i", "%c0"]), "{one}"),
                '!transform.op<"scf.for">',
            )
            interval = f"iteration_interval = {rng.randint(1, 3)}"
            steps = f"{marked('one')}{kind}\n"
            steps += f"%p = transform.loop.pipeline %one {{{interval}}} : ({kind}) -> !op"
    payload = around([GRID, GRID], f"{CONSTANTS}\n%k = arith.constant 3 : i32\n{body}")
    return Case(payload, steps, [filled(rng, GRID, [10, 10]) for _ in range(2)])


def hoisted(rng):
    """A loop that may be empty, around what is defined only if it runs."""
    kind, trips = rng.choice(("tensor", "memref")), rng.choice((0, 0, 1, 3))
    type, lanes = f"{kind}<{rng.choice(('?', 6))}xi32>", "vector<4xi32>"
    end = rng.choice(("%a1", f"%c{trips}"))
    start = rng.choice((0, 2, 4)) if trips else rng.choice((0, 2, 4, 1 << 40))
    mask = rng.choice(("", "", ", %mask"))
    flag = "{in_bounds = [true]}" if start != 4 and rng.random() < 0.5 else ""
    carried = "%t" if kind == "tensor" else "%a0"
    term = rng.choice(
        [
            f"%b = vector.broadcast %q : i32 to {lanes}",
            f"%sum = vector.reduction <add>, %v : {lanes} into i32\n"
            f"%b = vector.broadcast %sum : i32 to {lanes}",
        ]
    )
    write = f"vector.transfer_write %u, {carried}[%a2]{mask} {flag} : {lanes}, {type}"
    body = f"""%q = arith.{rng.choice(("remui", "remsi", "floordivsi"))} %k, %n : i32
      %v = vector.transfer_read {carried}[%a2], %k{mask} {flag} : {type}, {lanes}
      {term}
      %u = arith.addi %v, %b : {lanes}"""
    before = f"""{CONSTANTS}  %k = arith.constant 7 : i32  %n = arith.index_cast %a1 : index to i32
      %mask = vector.constant_mask [2] : vector<4xi1>"""
    loop = f"scf.for %i = %c0 to {end} step %c1"
    steps = match("%loop", "scf.for") + "transform.apply_licm to %loop : !op\n"
    if kind == "tensor":
        body += f"\n%w = {write}\nscf.yield %w : {type}"
        loop = f"%r = {loop} iter_args(%t = %a0) -> {type} {{ {body} }}"
        steps += "transform.loop.hoist_loop_invariant_subsets %loop : !op\n"
    else:
        loop = f"{loop} {{ {body}\n{write} }}"
        steps = match("%f", "func.func") + step(
            "structured.hoist_redundant_vector_transfers {}", 1, "%f"
        )
    payload = around(
        [type, "index", "index"], f"{before}\n{loop}", type if kind == "tensor" else None
    )
    numbers = [Argument("index", [], [each]) for each in (trips, start)]
    return Case(payload, steps, [filled(rng, type, [6]), *numbers])


def counted(rng):
    """Loops in i8 whose bounds are constants, or arguments that an assertion may bound."""
    ends = [rng.choice((-120, -3, 0, 3, 9, 20, 100)) for _ in range(2)]
    lower = rng.choice((0, 0, 2, -100))
    lines = [
        f"%low = arith.constant {lower} : i8  %by = arith.constant {rng.choice((1, 1, 3))} : i8"
    ]
    lines.append("%one = arith.constant 1 : i32  %zero = arith.constant 0 : i8")
    for n, end in enumerate(ends):
        is_constant = rng.random() < 0.5
        lines.append(f"%k{n} = arith.constant {end} : i8")
        lines.append(f"%e{n} = arith.addi {f'%k{n}' if is_constant else f'%a{n + 1}'}, %zero : i8")
        if rng.random() < 0.5:
            lines.append(f'%ok{n} = arith.cmpi ule, %e{n}, %k{n} : i8  cf.assert %ok{n}, "bound"')
    body = """scf.for %i = %low to %e0 step %by : i8 {
        scf.for %j = %zero to %e1 step %by : i8 {
          %v = memref.load %a0[] : memref<i32>
          %w = arith.addi %v, %one : i32
          memref.store %w, %a0[] : memref<i32>
        }
      } {outer}"""
    steps = "%loop = transform.structured.match attributes {outer} in %root : (!op) -> !op\n"
    steps += rng.choice(
        [step("loop.coalesce {}", 1, "%loop"), "transform.loop.unroll %loop {factor = 2} : !op"]
    )
    payload = around(["memref<i32>", "i8", "i8"], "\n".join([*lines, body]))
    numbers = [Argument("i8", [], [each]) for each in ends]
    return Case(payload, steps, [Argument("memref<i32>", [], [0]), *numbers])


FAMILIES = [
    padded,
    padded,
    promoted,
    vectorized,
    reordered,
    overlapping,
    interleaved,
    hoisted,
    counted,
]
