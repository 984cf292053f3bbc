"""Random packings and layout patterns on awkward shapes compute the same."""

import math
import random

import pytest

import scripts
from payloads import around, assert_same, blurred, function, generic_op, shaped, windowed
from scripts import patterns
from transformd.interpreter.api import Request, run

ROUNDS = 10
MATCH = "%t = transform.structured.match interface {LinalgOp} in %root : (!op) -> !op"
TYPES = """
!pack = !transform.op<"linalg.pack">
!unpack = !transform.op<"linalg.unpack">
!moved = !transform.op<"linalg.transpose">
"""
LOWER = """
%packs = transform.structured.match ops{["linalg.pack"]} in %root : (!op) -> !pack
%lp:3 = transform.structured.lower_pack %packs : (!pack)
  -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !moved)
%unpacks = transform.structured.match ops{["linalg.unpack"]} in %root : (!op) -> !unpack
%lu:4 = transform.structured.lower_unpack %unpacks : (!unpack) -> (!transform.op<"tensor.empty">,
  !moved, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
"""


def script(steps):
    return TYPES + scripts.schedule(steps)


def tensor(shape, kind="tensor"):
    return shaped(shape, "i32", kind)


def shuffled(rng, count):
    return rng.sample(range(count), count)


def pick(items, order):
    return [items[n] for n in order]


class Function:
    """Collects the arguments of @f, and the sizes to run it with."""

    def __init__(self, rng):
        self.rng, self.types, self.shapes = rng, [], []
        self.openness = rng.choice([0, 0, 0.4])

    def blur(self, shape):
        return blurred(self.rng, shape, self.openness)

    def argument(self, type, shape=()):
        self.types.append(type)
        self.shapes.append(list(shape))
        return f"%a{len(self.types) - 1}"

    def around(self, body, result):
        return around(self.types, body, result)


def generic(f, extents, accesses, term):
    """Adds `term` to the last operand."""
    shapes = [pick(extents, each) for each in accesses]
    types = [tensor(f.blur(shape)) for shape in shapes]
    x, y, z = map(f.argument, types, shapes)
    body = f"""%r = linalg.{generic_op(len(extents), accesses)}
      ins({x}, {y} : {types[0]}, {types[1]}) outs({z} : {types[2]}) {{
    ^bb0(%x: i32, %y: i32, %z: i32):
      {term}
      %sum = arith.addi %z, %term : i32
      linalg.yield %sum : i32
    }} -> {types[2]}"""
    return f.around(body, types[2])


def weighted_contraction(f):
    """Loops for m, n, k and maybe a batch, in any order; the body reads one's index."""
    rng = f.rng
    m, n, k, *batch = shuffled(rng, rng.randint(3, 4))
    accesses = [rng.sample(each + batch, 2 + len(batch)) for each in ([m, k], [k, n], [m, n])]
    extents = [rng.choice([1, 1, 2, 5, 6]) for _ in range(3 + len(batch))]
    term = f"""%i = linalg.index {rng.randrange(len(extents))} : index
      %w = arith.index_cast %i : index to i32
      %v = arith.addi %x, %w : i32
      %term = arith.muli %v, %y : i32"""
    return generic(f, extents, accesses, term), accesses, len(extents)


def packing(f):
    payload, accesses, rank = weighted_contraction(f)
    rng = f.rng
    sizes, number = [rng.randint(0, 4) for _ in range(rank)], rng.randrange(3)
    steps = f"{MATCH}\n%p = transform.structured.pack %t packed_sizes = {sizes} : (!op) -> !op\n"
    if tiles := sum(sizes[loop] != 0 for loop in accesses[number]):
        steps += f"""%m = transform.get_producer_of_operand %p[{number}] : (!op) -> !op
        %q:3 = transform.structured.pack_transpose %m with_compute_op(%p)
          outer_perm = {shuffled(rng, rank - 1)} inner_perm = {shuffled(rng, tiles)}
          : (!op, !op) -> (!op, !op, !op)
        """
    return payload, steps + rng.choice(["", LOWER])


def greedy_packing(f):
    payload, _, _ = weighted_contraction(f)
    sizes = [f.rng.randint(0, 3) for _ in range(3)]
    multiples = [0 if size else f.rng.choice([0, 4]) for size in sizes]
    return (
        payload,
        f"""{MATCH}
        %p = transform.structured.pack_greedily %t matmul_packed_sizes = {sizes}
          matmul_padded_sizes_next_multiple_of = {multiples}
          matmul_inner_dims_order = {shuffled(f.rng, 3)} : (!op) -> !op""",
    )


def unit_dims(f):
    way = f.rng.choice(["slices", "reshapes"])
    return weighted_contraction(f)[0], patterns(f"linalg.fold_unit_extent_dims_via_{way}")


def spare_inputs(f):
    accesses = [[0, 1], f.rng.choice([[0, 1], [1, 0], [0]]), f.rng.choice([[0, 1], [0]])]
    term = f"%term = arith.muli {', '.join(f.rng.choices(['%x', '%y'], k=2))} : i32"
    f.openness = 0
    payload = generic(f, [3, 3], accesses, term)
    twin = f.rng.choice([n for n in (0, 1, 2) if f.types[n] == f.types[1]])
    return payload.replace("%a0, %a1", f"%a0, %a{twin}"), patterns(
        "linalg.erase_unnecessary_inputs"
    )


class Relayout:
    def __init__(self, f, one_tile=False):
        rng, rank = f.rng, f.rng.randint(1, 3)
        axes, order = shuffled(rng, rank)[: rng.randint(1, rank)], shuffled(rng, rank)
        tiles = {axis: rng.randint(1, 4) for axis in axes}
        self.plain = [rng.randint(1, tiles.get(n, 3) if one_tile else 7) for n in range(rank)]
        counts = [-(-size // tiles.get(n, 1)) for n, size in enumerate(self.plain)]
        self.packed = [*pick(counts, order), *tiles.values()]
        self.plain_type = f.blur(self.plain)
        for n, size in enumerate(self.plain_type):
            if size == "?" and not (one_tile and n in tiles):
                counts[n] = "?"
        self.packed_type = [*pick(counts, order), *tiles.values()]
        self.f = f
        self.text = (
            f"outer_dims_perm = {order} inner_dims_pos = {axes} inner_tiles = {[*tiles.values()]}"
        )
        self.packs = rng.random() < 0.5
        sides = [(self.plain_type, self.plain), (self.packed_type, self.packed)]
        self.source, self.dest = sides if self.packs else sides[::-1]

    def op(self, result, source):
        dest = self.f.argument(tensor(self.dest[0]), self.dest[1])
        head = f"unpack {source}"
        if self.packs:
            head = f"pack {source} padding_value({self.f.argument('i32')} : i32)"
        types = f"{tensor(self.source[0])} -> {tensor(self.dest[0])}"
        return f"{result} = linalg.{head} {self.text} into {dest} : {types}\n"

    def alone(self):
        source = self.f.argument(tensor(self.source[0]), self.source[1])
        return self.f.around(self.op("%r", source), tensor(self.dest[0]))


def lowering(f):
    return Relayout(f, one_tile=f.rng.random() < 0.4).alone(), LOWER


def single_tile(f):
    return Relayout(f, one_tile=True).alone(), patterns("linalg.decompose_pack_unpack")


def transposed_relayout(f):
    move, before = Relayout(f), f.rng.random() < 0.5
    type, shape = move.source if before else move.dest
    rank = len(move.plain)
    order = [*shuffled(f.rng, rank), *(rank + n for n in shuffled(f.rng, len(shape) - rank))]
    other = tensor(pick(type, order))
    if before:
        x, init = f.argument(other, pick(shape, order)), f.argument(tensor(type), shape)
        back = [order.index(n) for n in range(len(order))]
        body = f"%t = linalg.transpose ins({x} : {other}) outs({init} : {tensor(type)})"
        body, result = f"{body} permutation = {back}\n{move.op('%r', '%t')}", tensor(move.dest[0])
    else:
        body, result = move.op("%t", f.argument(tensor(move.source[0]), move.source[1])), other
        body += f"""%r = linalg.transpose ins(%t : {tensor(type)})
          outs({f.argument(other, pick(shape, order))} : {other}) permutation = {order}"""
    return f.around(body, result), patterns("tensor.fold_into_pack_and_unpack")


def a_box(rng, shape, most_stride=1, reduce=True):
    """The text of a box within `shape`, and the shape of what it holds."""
    strides = [rng.randint(1, most_stride) for _ in shape]
    most = [-(-extent // stride) for extent, stride in zip(shape, strides, strict=True)]
    sizes = [rng.choice([1, n, rng.randint(1, n)]) for n in most]
    rows = zip(shape, sizes, strides, strict=True)
    offsets = [rng.randrange(extent - (size - 1) * stride) for extent, size, stride in rows]
    part = [size for size in sizes if size != 1 or not reduce or rng.random() < 0.5]
    return f"{offsets} {sizes} {strides}", part


def slice_of_slice(f):
    first, middle = a_box(f.rng, [7, 1, 9], most_stride=2)
    second, last = a_box(f.rng, middle, most_stride=2)
    whole = tensor(f.blur([7, 1, 9]))
    body = f"""%s = tensor.extract_slice {f.argument(whole, [7, 1, 9])}{first}
      : {whole} to {tensor(middle)}
    %r = tensor.extract_slice %s{second} : {tensor(middle)} to {tensor(last)}"""
    return f.around(body, tensor(last)), patterns("tensor.merge_consecutive_insert_extract_slice")


def insertion_of_insertion(f):
    first, middle = a_box(f.rng, [3, 1, 2])
    second, last = a_box(f.rng, middle)
    x, t, y = (f.argument(tensor(shape), shape) for shape in (last, middle, [3, 1, 2]))
    body = f"""%s = tensor.insert_slice {x} into {t}{second} : {tensor(last)} into {tensor(middle)}
    %r = tensor.insert_slice %s into {y}{first} : {tensor(middle)} into tensor<3x1x2xi32>"""
    name = f.rng.choice(["merge_consecutive_insert_extract_slice", "fold_tensor_subset_ops"])
    return f.around(body, "tensor<3x1x2xi32>"), patterns(f"tensor.{name}")


def a_reshape(f, kind):
    """`%s`, an expansion or a collapse of a new argument, and its shape."""
    fine, cut = [f.rng.choice([1, 2, 3, 4]) for _ in range(4)], f.rng.randint(1, 3)
    coarse = [math.prod(fine[:cut]), math.prod(fine[cut:])]
    groups = [list(range(cut)), list(range(cut, 4))]
    source, shape, name, sizes = f.rng.choice(
        [(fine, coarse, "collapse", ""), (coarse, fine, "expand", f"output_shape {fine}")]
    )
    x, types = f.argument(tensor(source, kind), source), (tensor(source, kind), tensor(shape, kind))
    return f"%s = {kind}.{name}_shape {x} {groups} {sizes} : {' into '.join(types)}\n", shape


def slice_of_reshape(f):
    body, shape = a_reshape(f, "tensor")
    box, part = a_box(f.rng, shape, reduce=False)
    body += f"%r = tensor.extract_slice %s{box} : {tensor(shape)} to {tensor(part)}"
    return f.around(body, tensor(part)), patterns("tensor.bubble_up_extract_slice")


def load_through_views(f):
    body, shape = a_reshape(f, "memref")
    offsets = [f.rng.randrange(size) for size in shape]
    steps = [math.prod(shape[n + 1 :]) for n in range(len(shape))]
    sizes = [(size - offset + 1) // 2 for size, offset in zip(shape, offsets, strict=True)]
    start = sum(offset * step for offset, step in zip(offsets, steps, strict=True))
    view = f"{tensor(sizes, 'memref')[:-1]}, strided<{[2 * n for n in steps]}, offset: {start}>>"
    body += "".join(f"%i{n} = arith.constant {size - 1} : index\n" for n, size in enumerate(sizes))
    body += f"""%v = memref.subview %s{offsets} {sizes} {[2] * len(shape)}
      : {tensor(shape, "memref")} to {view}
    %r = memref.load %v[{", ".join(f"%i{n}" for n in range(len(shape)))}] : {view}"""
    return f.around(body, "i32"), patterns("memref.fold_memref_alias_ops")


def padded(f):
    shape, low, high = ([f.rng.choice([n, n, 2]) for _ in range(3)] for n in (1, 0, 0))
    name = f.rng.choice(
        ["linalg.decompose_pad", "tensor.rewrite_as_constant"]
        + [f"linalg.fold_unit_extent_dims_via_{way}" for way in ("slices", "reshapes")]
    )
    if "constant" in name:
        data = "".join(f"{n:02x}000000" for n in range(math.prod(shape)))
        type, source, body = shape, "%x", f'%x = arith.constant dense<"0x{data}"> : {tensor(shape)}'
    else:
        type = f.blur(shape)
        source, body = f.argument(tensor(type), shape), ""
    result = tensor([n if n == "?" else n + a + b for n, a, b in zip(type, low, high, strict=True)])
    body += f"""
    %v = arith.constant -7 : i32
    %r = tensor.pad {source} low{low} high{high} {{
    ^bb0(%i: index, %j: index, %k: index):
      tensor.yield %v : i32
    }} : {tensor(type)} to {result}"""
    return f.around(body, result), patterns(name)


def concatenation(f):
    axis = f.rng.randrange(2)
    shapes = [[f.rng.randint(1, 4) if n == axis else 3 for n in range(2)] for _ in range(3)]
    types = [tensor(f.blur(shape)) for shape in shapes]
    names = ", ".join(map(f.argument, types, shapes))
    body = f"%r = tensor.concat dim({axis}) {names} : ({', '.join(types)}) -> tensor<?x?xi32>"
    return f.around(body, "tensor<?x?xi32>"), patterns("tensor.decompose_concat")


DRAWS = [
    packing,
    greedy_packing,
    lowering,
    single_tile,
    transposed_relayout,
    unit_dims,
    spare_inputs,
    slice_of_slice,
    insertion_of_insertion,
    slice_of_reshape,
    load_through_views,
    padded,
    concatenation,
]


@pytest.mark.parametrize("draw", DRAWS)
def test_a_change_of_layout_keeps_the_numbers(draw):
    changed = False
    for seed in range(ROUNDS):
        f = Function(random.Random(seed))
        payload, steps = draw(f)
        report = assert_same(payload, script(steps), f.shapes)
        changed |= report.ir != run(Request(payload, script(""))).ir
    assert changed


@pytest.mark.parametrize(
    ("term", "size", "status", "verdict"),
    [
        ("arith.muli %x, %y", 4, "ok", "not_checked"),
        ("arith.ori %x, %one", 5, "ok", "not_checked"),
        ("arith.ori %x, %one", 4, "mismatch", "different"),
    ],
)
def test_zeros_in_a_reduction_are_checked_unless_they_add_nothing(term, size, status, verdict):
    term = f"%one = arith.constant 1 : i32\n%term = {term} : i32"
    payload = generic(Function(random.Random(1)), [3, 5], [[0, 1], [0, 1], [0]], term)
    steps = f"{MATCH}\ntransform.structured.pack %t packed_sizes = [0, {size}] : (!op) -> !op"
    report = run(Request(payload, script(steps)))
    assert (report.status, report.check.verdict) == (status, verdict)


@pytest.mark.parametrize("way", ["slices", "reshapes"])
@pytest.mark.parametrize("kind", ["tensor", "memref"])
@pytest.mark.parametrize(("image", "window"), [(4, 3), ("?", 3), ("?", "?")])
def test_an_image_may_be_longer_than_its_only_window(image, window, kind, way):
    op = windowed("conv_1d_nwc_wcf", [2], [1])
    payload = function(op, [[1, image, 2], [window, 2, 5], [1, 1, 5]], kind=kind)
    steps = scripts.LINALG_OPS + scripts.step("structured.generalize {}")
    steps += patterns(f"linalg.fold_unit_extent_dims_via_{way}")
    report = assert_same(payload, script(steps), [[1, 4, 2], [3, 2, 5], [1, 1, 5]])
    assert 'iterator_types = ["parallel", "reduction", "reduction"]' in report.ir
