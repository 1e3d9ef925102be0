"""Reading a name before a bracket: defined and abstract functions, special functions, and E, Var, Cov and P."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.errors import Unread
from derive.meaning.facts import definition_key
from derive.meaning.names import symbol_name
from derive.meaning.operators import at_point
from derive.meaning.survey import bracket_of
from derive.meaning.term import HALF, ONE, TWO, Term, call, combined, number, sym
from derive.notation.terminal import plain
from derive.notation.tree import EMPTY, Node, bare, group, members, name, num

if TYPE_CHECKING:
    from derive.meaning.reading import Reader

MOMENT_OPERATORS = ("E", "Var", "V", "Cov", "Corr", "SD", "P")
_SPECIAL = {("Gamma", 1): "gamma", ("B", 2): "beta", ("C", 2): "binomial", ("Phi", 1): "Phi", ("psi", 1): "digamma"}
# R's distribution functions, by the number of arguments that each may take.
R_FUNCTIONS = {
    "pnorm": (1, 3), "dnorm": (1, 3), "qnorm": (1, 3), "pbinom": (3,), "dbinom": (3,), "ppois": (2,), "dpois": (2,),
    "pchisq": (2,), "qchisq": (2,), "pexp": (2,), "pt": (2,), "qt": (2,), "pbeta": (3,), "pgamma": (3,),
}  # fmt: skip


def with_postfixes(reader: Reader, value: Term, written: Node) -> Term:
    """A call's value, under the powers and factorial signs written on its bracket."""
    if written.kind == "pow":
        return with_postfixes(reader, value, written.args[0]) ** reader.term(written.args[1])
    return call("factorial", with_postfixes(reader, value, written.args[0])) if written.kind == "factorial" else value


def read_call(reader: Reader, head: Node, following: Node) -> Term | None:
    """The call that `head` makes on what follows it, or None where the two multiply."""
    if head.kind == "pow" and symbol_name(head) is None:
        return _powered(reader, head, following)
    order = 0
    while head.kind == "prime":
        head, order = head.args[0], order + 1
    function, bracket = symbol_name(head), bracket_of(following)
    if function is None:
        return None
    letter = function.partition("_")[0]
    if not bracket.is_("group", "()", "[]", "{}"):
        bare_operand = letter in ("E", "Var") and not reader.is_known(letter) and following.kind != "op"
        return _moment(reader, letter, following) if bare_operand else None
    written = members(bracket.args[0])
    definition = reader.facts.definitions.get(definition_key(function, len(written)))
    if definition is None and not order and _is_moment(reader, letter, bracket):
        compound = following.kind == "pow" and letter == "E" and bare(bracket).kind not in ("name", "sub", "accent")
        if compound and bracket.text == "()" and not reader.choose(following, 2):
            return _moment(reader, letter, following)
        return with_postfixes(reader, _moment(reader, letter, bracket.args[0]), following)
    if definition is None and function in reader.scope:
        return None
    if function == "pi" and len(written) == 1 and written[0].kind in ("add", "product", "frac", "pow"):
        return None
    if order and (stated := reader.facts.definitions.get(definition_key(function + "'" * order, len(written)))):
        definition, order = stated, 0
    value = _apply(reader, function, written, order) if definition is None else None
    if definition is not None:
        first, *others = (reader.term(argument) for argument in written)
        if order:
            with reader.binding(definition.parameters[0].removesuffix("^2")) as bound:
                value = Term("diff", (reader.expand(definition, [sym(bound), *others]), first, number(order)), bound)
        else:
            value = reader.expand(definition, [first, *others])
    return value and with_postfixes(reader, value, following)


def _powered(reader: Reader, head: Node, following: Node) -> Term | None:
    """Γ²(a), E²[X] and Φ⁻¹(p)."""
    base, exponent = head.args
    if base.kind != "name" or reader.is_known(base.text) or following.kind != "group":
        return None
    if bare(exponent) == Node("neg", "", (num(1),)):
        if base.text == "Phi":
            return call("qnorm", reader.term(following))
        if base.text in "FGfgh":
            raise Unread(f"the inverse function `{plain(head)}` is not read", head.start, head.end)
    value = read_call(reader, base, following) if base.text in ("Gamma", "E", "Phi", "f", "g") else None
    return value and value ** reader.term(exponent)


def _apply(reader: Reader, function: str, written: tuple[Node, ...], order: int) -> Term | None:
    known, arity = reader.is_known(function), len(written)
    if function in ("Ind", "I", "mathbf1") and written[0].kind in ("rel", "logic"):
        return combined("and", [reader.term(event) for event in written])
    if function in ("O", "o") and arity == 1 and not known:
        return Term("remainder", (reader.term(written[0]),), function)
    if arity in R_FUNCTIONS.get(function, ()):
        return call(function, *map(reader.term, written))
    special = _SPECIAL.get((function, arity)) if function not in reader.facts.functions else None
    if function in ("Beta", "beta") and arity == 2:
        special = "beta"
    if special and (arity == 2 or not known):
        op = "fn"
    elif (
        function in reader.facts.functions or arity > 1 or order or (reader.survey.is_function(function) and not known)
    ):
        op, special = "apply", function
    else:
        return None
    first, *others = (reader.term(argument) for argument in written)
    if special == "digamma":
        return call("polygamma", number(order), first)
    if not order:
        return Term(op, (first, *others), special)
    with reader.binding("u") as bound:
        return Term("diff", (Term(op, (sym(bound), *others), special), first, number(order)), bound)


def _is_moment(reader: Reader, letter: str, bracket: Node) -> bool:
    if letter not in MOMENT_OPERATORS or (letter == "V" and letter in reader.facts.variables):
        return False
    is_event = any(part.kind in ("rel", "logic") for part in bracket.walk())
    if letter == "P" and is_event:
        return True
    return not reader.is_known(letter) or (letter == "E" and bracket.text == "[]") or len(letter) > 1


def _moment(reader: Reader, operator: str, content: Node) -> Term:
    written, given = members(content), ()
    if content.kind == "list" and (bar := next((k for k, sign in enumerate(content.signs) if sign in "|;"), -1)) >= 0:
        written, given = written[: bar + 1], written[bar + 1 :]  # type: ignore[assignment]
    operands = [reader.term(operand) for operand in written]
    if operator == "P":
        if not all(_is_event(reader, operand) for operand in operands):
            raise Unread(f"`{plain(content)}` is not read as an event", content.start, content.end)
        operands = [combined("and", operands)]
    if len(operands) != (2 if operator in ("Cov", "Corr") else 1):
        raise Unread(f"`{operator}` does not take {len(operands)} arguments", content.start, content.end)
    mean = _Conditioning(reader, given)

    def covariance(first: Term, second: Term) -> Term:
        return (
            mean(first**TWO) - mean(first) ** TWO
            if first == second
            else mean(first * second) - mean(first) * mean(second)
        )

    first, last = operands[0], operands[-1]
    match operator:
        case "E" | "P":
            return mean(first)
        case "SD":
            return covariance(first, first) ** HALF
        case "Corr":
            return covariance(first, last) / (covariance(first, first) * covariance(last, last)) ** HALF
    return covariance(first, last)


def _is_event(reader: Reader, term: Term) -> bool:
    if term.op in ("and", "or", "not", "mul"):
        return all(_is_event(reader, part) for part in term.args)
    return term.op == "cmp" or (term.op in ("sym", "item") and term.data in reader.survey.events)


class _Conditioning:
    """Expectation given variables, values of variables, and events."""

    def __init__(self, reader: Reader, given: tuple[Node, ...]) -> None:
        self.reader, self.facts = reader, reader.facts
        self.held: dict[str, Term] = {}
        self.weights: list[Term] = []
        for condition in given:
            self.add(condition)
        joints = {
            cells for held in self.held if held in self.facts.variables and (cells := self.facts.variables[held].cells)
        }
        if any(set(cells.names) - self.held.keys() for cells in joints):
            raise Unread("conditioning on some cells of a joint law is not read")

    def add(self, condition: Node) -> None:
        variables, found = self.facts.variables, symbol_name(condition)
        is_value = condition.kind == "rel" and condition.signs == ("=",)
        subject = symbol_name(condition.args[0]) if is_value else found
        law = variables[subject].law if subject in variables and subject is not None else None
        observed = next((v.name for v in variables.values() if v.law and v.law.point == found != v.name), None)
        if subject in self.reader.survey.events or (condition.kind != "name" and subject not in variables):
            event = self.reader.term(condition)
            if _is_event(self.reader, event) and event.free & variables.keys():
                self.weights.append(event)
            elif is_value and subject:
                self.held[subject] = self.reader.term(condition.args[2])
            elif event.free & variables.keys():
                raise Unread(f"conditioning on `{plain(condition)}` is not read", condition.start, condition.end)
        elif subject in variables and is_value and (law is None or law.discrete):
            self.weights.append(self.reader.term(condition))
        elif subject in variables:
            self.hold(str(subject), condition.args[2] if is_value else condition)
        elif observed:
            self.hold(observed, condition)
        elif found and self.reader.term(condition).free & variables.keys():
            raise Unread(f"conditioning on `{plain(condition)}` is not read", condition.start, condition.end)

    def hold(self, variable: str, value: Node) -> None:
        """Bayes's theorem: a held variable weighs its parents by its density."""
        law, size = self.facts.variables[variable].law, self.facts.variables[variable].size
        if cells := self.facts.variables[variable].cells:
            if cells.trials is None:
                raise Unread("conditioning on a Dirichlet share is not read", value.start, value.end)
            self.weights.append(self.reader.term(cells.weights[cells.names.index(variable)]) ** self.reader.term(value))
        elif law and self.facts.parents(variable):
            point = value if size is None else Node("sub", "", (value, name("i")))
            density = law.at(point)
            inside = Node("rel", "", (law.lower, Node("op", "<="), point, Node("op", "<="), law.upper))
            weight = Node("cases", "", (density, inside, num(0), EMPTY))
            if size is not None:
                over = Node("big", "prod", (Node("rel", "", (name("i"), Node("op", "="), num(1))), size))
                weight = Node("product", "", (over, group(weight)))
            self.weights.append(self.reader.term(weight))
        if size is None:
            self.held[variable] = self.reader.term(value)

    def __call__(self, body: Term) -> Term:
        given = frozenset(self.held) & frozenset(self.facts.variables)
        names = (frozenset(self.facts.variables) - given, given)
        weight = combined("mul", self.weights or [ONE])
        value = (
            Term("mean", (body * weight,), names) / Term("mean", (weight,), names)
            if self.weights
            else Term("mean", (body,), names)
        )
        for variable, point in self.held.items():
            value = at_point(variable, value, point)
        return value
