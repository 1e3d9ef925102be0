"""Reading a name before a bracket: defined and abstract functions, special functions, and E, Var, Cov and P."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.errors import Unread
from derive.meaning import densities, information, special
from derive.meaning.facts import definition_key
from derive.meaning.names import symbol_name
from derive.meaning.operators import at_point
from derive.meaning.signatures import DENSITY_LETTERS, definition_of, stem, value_of
from derive.meaning.sorts import is_capital
from derive.meaning.statements import depends_on
from derive.meaning.survey import bracket_of
from derive.meaning.term import HALF, ONE, TWO, ZERO, Term, call, combined, compare, number, sym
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
    if written.kind == "pow" and written.args[1].is_("name", "T", "top") and reader.survey.arrays:
        return Term("transpose", (with_postfixes(reader, value, written.args[0]),))
    if written.kind == "pow":
        return with_postfixes(reader, value, written.args[0]) ** reader.term(written.args[1])
    return call("factorial", with_postfixes(reader, value, written.args[0])) if written.kind == "factorial" else value


def read_call(reader: Reader, head: Node, following: Node) -> Term | None:
    """The call that `head` makes on what follows it, or None where the two multiply."""
    if head.kind == "pow" and (symbol_name(head) is None or _is_derivative_mark(reader, head)):
        return _powered(reader, head, following)
    if head.kind == "prime" and reader.survey.primes_transpose:
        return None
    order = 0
    while head.kind == "prime":
        head, order = head.args[0], order + 1
    function, bracket = symbol_name(head), bracket_of(following)
    if function is None:
        return None
    letter = function.partition("_")[0]
    if letter == "E" and following.kind == "sub" and following.args[0].kind == "group":
        if mean := densities.averaged(reader, following.args[0].args[0], following.args[1]):
            return mean
    if not bracket.is_("group", "()", "[]", "{}"):
        bare_operand = letter in ("E", "Var") and not reader.is_known(letter) and following.kind != "op"
        return _moment(reader, letter, following) if bare_operand else None
    written = members(bracket.args[0])
    has_many = function in reader.survey.barred
    definition = definition_of(reader.facts.definitions, function, bracket.args[0], has_many)
    reader.densities_met += (
        definition is not None and letter in DENSITY_LETTERS and (has_many or letter != "f" or "_" in function)
    )
    if definition is None and letter == "E" and head.kind == "sub" and not order:
        if mean := densities.averaged(reader, bracket.args[0], head.args[1]):
            return with_postfixes(reader, mean, following)
    letter = _as_probability(reader, letter, written)
    if definition is None and not order and _is_moment(reader, letter, bracket):
        compound = following.kind == "pow" and letter == "E" and bare(bracket).kind not in ("name", "sub", "accent")
        if compound and bracket.text == "()" and not reader.choose(following, 2):
            return _moment(reader, letter, following)
        return with_postfixes(reader, _moment(reader, letter, bracket.args[0]), following)
    if definition is None and not order and function not in reader.scope:
        content = bracket.args[0]
        if found := special.read_special(reader, head, content) or information.read_information(
            reader, function, content
        ):
            return with_postfixes(reader, found, following)
    if definition is None and (density := _density(reader, function, head, bracket.args[0], order)):
        return with_postfixes(reader, density, following)
    if definition is None and function in reader.scope:
        return None
    if function == "pi" and len(written) == 1 and written[0].kind in ("add", "product", "frac", "pow"):
        return None
    if order and (stated := reader.facts.definitions.get(definition_key(function + "'" * order, len(written)))):
        definition, order = stated, 0
    value = _apply(reader, function, written, order) if definition is None else None
    if definition is not None:
        first, *others = (reader.term(value_of(argument)) for argument in written)
        if order:
            with reader.binding(definition.parameters[0].removesuffix("^2")) as bound:
                value = Term("diff", (reader.expand(definition, [sym(bound), *others]), first, number(order)), bound)
        else:
            value = reader.expand(definition, [first, *others])
    return value and with_postfixes(reader, value, following)


def _as_probability(reader: Reader, letter: str, written: tuple[Node, ...]) -> str:
    """P for p(X > 1) and p(A ∪ B); p for P(y | θ), which is of values and not of events."""
    variables = reader.facts.variables
    events = [
        part
        for part in written
        if reader.is_event(part) and (value_of(part) is part or symbol_name(part.args[0]) in variables)
    ]
    if letter == "p" and events and events[0] is written[0]:
        return "P"
    names = [symbol_name(part) or "" for part in written]
    return "p" if letter == "P" and names[0].islower() and names[0] not in reader.survey.events else letter


def _density(reader: Reader, function: str, head: Node, content: Node, order: int) -> Term | None:
    if not order:
        return densities.read_density(reader, function, head, content)
    first = members(content)[0]
    with reader.binding("<at>'") as bound:
        moved = content.with_args(name("<at>'"), *content.args[1:]) if content.kind == "list" else name("<at>'")
        density = densities.read_density(reader, function, head, moved) if head.kind == "sub" else None
    return density and Term("diff", (density, reader.term(first), number(order)), bound)


def angle_mean(reader: Reader, body: Node, law: Node | None) -> Term:
    """⟨g(x)⟩, under the law in its subscript, or in that of another bracket of the step."""
    laws = [law] if law else list(dict.fromkeys(reader.survey.averaging))
    if len(laws) == 1 and (mean := densities.averaged(reader, body, laws[0])):
        return mean
    variables = reader.facts.variables
    with reader.scoped({stem(name): sym(name) for name in variables if len(name) == 1 and stem(name) not in variables}):
        return _moment(reader, "E", body)


def _powered(reader: Reader, head: Node, following: Node) -> Term | None:
    """Γ²(a), E²[X] and Φ⁻¹(p)."""
    base, exponent = head.args
    if following.kind == "group" and (density := densities.read_density(reader, "", head, following.args[0])):
        return density
    if bracket_of(following).is_("group", "()", "[]") and (
        found := _inverse_or_slope(reader, head, bracket_of(following))
    ):
        return with_postfixes(reader, found, following)
    if base.kind != "name" or reader.is_known(base.text) or following.kind != "group":
        return None
    value = read_call(reader, base, following) if base.text in ("Gamma", "E", "Phi", "f", "g") else None
    return value and value ** reader.term(exponent)


def _is_function(reader: Reader, base: Node) -> bool:
    function = symbol_name(base) or ""
    is_usual = function.partition("_")[0] in ("F", "f", "g", "h", "Phi") or function[:2] in ("M_", "G_", "K_")
    is_stated = reader.facts.functions.get(function) or definition_key(function, 1) in reader.facts.definitions
    return bool(is_stated or is_usual) and not reader.is_known(function) and function not in reader.facts.shapes


def _is_derivative_mark(reader: Reader, head: Node) -> bool:
    return head.args[1].is_("group", "()") and _is_function(reader, head.args[0])


def _inverse_or_slope(reader: Reader, head: Node, bracket: Node) -> Term | None:
    """g⁻¹(y), and the derivative M^(k)(t)."""
    base, exponent = head.args
    is_inverse = exponent == Node("neg", "", (num(1),))
    if not _is_function(reader, base) or not (is_inverse or exponent.is_("group", "()")):
        return None
    function, argument = symbol_name(base) or "", reader.term(members(bracket.args[0])[0])
    if is_inverse and function == "Phi":
        return call("qnorm", argument)
    content = bracket.args[0]
    with reader.binding("<of>") as bound:
        moved = content.with_args(name("<of>"), *content.args[1:]) if content.kind == "list" else name("<of>")
        body = read_call(reader, base, group(moved)) or Term("apply", (sym(bound),), function)
    return (
        Term("inverse", (body, argument), bound)
        if is_inverse
        else Term("diff", (body, argument, reader.term(exponent)), bound)
    )


def _apply(reader: Reader, function: str, written: tuple[Node, ...], order: int) -> Term | None:
    known, arity = reader.is_known(function), len(written)
    if function in ("Ind", "I", "mathbf1") and written[0].kind in ("rel", "logic"):
        return combined("and", [reader.term(event) for event in written])
    if function in ("O", "o") and arity == 1 and not known:
        return Term("remainder", (reader.term(written[0]),), function)
    if arity in R_FUNCTIONS.get(function, ()):
        return call(function, *map(reader.term, written))
    known_as = _SPECIAL.get((function, arity)) if function not in reader.facts.functions else None
    if function in ("Beta", "beta") and arity == 2:
        known_as = "beta"
    if known_as and (arity == 2 or not known):
        op = "fn"
    elif reader.survey.arrays and arity == 1 and not order and _is_matrix_letter(reader, function, written[0]):
        return None
    elif (
        function in reader.facts.functions or arity > 1 or order or (reader.survey.is_function(function) and not known)
    ):
        op, known_as = "apply", function
    else:
        return None
    first, *others = (reader.term(argument) for argument in written)
    if known_as == "digamma":
        return call("polygamma", number(order), first)
    if not order:
        return Term(op, (first, *others), known_as)
    with reader.binding("u") as bound:
        return Term("diff", (Term(op, (sym(bound), *others), known_as), first, number(order)), bound)


def _is_matrix_letter(reader: Reader, function: str, argument: Node) -> bool:
    """In H (y - μ) and Λ (τ P), the capital is a factor."""
    is_stated = function in reader.facts.shapes
    return function not in reader.facts.functions and (
        is_stated or (is_capital(function) and not symbol_name(argument))
    )


def _is_moment(reader: Reader, letter: str, bracket: Node) -> bool:
    is_alone = letter == "Sigma" and not any(part.is_("name", "Sigma") for part in bracket.walk())
    if is_alone and bracket.text == "()" and depends_on(reader.facts, bracket) & reader.facts.variables.keys():
        return not reader.choose("covariance matrix", 2)
    if letter not in MOMENT_OPERATORS or (letter == "V" and letter in reader.facts.variables):
        return False
    is_event = any(part.kind in ("rel", "logic") for part in bracket.walk())
    if letter == "P" and is_event:
        return True
    if letter == "P" and (letter in reader.facts.variables or bare(bracket).kind == "add"):
        return False
    if (
        letter in ("P", "V")
        and reader.survey.arrays
        and not any(part.text in reader.survey.events for part in bracket.walk())
    ):
        return letter == "V" and bracket.text == "[]" and "V" not in reader.survey.alone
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
    if operator == "Cov" and len(operands) == 1:
        operands *= 2
    if len(operands) != (2 if operator in ("Cov", "Corr") else 1):
        raise Unread(f"`{operator}` does not take {len(operands)} arguments", content.start, content.end)
    mean = _Conditioning(reader, given)

    def covariance(first: Term, second: Term) -> Term:
        if reader.survey.arrays:
            return mean(first * Term("transpose", (second,), "soft")) - mean(first) * Term(
                "transpose", (mean(second),), "soft"
            )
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
    return (
        term in (ZERO, ONE)
        or term.op in ("cmp", "member")
        or (term.op in ("sym", "item") and term.data in reader.survey.events)
    )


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
        points = {v.law.point if v.law else stem(v.name): v.name for v in variables.values() if v.law or not v.size}
        observed = points.get(found or "") if found not in variables else None
        if (
            self.reader.is_event(condition)
            and condition.kind != "rel"
            or (condition.kind != "name" and subject not in variables)
        ):
            event = self.reader.term(condition)
            if _is_event(self.reader, event) and event.free & variables.keys():
                self.weights.append(event)
            elif is_value and subject:
                self.held[subject] = self.reader.term(condition.args[2])
            elif event.free & variables.keys():
                self.share(event, condition)
        elif (
            subject in variables
            and is_value
            and ((law is None and subject not in self.facts.having("continuous")) or (law and law.discrete))
        ):
            self.weights.append(self.reader.term(condition))
        elif subject in variables:
            self.hold(str(subject), condition.args[2] if is_value else condition)
        elif observed:
            self.hold(observed, condition)
        elif found and (statistic := self.reader.term(condition)).free & variables.keys():
            self.share(statistic, condition)

    def share(self, statistic: Term, condition: Node) -> None:
        """Given a function of discrete variables: over the outcomes at which it has the value that it has now."""
        sources = [self.facts.variables[name] for name in statistic.free & self.facts.variables.keys()]
        if any(source.size or (source.law and not source.law.discrete) for source in sources):
            raise Unread(f"conditioning on `{plain(condition)}` is not read", condition.start, condition.end)
        mark = f"<given {len(self.held)}>"
        self.held[mark] = statistic
        self.weights.append(compare(statistic, "=", sym(mark)))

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
