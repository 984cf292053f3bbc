"""Random functions of a few vector ops. Each maker takes a `Program` and adds to it."""

from payloads import affine_map, shaped

KINDS = ("add", "add", "mul", "maxsi", "minui", "xor")


def vector(shape, element="i32"):
    return shaped(shape, element, "vector")


def part(shape, element="i32"):
    return vector(shape, element) if shape else element


def memref(shape, element="i32"):
    return shaped(shape, element, "memref")


class Program:
    """Returns each value that is passed to `keep`."""

    def __init__(self, rng):
        self.rng, self.arguments, self.lines, self.results = rng, [], [], []

    def text(self):
        values, types = (", ".join(each[n] for each in self.results) for n in (0, 1))
        body = "\n".join([*self.lines, f"return {values} {':' * bool(values)} {types}"])
        return f"func.func @f({', '.join(self.arguments)}) -> ({types}) {{\n{body}\n}}"

    def given(self, type):
        self.arguments.append(f"%a{len(self.arguments)}: {type}")
        return f"%a{len(self.arguments) - 1}"

    def let(self, op):
        self.lines.append(f"%v{len(self.lines)} = {op}")
        return f"%v{len(self.lines) - 1}"

    def keep(self, op, type):
        self.results.append((self.let(op), type))

    def index(self, number):
        return self.let(f"arith.constant {number} : index")

    def chance(self, share=0.5):
        return self.rng.random() < share

    def shape(self, least=1, most=3):
        return [self.rng.choice((1, 1, 2, 3)) for _ in range(self.rng.randint(least, most))]

    def shuffled(self, items):
        return self.rng.sample(list(items), len(items))

    def some(self, items):
        return [each for each in items if self.chance()]

    def masked(self, op, shape, type):
        if not self.chance(0.3):
            return op
        lanes = vector(shape, "i1")
        return f"vector.mask {self.given(lanes)} {{ {op} }} : {lanes} {'->' * bool(type)} {type}"

    def value(self, shape, element="i32", depth=2):
        """A vector that is an argument, or that other ops have put together."""
        makers = (_broadcast, _transpose, _shape_cast, _arithmetic, _insert, _slice, _extract)
        if not shape or not depth or self.chance(0.3):
            return self.given(part(shape, element))
        make = self.rng.choice(makers)
        return self.let(make(self, shape, element, lambda s: self.value(s, element, depth - 1)))


def _broadcast(p, shape, element, value):
    source = [1 if p.chance(0.3) else size for size in shape[p.rng.randint(0, len(shape)) :]]
    types = f"{part(source, element)} to {vector(shape, element)}"
    return f"vector.broadcast {value(source)} : {types}"


def _transpose(p, shape, element, value):
    order = p.shuffled(range(len(shape)))
    source = [shape[order.index(axis)] for axis in range(len(shape))]
    types = f"{vector(source, element)} to {vector(shape, element)}"
    return f"vector.transpose {value(source)}, {order} : {types}"


def _shape_cast(p, shape, element, value):
    source = p.shuffled([*shape, *[1] * p.chance(0.3)])
    if len(source) > 1 and p.chance():
        source[-2:] = [source[-2] * source[-1]]
    types = f"{vector(source, element)} to {vector(shape, element)}"
    return f"vector.shape_cast {value(source)} : {types}"


def _arithmetic(p, shape, element, value):
    name = p.rng.choice(("muli", "muli", "subi"))
    return f"arith.{name} {value(shape)}, {value(shape)} : {vector(shape, element)}"


def _insert(p, shape, element, value):
    at = [p.rng.randrange(size) for size in shape[: p.rng.randint(1, len(shape))]]
    rest = shape[len(at) :]
    types = f"{part(rest, element)} into {vector(shape, element)}"
    return f"vector.insert {value(rest)}, {value(shape)} {at} : {types}"


def _slice(p, shape, element, value):
    offsets, whole = [p.rng.randint(0, 1) for _ in shape], [size + 1 for size in shape]
    box = f"{{offsets = {offsets}, sizes = {shape}, strides = {[1] * len(shape)}}}"
    types = f"{vector(whole, element)} to {vector(shape, element)}"
    return f"vector.extract_strided_slice {value(whole)} {box} : {types}"


def _extract(p, shape, element, value):
    whole = [p.rng.randint(1, 2), *shape]
    types = f"{vector(shape, element)} from {vector(whole, element)}"
    return f"vector.extract {value(whole)}[{whole[0] - 1}] : {types}"


def movement(p):
    shape = p.shape()
    p.results.append((p.value(shape, depth=3), vector(shape)))


def contraction(p):
    summed = p.rng.randint(1, 2)
    owners = p.shuffled(["sum"] * summed + p.some(["left", "right", "both"]))
    if p.chance():
        owners = ["left", "right", "sum"]
    extents = [p.rng.choice((1, 1, 2, 3)) for _ in owners]
    loops = [
        p.shuffled([n for n, owner in enumerate(owners) if owner != other])
        for other in ("right", "left", "sum")
    ]
    lhs, rhs, acc = ([extents[loop] for loop in each] for each in loops)
    maps = ", ".join(affine_map(len(owners), each) for each in loops)
    kinds = ", ".join('"reduction"' if owner == "sum" else '"parallel"' for owner in owners)
    factors, cast = [], p.rng.choice((None, None, "extsi", "extui"))
    for shape in lhs, rhs:
        types = f"{vector(shape, 'i8')} to {vector(shape)}"
        narrow = cast and p.given(vector(shape, "i8"))
        factors.append(p.let(f"arith.{cast} {narrow} : {types}") if cast else p.value(shape))
    op = f"""vector.contract {{indexing_maps = [{maps}], iterator_types = [{kinds}],
      kind = #vector.kind<{p.rng.choice(KINDS)}>}} {", ".join(factors)}, {p.value(acc)}
      : {vector(lhs)}, {vector(rhs)} into {part(acc)}"""
    p.keep(p.masked(op, extents, part(acc)), part(acc))


def outer_product(p):
    shape = p.shape(1, 2)
    factors = f"{p.value(shape[:1])}, {p.value(shape[1:])}, {p.value(shape)}"
    op = f"""vector.outerproduct {factors} {{kind = #vector.kind<{p.rng.choice(KINDS)}>}}
      : {vector(shape[:1])}, {part(shape[1:])}"""
    p.keep(p.masked(op, shape, vector(shape)), vector(shape))


def column_times_row(p):
    rows, columns = p.shape(2, 2)
    type, turned = vector([rows, columns]), vector([columns, rows])
    lhs = p.let(f"vector.broadcast {p.value([rows])} : {vector([rows])} to {turned}")
    lhs = p.let(f"vector.transpose {lhs}, [1, 0] : {turned} to {type}")
    rhs = p.let(f"vector.broadcast {p.value([columns])} : {vector([columns])} to {type}")
    p.keep(f"arith.muli {', '.join(p.shuffled([lhs, rhs]))} : {type}", type)


def reduction(p):
    shape, kind = p.shape(), p.rng.choice(KINDS)
    axes = p.some(range(len(shape)))
    kept = [size for axis, size in enumerate(shape) if axis not in axes]
    op = f"""vector.multi_reduction <{kind}>, {p.value(shape)}, {p.value(kept)} {axes}
      : {vector(shape)} to {part(kept)}"""
    p.keep(p.masked(op, shape, part(kept)), part(kept))
    row, acc = shape[:1], f", {p.given('i32')}" * p.chance()
    op = f"vector.reduction <{kind}>, {p.value(row)} {acc} : {vector(row)} into i32"
    p.keep(p.masked(op, row, "i32"), "i32")


def scan(p):
    shape = p.shape()
    axis = p.rng.randrange(len(shape))
    types = vector(shape), vector(shape[:axis] + shape[axis + 1 :])
    p.lines.append(
        f"""%s, %last = vector.scan <{p.rng.choice(KINDS)}>, {", ".join(map(p.given, types))}
        {{inclusive = {p.rng.choice(("true", "false"))}, reduction_dim = {axis}}}
        : {", ".join(types)}"""
    )
    p.results += zip(("%s", "%last"), types, strict=True)


def transfer(p):
    whole = p.shape()
    rank = p.rng.randint(1, len(whole))
    axes = list(range(len(whole)))[-rank:]
    if p.chance(0.4):
        axes = p.shuffled(range(len(whole)))[:rank]
    starts = [p.rng.randrange(size) * p.chance(0.3) for size in whole]
    shape = [whole[axis] - starts[axis] + p.chance(0.3) for axis in axes]
    inside = [
        starts[axis] + size <= whole[axis] and p.chance(0.8)
        for axis, size in zip(axes, shape, strict=True)
    ]
    lanes, is_read = [size for _, size in sorted(zip(axes, shape, strict=True))], p.chance()
    if is_read and p.chance(0.2):
        at = p.rng.randint(0, rank)
        axes.insert(at, None), shape.insert(at, 2), inside.insert(at, True)
    mask = f", {p.given(vector(lanes, 'i1'))}" if p.chance(0.25) else ""
    place = f"{p.given(memref(whole))}[{', '.join(map(p.index, starts))}]"
    how = f"""{{in_bounds = {str(inside).lower()},
      permutation_map = {affine_map(len(whole), axes)}}}"""
    if is_read:
        types = f"{memref(whole)}, {vector(shape)}"
        op = f"vector.transfer_read {place}, {p.given('i32')} {mask} {how} : {types}"
        p.keep(op if mask else p.masked(op, lanes, vector(shape)), vector(shape))
    else:
        types = f"{vector(shape)}, {memref(whole)}"
        op = f"vector.transfer_write {p.value(shape, depth=0)}, {place} {mask} {how} : {types}"
        p.lines.append(op if mask else p.masked(op, lanes, ""))


def load(p):
    shape, whole = p.shape(1, 2), memref([4, 4])
    place = f"{p.given(whole)}[{p.index(p.rng.randint(0, 1))}, {p.index(1)}]"
    loaded = p.let(f"vector.load {place} : {whole}, {vector(shape)}")
    types = f"{part(shape[1:])} from {vector(shape)}"
    p.lines.append(f"vector.store {p.value([1])}, {place} : {whole}, {vector([1])}")
    p.keep(f"vector.extract {loaded}[{shape[0] - 1}] : {types}", part(shape[1:]))


def gather(p):
    shape = p.shape(1, 2)
    numbers = [[p.rng.randrange(6) for _ in range(shape[-1])] for _ in range(shape[0])]
    spelled = numbers if len(shape) == 2 else numbers[0]
    indices = p.let(f"arith.constant dense<{spelled}> : {vector(shape)}")
    op = f"""vector.gather {p.given(memref([8]))}[{p.index(1)}] [{indices}],
      {p.given(vector(shape, "i1"))}, {p.value(shape)}
      : {memref([8])}, {vector(shape)}, {vector(shape, "i1")}, {vector(shape)}
      into {vector(shape)}"""
    p.keep(op, vector(shape))


def masks(p):
    shape = p.shape()
    type = vector(shape, "i1")
    bounds = [
        p.let(f"arith.remsi {p.given('index')}, {p.index(size + 2)} : index") for size in shape
    ]
    p.keep(f"vector.create_mask {', '.join(bounds)} : {type}", type)
    p.keep(f"vector.constant_mask {[p.rng.randint(1, size) for size in shape]} : {type}", type)


def lanes(p):
    shape = p.shape()
    type, double = vector(shape), [*shape[:-1], 2 * shape[-1]]
    pair = f"{p.value(shape)}, {p.value(shape)}"
    p.keep(f"vector.interleave {pair} : {type} -> {vector(double)}", vector(double))
    halves = vector(double, "i16")
    p.keep(f"vector.bitcast {p.value(shape)} : {type} to {halves}", halves)
    p.lines.append(f"%e, %o = vector.deinterleave {p.value(double)} : {vector(double)} -> {type}")
    p.results += [("%e", type), ("%o", type)]


def elements(p):
    rows, columns = p.shape(2, 2)
    type, count = vector([rows, columns]), rows * columns
    p.lines.append(f"%x:{count} = vector.to_elements {p.value([rows, columns])} : {type}")
    picks = ", ".join(f"%x#{p.rng.randrange(count)}" for _ in range(count))
    p.keep(f"vector.from_elements {picks} : {type}", type)


def large_transpose(p):
    shape = p.rng.choice(([4, 8], [8, 8], [16, 16], [2, 3]))
    source, result = vector(shape, "f32"), vector(shape[::-1], "f32")
    p.keep(f"vector.transpose {p.given(source)}, [1, 0] : {source} to {result}", result)


def narrow_integers(p):
    bits, wide = p.rng.choice((2, 3, 4, 5)), vector([8], p.rng.choice(("i8", "i16", "i32")))
    narrow, packed = vector([8], f"i{bits}"), vector([bits], "i8")
    source = p.given(narrow)
    if p.chance():
        source = p.let(f"vector.bitcast {p.given(packed)} : {packed} to {narrow}")
    p.keep(f"arith.{p.rng.choice(('extsi', 'extui'))} {source} : {narrow} to {wide}", wide)
    cut = p.let(f"arith.trunci {p.given(wide)} : {wide} to {narrow}")
    p.keep(f"vector.bitcast {cut} : {narrow} to {packed}", packed)


def accumulation(p):
    """A loop that updates rows of a buffer, and carries a broadcast."""
    whole, row = memref([4, 4]), vector([2])
    buffer, zero, pad, start = p.given(whole), p.index(0), p.given("i32"), p.given(row)
    places = [f"{buffer}[{p.rng.choice((zero, zero, '%i'))}, {p.index(p.rng.randint(0, 2))}]"] * 2
    if p.chance():
        places[1] = f"{buffer}[{zero}, {p.index(p.rng.randint(0, 2))}]"
    updates = "\n".join(
        f"""%r{n} = vector.transfer_read {place}, {pad} : {whole}, {row}
        %s{n} = arith.muli %r{n}, {start} : {row}
        vector.transfer_write %s{n}, {place} : {row}, {whole}"""
        for n, place in enumerate(places[: p.rng.randint(1, 2)])
    )
    loop = f"""scf.for %i = {zero} to {p.index(3)} step {p.index(1)}
        iter_args(%c = {start}) -> {row} {{
      {updates}
      %x = vector.extract %c[1] : i32 from {row}
      %y = arith.addi %x, {pad} : i32
      %z = vector.broadcast %y : i32 to {row}
      scf.yield %z : {row}
    }}"""
    p.keep(loop, row)
