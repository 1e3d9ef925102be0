"""The start of every derivation: the model is stated, and its densities named."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.algebra.forms import gathered, without_bars
from derive.meaning import statements
from derive.meaning.arrangement import fraction
from derive.meaning.facts import Cells, Facts, Law, Variable
from derive.meaning.model import Model
from derive.meaning.names import name_tree, symbols_in
from derive.meaning.statements import support_statement
from derive.meaning.typeset import applied
from derive.meaning.written import Writer, call
from derive.methods.derivation import Derivation
from derive.methods.record import Text, listed
from derive.methods.vetting import inside_support
from derive.notation.tree import DOTS, Node, joined, name, num, op, power, product, relation, total


@dataclass(frozen=True)
class Part:
    """One variable, one sample or one joint law, and the name given to its density."""

    variables: tuple[Variable, ...]
    head: Node
    parameters: tuple[Node, ...]

    @property
    def size(self) -> Node | None:
        return self.variables[0].size

    @property
    def laws(self) -> list[Law]:
        return [variable.law for variable in self.variables if variable.law]

    def points(self, random: bool = False, index: Node | None = None) -> list[Node]:
        names = [v.name for v in self.variables] if random else [law.point for law in self.laws]
        return [
            name_tree(n) if index is None or self.size is None else Node("sub", "", (name_tree(n), index))
            for n in names
        ]

    def density(self, random: bool = False, index: Node | None = None) -> Node:
        """f(x | θ), f(x_i | θ) or f(X_i | θ)."""
        given = [joined("list", ",", self.parameters)] if self.parameters else []
        return call(self.head, joined("list", "|", [joined("list", ",", self.points(random, index)), *given]))


def fixing(facts: Facts, parameters: Sequence[str]) -> Facts:
    """The facts with any prior on the parameters set aside, but for its support."""
    for parameter in parameters:
        if (variable := facts.variables.get(parameter)) and variable.law:
            facts = replace(facts, variables={key: v for key, v in facts.variables.items() if key != parameter})
            facts = statements.learn(
                facts, support_statement(replace(variable.law, closed=(False, False)), name_tree(parameter))
            )
    return facts


def _subjects(variables: Sequence[Variable]) -> Node:
    first, size = name_tree(variables[0].name), variables[0].size
    if size is None:
        return joined("list", ",", [name_tree(variable.name) for variable in variables])
    return joined("list", ",", [Node("sub", "", (first, num(1))), DOTS, Node("sub", "", (first, size))])


def _distributed(subjects: Node, label: Node) -> Node:
    if subjects.kind != "list":
        return relation(subjects, "~", label)
    return subjects.with_args(*subjects.args[:-1], relation(subjects.args[-1], "~", label))


def open_with(derivation: Derivation, model: Model, parameters: Sequence[str] = (), prior: str = "") -> list[Part]:
    """States the model, and names each density: as a function of `parameters` too, and as π for the `prior`."""
    variables = derivation.facts.variables
    groups = {v.cells or v.name: [variables[n] for n in v.cells.names] if v.cells else [v] for v in variables.values()}
    parts, letter = [], derivation.fresh("f", "g", "h")
    observed = [members for members in groups.values() if members[0].name != prior]
    for members in sorted(
        groups.values(), key=lambda members: (members[0].name != prior, len(derivation.facts.parents(members[0].name)))
    ):
        first = members[0]
        mentioned = [
            p
            for p in parameters
            if p != first.name
            and any(
                p in statements.depends_on(derivation.facts, tree)
                for v in members
                if v.law
                for tree in (v.law.density, v.law.lower, v.law.upper)
            )
        ]
        given = tuple(map(name_tree, dict.fromkeys((*mentioned, *sorted(derivation.facts.parents(first.name))))))
        head = (
            name("pi")
            if first.name == prior
            else name(letter)
            if len(observed) == 1
            else Node("sub", "", (name(letter), name_tree(first.name)))
        )
        parts.append(Part(tuple(members), head, given))
    stated, start = derivation.facts.conditions, len(derivation.blocks)
    for part in parts:
        _introduce(derivation, part, first=part is parts[0], parameter=prior)
    _state_conditions(derivation, model, stated, [members[0].name for members in observed])
    derivation.opening = tuple(derivation.blocks[start:])
    return parts


def _introduce(derivation: Derivation, part: Part, first: bool, parameter: str) -> None:
    prior = part.variables[0].name == parameter
    law, cells, subjects = part.laws[0], part.variables[0].cells, _subjects(part.variables)
    kind = "mass function" if law.discrete else "density"
    start = "Let the prior be" if prior and law.family else "Let" if first else "and let"
    sample = " be iid" * (part.size is not None)
    if law.family:
        derivation.say(
            f"{start} $#1${sample}, with {kind}", _distributed(subjects, cells.label if cells else law.label)
        )
    else:
        derivation.say(f"{start} $#1${sample + ' with' if sample else ' have'} {'prior ' * prior}{kind}", subjects)
    if cells:
        where = [relation(total(*part.points()), "=", cells.trials or num(1))]
        derivation.display(derivation.define(part.density(), _joint_density(cells, part.points())), *where)
        derivation.facts = derivation.facts.assuming(
            *(relation(p, ">=" if law.discrete else ">", num(0)) for p in part.points()), *where
        )
        derivation.facts = derivation.facts.with_integers(*(law.point for law in part.laws if law.discrete))
    else:
        derivation.focus = (derivation.expression(name_tree(law.point)), *derivation.focus)
        density = law.density
        if law.family:
            meaning = without_bars(gathered(derivation.expression(density)), derivation.signs)
            inside = derivation.signs.between(derivation.focus[0], *map(derivation.expression, (law.lower, law.upper)))
            density = Writer(inside, derivation.focus)(meaning)
        derivation.focus = derivation.focus[1:]
        derivation.display(derivation.define(part.density(), density), support_statement(law, name_tree(law.point)))
        bounds = {found for end in (law.lower, law.upper) for found in symbols_in(end)}
        if not bounds & derivation.facts.variables.keys() - {parameter}:
            derivation.facts = inside_support(derivation.facts, law)
    if part.size is not None:
        derivation.facts = derivation.facts.with_list(law.point, part.size)
    derivation.facts = derivation.facts.with_symbols(*(law.point for law in part.laws))


def _joint_density(cells: Cells, points: list[Node]) -> Node:
    if cells.trials is None:
        constant = fraction(
            applied("Gamma", total(*cells.weights)), product(*(applied("Gamma", w) for w in cells.weights))
        )
        exponents = [total(weight, Node("neg", "", (num(1),))) for weight in cells.weights]
        return product(constant, *map(power, points, exponents))
    ways = fraction(applied("factorial", cells.trials), product(*(applied("factorial", point) for point in points)))
    return product(ways, *map(power, cells.weights, points))


def _tightest(derivation: Derivation, conditions: Sequence[Node]) -> list[Node]:
    """The conditions, less each such as `t + 2 > 0` that another, such as `t > 0`, plainly implies."""
    gaps = {
        condition: derivation.expression(condition.args[0]) - derivation.expression(condition.args[2])
        for condition in conditions
        if condition.signs == (">",)
    }
    units = {condition: gap.as_content_primitive()[1] for condition, gap in gaps.items()}
    return [
        condition
        for condition in conditions
        if condition not in units
        or not any((slack := units[condition] - other).is_Rational and slack > 0 for other in units.values())
    ]


def _as_ranges(conditions: list[Node]) -> list[Node]:
    """`0 < t` as `t > 0`, and that with `t < 1` as `0 < t < 1`."""
    turned = [
        relation(c.args[2], c.signs[0].replace("<", ">"), c.args[0])
        if c.signs in (("<",), ("<=",)) and c.args[0].kind == "num"
        else c
        for c in conditions
    ]
    for above in [c for c in turned if c.signs == (">",) and c.args[2].kind == "num"]:
        if below := next((c for c in turned if c.signs == ("<",) and c.args[0] == above.args[0]), None):
            turned[turned.index(above)] = above.with_args(above.args[2], op("<"), *below.args)
            turned.remove(below)
    return list(dict.fromkeys(turned))


def _state_conditions(derivation: Derivation, model: Model, conditions: Sequence[Node], names: Sequence[str]) -> None:
    signs, shown = derivation.signs, []
    for condition in _tightest(derivation, conditions):
        is_identity = condition.signs == ("=",) and derivation.expression(condition.args[0]) == derivation.expression(
            condition.args[2]
        )
        if set(symbols_in(condition)) - {"pi", "infty"} and not is_identity:
            gap = (
                derivation.expression(condition.args[0])
                if condition.signs == (">",) and condition.args[2] == num(0)
                else None
            )
            shown.append(derivation.positivity(gap, replace(signs, known=())) if gap is not None else condition)
    clauses: list[Node | Text] = [*_as_ranges([*dict.fromkeys(shown)])]
    for whole in map(name_tree, sorted(model.facts.integers)):
        positive = [c for c in (relation(whole, ">=", num(1)), relation(whole, ">", num(0))) if c in clauses]
        clauses = [c for c in clauses if c not in positive]
        is_bounded = any(
            isinstance(c, Node) and c.args[0] == whole and c.args[2].kind == "num" and c.signs == (">",)
            for c in clauses
        )
        clauses.append((whole, " is a positive integer" if positive and not is_bounded else " is an integer"))
    if clauses:
        derivation.say(("where ", *listed(clauses), "."))
    parents = {found: derivation.facts.parents(found) for found in names}
    if len(names) > 2 or (len(names) == 2 and not any(parents[found] & set(names) for found in names)):
        derivation.say(f"The variables are independent{', given their parameters' * any(parents.values())}.")
    if model.definitions:
        derivation.say(("Let ", *listed(model.definitions), "."))
