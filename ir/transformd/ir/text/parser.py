"""Reads operations, regions and whole files."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from transformd.ir.core import (
    DYNAMIC,
    INDEX,
    Block,
    Budget,
    DiagnosticError,
    DictionaryAttr,
    InvalidIR,
    Location,
    Operation,
    Region,
    Type,
    UnknownOp,
    Unsupported,
    Value,
)
from transformd.ir.core.attributes import LocationAttr
from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.core.traits import Terminator
from transformd.ir.define import Op, registry
from transformd.ir.text.attribute_parser import AttributeParser
from transformd.ir.text.draft import Argument, Draft, Use
from transformd.ir.text.location_parser import LaterAlias, read_location
from transformd.ir.text.other_tools import advice_on_dialect, has_reader
from transformd.ir.text.repeats import Repeats, may_repeat
from transformd.ir.text.resources import read_metadata
from transformd.ir.text.scanner import WHOLE_FILE, ScannedSource
from transformd.ir.text.syntax_parser import parser_for


class _Scope:
    """The names that one region defines. `awaited` blocks are referenced but not yet defined."""

    def __init__(self) -> None:
        self.values: list[str] = []
        self.blocks: dict[str, Block] = {}
        self.awaited: dict[str, int] = {}


class Parser(AttributeParser):
    def __init__(self, source: ScannedSource, budget: Budget) -> None:
        super().__init__(source, budget)
        self._values: dict[str, Value] = {}
        self._forward: dict[str, tuple[Value, Use]] = {}
        self._defined_later: dict[Value, Value] = {}
        self._later_aliases: dict[str, int] = {}
        self._awaiting_alias: list[Location] = []
        self._region_depth = 0
        self._repeats = Repeats()
        self._scope = _Scope()
        self._default_dialect = "builtin"
        self.stand_in: Callable[[str], type[Operation]] | None = None

    # For the syntax of ops.

    def at_use(self) -> bool:
        return self.tokens[self.at].startswith("%")

    def use(self) -> Use:
        at = self.at
        if not self.tokens[at].startswith("%"):
            raise self.missing("expected SSA operand")
        self.at = at + 1
        return at

    def uses(self, brackets: str = "") -> list[Use]:
        """Any number of operands, bare or in `brackets`."""
        if brackets:
            return self.listed(brackets, self.use)
        uses = [self.use()] if self.at_use() else []
        while uses and self.accept(","):
            uses.append(self.use())
        return uses

    def mixed(self, brackets: str = "[]") -> tuple[tuple[int, ...], list[Use]]:
        """`[0, %i]`, as its static and dynamic halves."""
        static: list[int] = []
        uses: list[Use] = []
        self.expect(brackets[0])
        goes_on = self.token != brackets[1]
        while goes_on:
            if self.at_use():
                uses.append(self.use())
                static.append(DYNAMIC)
            elif self.at_integer():
                static.append(self.integer())
            else:
                raise self.error("expected SSA value or integer")
            goes_on = self.accept(",")
        self.expect(brackets[1])
        return tuple(static), uses

    def assignments(self, *, has_locations: bool = True) -> tuple[list[Use], list[Use]]:
        """`(%a = %x, %b = %y)`, as the names and the values."""

        def pair() -> tuple[Use, Use]:
            name = self.use()
            if has_locations:
                self.optional_location()
            self.expect("=")
            return name, self.use()

        pairs = self.listed("()", pair)
        return [name for name, _ in pairs], [value for _, value in pairs]

    def argument(self) -> Argument:
        """`%name: type`."""
        name = self.use()
        self.expect(":", "and type for SSA operand")
        return Argument(name, self.type(), self.optional_location())

    def induction_variable(self) -> Argument:
        """`%name`, of type index."""
        return Argument(self.use(), INDEX, self.optional_location())

    def optional_location(self) -> LocationAttr | None:
        if self.tokens[self.at] != "loc":
            return None
        self.at += 1
        self.expect("(", "in location")
        token = self.token
        found: LocationAttr
        if token[:1] == "#" and token not in self.known_attributes and "." not in token:
            self._later_aliases.setdefault(token, self.at)
            found = LaterAlias(self.take())
        else:
            found = read_location(self)
        self.expect(")", "in location")
        return found

    def successor(self) -> Block:
        if not self.token.startswith("^"):
            raise self.missing("expected block name")
        scope, name = self._scope, self.token
        if name not in scope.blocks:
            scope.blocks[name] = Block()
            scope.awaited[name] = self.at
        self.at += 1
        return scope.blocks[name]

    def region(self, arguments: Sequence[Argument] = (), *, nonempty: bool = False) -> Region:
        """`{...}`. It has no block if it is `{}`, takes no `arguments` and is not `nonempty`."""
        self.expect("{", "to begin a region")
        outer, self._scope = self._scope, _Scope()
        self._region_depth += 1
        self.budget.check_nesting(self._region_depth, self.location(self.at - 1))
        region = self._blocks(arguments, nonempty)
        self._region_depth -= 1
        self._close_scope()
        self._scope = outer
        self.at += 1
        return region

    def resolve(self, use: Use, type: Type) -> Value:
        name = self.tokens[use]
        value = self._values.get(name)
        if value is None:
            name = name.removesuffix("#0")
            value = self._values.get(name) or self._placeholder(name, use, type)
        if value.type is not type:
            raise self.error(
                f"use of value '{name.partition('#')[0]}' expects different type than prior uses: "
                f"'{type}' vs '{value.type}'",
                use,
            ).note("prior use here", value.location)
        return value

    # Names.

    def _placeholder(self, name: str, use: Use, type: Type) -> Value:
        if name.partition("#")[0] in self._values:
            raise self.error("reference to invalid result number", use)
        return self._forward.setdefault(name, (Value(type, None, 0), use))[0]

    def _define(self, name: str, value: Value, at: int) -> None:
        if name in self._values:
            raise self.error(f"redefinition of SSA value '{name}'", at).note(
                "previously defined here", self._values[name].location
            )
        self._values[name] = value
        self._scope.values.append(name)
        if name in self._forward:
            placeholder, use = self._forward.pop(name)
            if placeholder.type is not value.type:
                raise self.error(
                    f"definition of SSA value '{name}#{value.index}' has type '{value.type}'", at
                ).note(f"previously used here with type '{placeholder.type}'", self.location(use))
            self._defined_later[placeholder] = value

    def _close_scope(self) -> None:
        for at in self._scope.awaited.values():
            raise self.error("reference to an undefined block", at)
        for name in self._scope.values:
            del self._values[name]

    def _declared(self, at: int, declared: LocationAttr | None) -> Location:
        location = Location(self.source, at, declared)
        if isinstance(declared, LaterAlias):
            self._awaiting_alias.append(location)
        return location

    def _resolve_later_names(self) -> None:
        for _, use in self._forward.values():
            raise self.error("use of undeclared SSA value name", use)
        later = self._defined_later
        for user in dict.fromkeys(user for placeholder in later for user in placeholder.uses):
            for index, operand in enumerate(user.operands):
                if operand in later:
                    user.set_operand(index, later[operand])
        aliases: dict[LocationAttr | None, LocationAttr] = {}
        for name, at in self._later_aliases.items():
            found = self.known_attributes.get(name)
            if found is None:
                raise self.error("operation location alias was never defined", at)
            if not isinstance(found, LocationAttr):
                raise self.error(f"expected location, but found '{found}'", at)
            aliases[LaterAlias(name)] = found
        for location in self._awaiting_alias:
            location.declared = aliases[location.declared]

    # Structure.

    def file(self) -> Op:
        block = Block()
        while token := self.token:
            if token[0] in "#!":
                self._alias()
            elif token == "{-#":
                read_metadata(self)
            else:
                self._statement(block)
        self._resolve_later_names()
        self._close_scope()
        module, only = registry.find_op("builtin.module"), block.first
        assert module
        if only is block.last and isinstance(only, module):
            only.detach()
            return only
        return module.build(self.location(WHOLE_FILE), body=Region([block]))

    def _alias(self) -> None:
        name = self.token
        kind = "attribute" if name[0] == "#" else "type"
        if name in self.known_attributes or name in self.known_types:
            raise self.error(f"redefinition of {kind} alias id '{name[1:]}'")
        if "." in name:
            raise self.error(f"{kind} names with a '.' are reserved for dialect-defined names")
        self.at += 1
        self.expect("=", f"in {kind} alias definition")
        if kind == "type":
            self.known_types[name] = self.type()
        else:
            self.known_attributes[name] = self.attribute()

    def _blocks(self, arguments: Sequence[Argument], nonempty: bool) -> Region:
        region, labelled = Region(), self.token.startswith("^")
        if arguments and labelled:
            raise self.error("invalid block name in region with named arguments")
        for each in arguments:
            name = self.tokens[each.name]
            if name in self._values or name in self._forward:
                earlier = self._values.get(name)
                error = self.error(f"region entry argument '{name}' is already in use", each.name)
                use = earlier.location if earlier else self.location(self._forward[name][1])
                raise error.note("previously referenced here", use)
        if arguments or (not labelled and (nonempty or self.token != "}")):
            self._fill(region.add(Block()), arguments)
        while self.token != "}":
            scope, at, name = self._scope, self.at, self.take()
            if name in scope.blocks and scope.awaited.pop(name, None) is None:
                raise self.error(f"redefinition of block '{name}'", at)
            block = region.add(scope.blocks.setdefault(name, Block()))
            arguments = self.listed("()", self.argument) if self.token == "(" else ()
            self.expect(":", "after block name")
            self._fill(block, arguments)
        return region

    def _fill(self, block: Block, arguments: Sequence[Argument]) -> None:
        tokens = self.tokens
        for each in arguments:
            if "#" in tokens[each.name]:
                raise self.error("result number not allowed in argument list", each.name)
            value = block.add_argument(each.type, self._declared(each.name, each.declared))
            self._define(tokens[each.name], value, each.name)
        while tokens[self.at] != "}" and not tokens[self.at].startswith("^"):
            self._statement(block)

    def _statement(self, block: Block) -> None:
        block.insert(self._operation())

    def _operation(self) -> Operation:
        start, tokens = self.at, self.tokens
        groups: list[tuple[Use, int]] = []
        if tokens[start].startswith("%"):
            if tokens[start + 1] == "=":
                groups.append((start, 1))
                self.at += 2
            else:
                groups = self.separated(self._result_group)
                self.expect("=", "after SSA name")
        location = Location(self.source, self.at)
        self.budget.charge_op(location)
        op = self._generic(location) if tokens[self.at].startswith('"') else self._custom(location)
        if tokens[self.at] == "loc":
            op.location = self._declared(location.index, self.optional_location())
        if len(groups) == 1 == len(op.results) == groups[0][1]:
            self._define(tokens[start], op.results[0], start)
        elif groups:
            self._name_results(op, groups)
        return op

    def _result_group(self) -> tuple[Use, int]:
        name = self.use()
        has_count = self.accept(":")
        if has_count and not self.at_digit():
            raise self.missing("expected integer number of results")
        count = self.integer() if has_count else 1
        if count < 1:
            raise self.error("expected named operation to have at least 1 result", name)
        return name, count

    def _name_results(self, op: Operation, groups: list[tuple[Use, int]]) -> None:
        start, named = groups[0][0], sum(count for _, count in groups)
        if not op.results:
            raise self.error("cannot name an operation with no results", start)
        if named != len(op.results):
            error = self.error(
                f"operation defines {len(op.results)} results but was provided {named} to bind",
                start,
            )
            error.diagnostic.help = registry.syntax_advice(op.name)
            raise error
        results = iter(op.results)
        for at, count in groups:
            name = self.tokens[at]
            for number in range(count):
                self._define(f"{name}#{number}" if number else name, next(results), at)

    def _custom(self, location: Location) -> Operation:
        name = self.tokens[self.at]
        kind = registry.ops.get(name) or self._find_custom(name)
        self.at += 1
        start, is_regular = self.at, may_repeat[kind]
        if is_regular and (repeated := self._repeats.read(self, kind, location)) is not None:
            return repeated
        draft = Draft(location)
        outer, self._default_dialect = self._default_dialect, kind.default_dialect
        try:
            parser_for[kind](self, draft)
        except InvalidIR as error:
            error.diagnostic.help = error.diagnostic.help or registry.syntax_advice(kind.name)
            raise
        self._default_dialect = outer
        op = draft.finish(self, kind)
        if is_regular:
            self._repeats.remember(self, op, draft, start)
        return op

    def _find_custom(self, name: str) -> type[Op]:
        if not self.at_keyword() or self.at_type():
            raise self.missing("expected operation name in quotes")
        full = name if "." in name else f"{self._default_dialect}.{name}"
        if kind := registry.find_op(full):
            return kind
        dialect = registry.dialects.get(self._default_dialect)
        name = full if dialect and full in dialect.upstream_ops() else name
        tried = "" if "." in name else f" (tried '{full}' as well)"
        raise _unknown_op(name, f"custom op '{name}' is unknown{tried}", self.location())

    def _generic(self, location: Location) -> Operation:
        at, name = self.at, self.string()
        if not name:
            raise self.error("empty operation name is invalid", at)
        kind = registry.find_op(name)
        if kind is None and self.stand_in:
            given = self.stand_in(name)
            kind = given if issubclass(given, Op) else None
        elif kind is None and name.partition(".")[0] in registry.dialects:
            dialect = name.partition(".")[0]
            message = f"unregistered operation '{name}' found in dialect ('{dialect}')"
            raise _unknown_op(name, f"{message} that does not allow unknown operations", location)
        uses = self.listed("()", self.use, "in operand list")
        if self.token == "[" and kind and Terminator not in kind.traits:
            raise self.error("successors in non-terminator")
        if self.token == "[" and self.peek() == "]":
            raise self.error("expected list element", self.at + 1)
        successors = self.listed("[]", self.successor) if self.token == "[" else ()
        properties = None
        if self.accept("<"):
            properties = self.attribute()
            self.expect(">", "to close properties")
        if self.token == "(" and self.peek() == ")":
            raise self.error("expected '{' to begin a region", self.at + 1)
        regions = self.listed("()", self.region) if self.token == "(" else ()
        attributes = self.optional_dictionary()
        self.expect(":", "followed by operation type")
        at, signature = self.at, self.function_type()
        if len(signature.inputs) != len(uses):
            wanted = f"{len(uses)} operand type{'s' * (len(uses) != 1)}"
            raise self.error(f"expected {wanted} but had {len(signature.inputs)}", at)
        operands = map(self.resolve, uses, signature.inputs)
        if kind is None:
            op = UnknownOp(operands, signature.results, attributes, regions, successors, location)
            op.name, op.properties = name, properties
            return op
        if properties and not isinstance(properties, DictionaryAttr):
            raise self.error(f"invalid properties {properties} for op {name}", location.index)
        own = properties.mapping if isinstance(properties, DictionaryAttr) else {}
        if "operandSegmentSizes" in kind.schema.own_keys and "operand_segment_sizes" in attributes:
            attributes["operandSegmentSizes"] = attributes.pop("operand_segment_sizes")
        declared = {k: v for k, v in own.items() if k in kind.schema.own_keys or self.stand_in}
        attributes = kind.schema.defaults | attributes | declared
        return kind(operands, signature.results, attributes, regions, successors, location)


def _unknown_op(name: str, message: str, location: Location) -> DiagnosticError:
    dialect = registry.dialects.get(name.partition(".")[0])
    if dialect and name in dialect.upstream_ops():
        return Unsupported(f"'{name}' is not supported by the builtin engine", location)
    near = did_you_mean(name, registry.all_ops())
    if dialect or "." not in name:
        return InvalidIR(message, location, (dialect and dialect.advice(name)) or near)
    prefix = name.partition(".")[0]
    is_typo = near and not has_reader(prefix)
    is_partly_built = any(each.startswith(f"{prefix}.") for each in registry.all_ops())
    return Unsupported(
        f"custom op '{name}' is not built in, and such '{prefix}' ops are read only in generic form"
        if is_partly_built
        else f"custom op '{name}' belongs to a dialect that is read only in generic form",
        location,
        near
        if is_typo
        else advice_on_dialect(prefix, location.source.text if location.source else ""),
    )
