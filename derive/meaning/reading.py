"""From written trees to their fair readings, under the facts in force. The first reading is the usual one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache

from derive import settings
from derive.errors import Unread
from derive.meaning import calls, matrices, operators, products, special, statistics
from derive.meaning.facts import Definition, Facts, definition_key
from derive.meaning.names import is_marked, name_tree, symbol_name, symbols_in
from derive.meaning.shapes import ARRAY_OPS
from derive.meaning.sorts import is_capital
from derive.meaning.statements import INDEX_LETTERS, membership
from derive.meaning.survey import Survey, indices_in
from derive.meaning.term import HALF, LAWS, ONE, Term, call, combined, compare, number, sym
from derive.notation.terminal import plain
from derive.notation.tree import EMPTY, Node, bare, name, relation

_MAY_BE_ARRAYS = frozenset(("matrix", "group", "sub", "pow", "prime", "name", "accent"))
_MOST_KNOWN = 5_000
_SURE_OR_NOT = ("Omega", "emptyset", "varnothing")
_BRACKET_FUNCTIONS = {"||": "abs", "⌊⌋": "floor", "⌈⌉": "ceil"}


def read(facts: Facts, node: Node) -> Term:
    return _usual_reading(facts, (node,), False)[1][0]


def readings(facts: Facts, nodes: Sequence[Node], rounded: bool = False) -> Iterator[tuple[Term, ...]]:
    """Each way to read all the trees together. The same ambiguity is settled the same way in each of them.

    `rounded` says that decimals may be rounded even where the facts take them as exact, as after ≈.
    """
    first = _usual_reading(facts, tuple(nodes), rounded)
    pending: list[dict[object, int]] = [{}]
    seen: set[tuple[Term, ...]] = set()
    for attempt, choices in enumerate(pending):
        if attempt >= settings.MAX_READINGS:
            raise Unread("it can be read in too many ways; brackets would settle it")
        try:
            reader, terms = _reading(Reader(facts, first[0].survey, choices), nodes) if attempt else first
        except Unread:
            continue
        settled = dict(choices)
        for key, count in reader.open_choices.items():
            pending += [{**settled, key: option} for option in range(1, count)]
            settled[key] = 0
        if terms not in seen:
            seen.add(terms)
            yield terms


def usual_reader(facts: Facts, nodes: Sequence[Node]) -> Reader:
    """One that reads trees like these in the usual way."""
    return Reader(facts, Survey(facts, nodes), {})


@lru_cache(maxsize=32)
def _unambiguous_parts(facts: Facts, findings: tuple[object, ...]) -> dict[object, Term]:
    return {}


def _reading(reader: Reader, nodes: Sequence[Node]) -> tuple[Reader, tuple[Term, ...]]:
    return reader, tuple(map(reader.term, nodes))


# A step is read to find its part in the argument, and again to be judged.
@lru_cache(maxsize=64)
def _usual_reading(facts: Facts, nodes: tuple[Node, ...], rounded: bool) -> tuple[Reader, tuple[Term, ...]]:
    return _reading(Reader(facts, Survey(facts, nodes, rounded), {}), nodes)


def _rounds_to(rounded: Term, whole: Term) -> Term:
    """⌊X⌋ = k as a range of X, whose ends quadrature can find."""
    value = rounded.args[0]
    if rounded.data == "floor":
        ends = [compare(whole, "<=", value), compare(value, "<", whole + ONE)]
    else:
        ends = [compare(whole - ONE, "<", value), compare(value, "<=", whole)]
    return combined("and", [*ends, compare(rounded.map(lambda _: whole), "=", whole)])


class Reader:
    def __init__(self, facts: Facts, survey: Survey, choices: Mapping[object, int]) -> None:
        self.facts, self.survey, self.choices = facts, survey, choices
        self.open_choices: dict[object, int] = {}
        self.scope: dict[str, Term] = {}
        self.expanding: list[Definition] = []
        self.densities_met = 0
        self.choices_met = 0
        self.known = _unambiguous_parts(facts, survey.findings)

    def choose(self, key: object, count: int) -> int:
        self.choices_met += count > 1
        if count > 1 and key not in self.choices:
            self.open_choices[key] = count
        return self.choices.get(key, 0)

    @contextmanager
    def scoped(self, values: Mapping[str, Term]) -> Iterator[None]:
        outer, self.scope = self.scope, {**self.scope, **values}
        try:
            yield
        finally:
            self.scope = outer

    @contextmanager
    def binding(self, variable: str, index: bool = False) -> Iterator[str]:
        """Bind a variable, under another name if an argument in scope, or an outer index, uses this one."""
        bound = variable
        while any(bound in value.free for key, value in self.scope.items() if index or key != variable):
            bound += "'"
        with self.scoped({variable: sym(bound)}):
            yield bound

    def term(self, node: Node) -> Term:
        """A part that leaves no choice is read once: a side stands in two steps, and repeats much of the side before."""
        key = (node, *self.scope.items()) if self.scope else node
        if (known := self.known.get(key)) is None:
            met = self.choices_met + self.densities_met
            known = self._term(node)
            if met == self.choices_met + self.densities_met and len(self.known) < _MOST_KNOWN:
                self.known[key] = known
        return known

    def _term(self, node: Node) -> Term:
        parts = node.args
        if node.kind in _MAY_BE_ARRAYS and (array := matrices.read_array(self, node)):
            return array
        match node.kind:
            case "num":
                return self.numeral(node.text, 0)
            case "percent" if parts[0].kind == "num":
                return self.numeral(parts[0].text, 2)
            case "name" | "accent" | "sub" | "prime":
                return self.symbol(node)
            case "add":
                return products.read_sum(self, parts)
            case "neg":
                return -self.term(parts[0])
            case "product":
                return products.read_product(self, parts)
            case "frac":
                return operators.derivative(self, node, ()) or self.term(parts[0]) / self.term(parts[1])
            case "binom" if parts[1].kind == "list" and (coefficient := special.multinomial(self, *parts)):
                return coefficient
            case "binom":
                return call("binomial", *map(self.term, parts))
            case "root":
                return self.term(parts[0]) ** (HALF if parts[1] == EMPTY else ONE / self.term(parts[1]))
            case "factorial":
                return call("factorial", self.term(parts[0]))
            case "factorial2":
                return call("factorial2", self.term(parts[0]))
            case "pow":
                return self.power(node)
            case "group" if node.text in _BRACKET_FUNCTIONS:
                return call(_BRACKET_FUNCTIONS[node.text], self.term(parts[0]))
            case "group" if node.text in ("()", "[]", "{}"):
                return self.term(parts[0])
            case "group" if node.text == "⟨⟩":
                return calls.angle_mean(self, parts[0], None)
            case "int":
                return operators.integral(self, node)
            case "cases":
                return Term("cases", tuple(ONE if part == EMPTY else self.term(part) for part in parts))
            case "rel":
                return self.comparison(node)
            case "logic":
                events = [self.term(part) for part in node.operands]
                negated = [
                    Term("not", (e,)) if s == "minus" else e for s, e in zip(("", *node.signs), events, strict=True)
                ]
                return Term("or" if node.signs[0] == "or" else "and", tuple(negated))
            case "not":
                return Term("not", (self.term(parts[0]),))
        raise Unread(f"`{plain(node)}` is not read as a number", node.start, node.end)

    def numeral(self, text: str, shift: int) -> Term:
        if text.isdigit() and not shift:
            return number(int(text))
        digits, _, exponent = text.partition("e")
        value = Fraction(text) / 10**shift
        if ("." not in digits and not shift) or (self.facts.exact_decimals and not self.survey.rounded):
            return number(value)
        return Term(
            "decimal", (), (value, Fraction(10) ** (int(exponent or 0) - len(digits.partition(".")[2]) - shift))
        )

    def comparison(self, node: Node) -> Term:
        if node.signs == ("notin",):
            return Term("not", (self.comparison(relation(node.args[0], "in", node.args[2])),))
        if node.signs == ("in",) and (inside := self.in_named_set(node.args[0], node.args[2])):
            return inside
        if node.signs == ("in",):
            conditions = [self.term(condition) for condition in membership(node.args[0], node.args[2])[0]]
            return combined("and", conditions or [ONE])
        if not set(node.signs) <= {"=", "!=", "<", "<=", ">", ">="}:
            raise Unread(f"`{plain(node)}` is not read as a comparison", node.start, node.end)
        sides = [self.term(side) for side in node.operands]
        if node.signs == ("=",) and sides[0].op == "fn" and sides[0].data in ("floor", "ceil"):
            if sides[0].free & self.facts.variables.keys() and not sides[1].free & self.facts.variables.keys():
                return _rounds_to(*sides)
        return combined("and", [compare(a, sign, b) for a, sign, b in zip(sides, node.signs, sides[1:], strict=False)])

    def in_named_set(self, point: Node, region: Node) -> Term | None:
        """x ∈ A, of a set that is only named."""
        if region.kind == "pow" and region.args[1].is_("name", "c", "C"):
            inside = self.in_named_set(point, region.args[0])
            return inside and Term("not", (inside,))
        found = symbol_name(region)
        if (
            found is None
            or found[0] in "ℝℕℤ"
            or self.is_known(found)
            or (found == "R" and not self.survey.barred and not self.scope)
        ):
            return None
        return Term("member", (self.term(point),), found)

    def power(self, node: Node) -> Term:
        base, exponent = node.args
        if evaluated := operators.evaluation_bracket(self, node):
            return evaluated
        if base.is_("name", "e") and "e" not in self.scope and (self.facts.exact_decimals or not self.is_known("e")):
            return call("exp", self.term(exponent))
        if is_marked(node) and symbol_name(node) and (exponent.kind == "op" or not self.choose("labels", 2)):
            return self.symbol(node)
        if exponent.is_("name", "c", "C") and self.is_event(base):
            return Term("not", (self.term(base),))
        raised, power = self.term(base), self.term(exponent)
        # Where S² was defined, S is its root; but S² should stay the polynomial that it is.
        if (
            symbol_name(base)
            and raised.op == "pow"
            and raised.args[1] == HALF
            and power.op == "num"
            and not power.data % 2
        ):
            return raised.args[0] if power.data == 2 else raised.args[0] ** number(power.data / 2)
        return raised**power

    def is_event(self, node: Node) -> bool:
        node = bare(node)
        if node.is_("accent", "bar") or (node.kind == "pow" and node.args[1].is_("name", "c", "C")):
            return self.is_event(node.args[0])
        if node.is_("name", *_SURE_OR_NOT):
            return bool(self.survey.events)
        return (
            node.kind in ("rel", "logic") or (node.args[0] if node.kind == "sub" else node).text in self.survey.events
        )

    def is_known(self, symbol: str) -> bool:
        """Whether the document has made this name a number of its own."""
        return symbol in self.scope or symbol in self.facts.symbols or definition_key(symbol) in self.facts.definitions

    def symbol(self, node: Node) -> Term:
        if evaluated := operators.evaluation_bracket(self, node):
            return evaluated
        if node.kind == "sub" and node.args[0].is_("group", "⟨⟩"):
            return calls.angle_mean(self, node.args[0].args[0], node.args[1])
        if node.is_("accent", "bar") and self.is_event(node.args[0]):
            return Term("not", (self.term(node.args[0]),))
        found = symbol_name(node)
        if found is None:
            raise Unread(f"`{plain(node)}` is not read as a number", node.start, node.end)
        if found in self.scope:
            return self.scope[found]
        if definition := self.facts.definitions.get(definition_key(found)):
            return self.expand(definition, ())
        if node.kind == "sub" and self.facts.functions.get(node.args[0].text) == "partition":
            return compare(sym(node.args[0].text), "=", self.term(node.args[1]))
        if is_marked(node) and bare(node.args[1]).is_("name", *INDEX_LETTERS, *self.scope) and self.runs(found):
            return Term("item", (self.term(node.args[1]),), f"{symbol_name(node.args[0])}^")
        if statistic := statistics.sample_statistic(self, node):
            return statistic
        if node.kind == "sub" and (item := self.item(node)):
            return item
        if self.survey.events and found in _SURE_OR_NOT and found not in self.survey.events:
            return number(found == "Omega")
        if column := matrices.whole_list(self, found):
            return column
        if found == "infty" or (found in ("pi", "e") and not self.is_known(found)):
            return Term("const", (), found)
        if found in ("partial", "dd", "ℝ", "ℕ", "ℤ"):
            raise Unread(f"`{plain(node)}` is not read as a number", node.start, node.end)
        if found not in self.facts.symbols and found not in self.facts.sizes:
            named = [
                d for key, d in self.facts.definitions.items() if key.partition("/")[0] == found and ":" not in key
            ]
            if len(named) == 1 and found not in named[0].parameters and found not in self.survey.barred:
                return self.expand(named[0], [self.term(_parameter_tree(p)) for p in named[0].parameters])
        return sym(found)

    def runs(self, marked: str) -> bool:
        """Whether y^(i) changes with i. A total that is defined by such parts may be meant as the same for every i."""
        is_part = any(marked in symbols_in(d.body) for d in self.facts.definitions.values() if not d.parameters)
        return not (is_part and self.choose("marks", 2))

    def item(self, node: Node) -> Term | None:
        base, script = symbol_name(node.args[0]), node.args[1]
        indices = indices_in(script)
        bound = any(part.kind == "name" and part.text in self.scope for part in script.walk())
        free_index = indices[0].is_("name", *INDEX_LETTERS) and all(
            index.is_("name", *INDEX_LETTERS) or index.kind == "num" for index in indices
        )
        if base is None or not (bound or free_index or (base in self.survey.indexed and script.kind != "group")):
            return None
        if (
            base not in self.survey.indexed
            and not all(part.text in INDEX_LETTERS for part in indices)
            and base[0] in "fFMp"
        ):
            return None
        values = [self.term(index) for index in indices]
        definition = self.facts.definitions.get(definition_key(base, len(values), indexed=True))
        if not definition and self.survey.arrays and (vector := self.facts.definitions.get(definition_key(base))):
            if (whole := self.expand(vector, ())).ops & ARRAY_OPS or any(map(is_capital, whole.free)):
                return Term("entry", (whole, *values))
        return self.expand(definition, values) if definition else Term("item", tuple(values), base)

    def expand(self, definition: Definition, arguments: Sequence[Term]) -> Term:
        if self.expanding.count(definition) > 4:
            raise Unread("a definition refers to itself")
        values = {
            parameter.removesuffix("^2"): _root(argument) if parameter.endswith("^2") else argument
            for parameter, argument in zip(definition.parameters, arguments, strict=True)
        }
        self.expanding.append(definition)
        try:
            with self.scoped(values):
                body = self.term(definition.body)
            if LAWS not in body.free:
                return body
            # An expectation finds its law's parameters by name, so they are bound rather than replaced.
            with self.scoped({parameter: sym(parameter) for parameter in values}):
                body = self.term(definition.body)
        finally:
            self.expanding.pop()
        for parameter, value in values.items():
            body = body if value == sym(parameter) else Term("at", (body, value), parameter)
        return body

    def size_of(self, base: str) -> Term:
        return self.term(self.survey.indexed.get(base) or name("n"))


def _parameter_tree(parameter: str) -> Node:
    tree = name_tree(parameter.removesuffix("^2"))
    return Node("pow", "", (tree, Node("num", "2"))) if parameter.endswith("^2") else bare(tree)


def _root(square: Term) -> Term:
    return square.args[0] if square.op == "pow" and square.args[1] == number(2) else square**HALF
