"""`distribution`: the density or mass function of a random quantity, its support, and its family."""

from contextlib import suppress
from dataclasses import replace

import sympy

from derive.algebra import recognition, regions
from derive.algebra.equations import roots
from derive.algebra.expectations import Randomness
from derive.algebra.normal import is_zero
from derive.algebra.regions import Event
from derive.algebra.substitutions import image
from derive.algebra.tidying import tidy
from derive.errors import InputError, NoDerivation
from derive.judge.claims import Relation
from derive.meaning import build
from derive.meaning.contents import has
from derive.meaning.facts import Law
from derive.meaning.held import Expr, Held, Slope, symbol
from derive.meaning.model import Model
from derive.meaning.slopes import derivative
from derive.meaning.statements import support_statement
from derive.methods import transformations
from derive.methods.chances import chance, settled
from derive.methods.derivation import Derivation
from derive.methods.moments import quantity_of
from derive.methods.opening import open_with
from derive.methods.outcomes import settling
from derive.methods.record import Statement
from derive.methods.statistics import in_few_variables, named_law, randomness_of
from derive.methods.transformations import Piece, within
from derive.methods.vetting import tested
from derive.notation.tree import DOTS, Node, joined, relation, total

_MOST_LISTED = 30


def _marginal(derivation: Derivation, randomness: Randomness, name: str, y: Expr) -> list[Piece]:
    [parent, *others] = sorted(randomness.ancestors(name))
    if others:
        raise NoDerivation("the law rests on more than one random parameter")
    point, span, signs = randomness.point(parent), randomness.support(parent), derivation.signs
    discrete, whole = (randomness.setting.densities[found].discrete for found in (name, parent))
    ends = [build.put(end, {symbol(parent): point}) for end in randomness.support(name)]
    reach = [image(end, point, far, signs) if has(end, point) else end for end, far in zip(ends, span, strict=True)]
    if None in reach:
        raise NoDerivation("the support of the marginal law is not plain")
    cell = (reach[0], reach[1])
    bounds = [Event("<=", gap) for gap in (ends[0] - y, y - ends[1]) if has(gap, point)] or [
        Event("<=", sympy.Integer(-1))
    ]
    spans = regions.region(Event("and", None, tuple(bounds)), point, span, signs.between(y, *cell, discrete), whole)
    body = build.put(randomness.density(name, y), {symbol(parent): point}) * randomness.density(parent, point)
    derivation.say("We average the conditional law over $#1$.", symbol(parent))
    line = build.total(*((sympy.Sum if whole else sympy.Integral)(body, (point, *part)) for part in spans))
    return [transformations.averaged(derivation, line, y, cell, discrete)]


def _relabelled(
    derivation: Derivation, randomness: Randomness, leaf: Expr, quantity: Expr, y: Expr
) -> tuple[list[Piece], Node | None]:
    """A function of one discrete variable; with its support, where that is no range of integers."""
    name = str(randomness.name_of(leaf))
    x, (lower, upper), signs = randomness.point(name), randomness.support(name), derivation.signs
    function, mass = build.put(quantity, {leaf: x}), randomness.density(name, x)
    inverses = [root for root in roots(function - y, x, signs) if is_zero(build.put(root, {y: function}) - x, signs)]
    if inverses:
        density = build.put(mass, {x: inverses[0]})
        derivation.say(
            "Its mass function is" if function == x else "The function is one to one, so each value keeps its mass:"
        )
        chain = derivation.chain(derivation.formula("P(#1 = #2)", quantity, function))
        chain.equals(derivation.formula("P(#1 = #2)", leaf, x), "solve").equals(mass, "the mass function")
        if function != x:
            derivation.say("The mass at a value $#1$ comes from putting $#2$ for $#3$.", y, inverses[0], x)
        derivation.check(
            "density",
            derivation.chain(build.put(density, {y: function})),
            "summation over the event",
            against=chain.first,
        )
        if (function - x).is_Integer:
            return [Piece((lower + function - x, upper + function - x), density)], None
        values = [
            derivation.formula(tidy(build.put(function, {x: v}), signs))
            for v in (lower, lower + 1, upper)
            if not v.is_infinite
        ]
        return [Piece((lower, upper), density)], joined(
            "list", ",", [relation(derivation.formula(y), "=", values[0]), values[1], DOTS, *values[2:]]
        )
    if not ((upper - lower).is_Integer and upper - lower < _MOST_LISTED):
        raise NoDerivation(
            "the function of the discrete variable is not one to one, and its values are too many to list"
        )
    sources: dict[Expr, list[Expr]] = {}
    for value in range(lower, upper + 1):
        sources.setdefault(build.put(function, {x: sympy.Integer(value)}), []).append(sympy.Integer(value))
    pieces = []
    derivation.say("Each value gathers the masses of those that lead to it.")
    for value, found in sorted(sources.items(), key=lambda pair: sympy.default_sort_key(pair[0])):
        gathered = tidy(build.total(*(build.put(mass, {x: source}) for source in found)), signs)
        derivation.check(
            "density",
            derivation.chain(derivation.formula("P(#1 = #2)", quantity, value)).equals(gathered, "add the masses"),
            "summation over the event",
        )
        pieces.append(Piece((value, value), gathered))
    return pieces, None


def _rounded_down(derivation: Derivation, inner: Expr, y: Expr) -> Piece:
    if not derivation.signs.nonnegative(inner):
        raise NoDerivation("the whole part of a variable that may be negative is not derived")
    with derivation.locally():
        derivation.suppose(r"For $#1 = 0, 1, \ldots$ the whole part is $#1$ with probability", y)
        chain = chance(derivation, derivation.formula(r"#1 \le #2 < #1 + 1", y, inner))
        derivation.check("density", chain, "quadrature of the density over the event")
        if derivation.provisos:
            raise NoDerivation("the whole part of a bounded variable is not derived")
        return Piece((sympy.S.Zero, sympy.oo), chain.value)


def _folded(derivation: Derivation, pieces: list[Piece], y: Expr) -> list[Piece]:
    """The density of an absolute value, from that of the variable."""
    signs, found = derivation.signs, []
    mirrored = [*pieces, *(Piece((-p.span[1], -p.span[0]), build.put(p.density, {y: -y})) for p in pieces)]
    ends = [end for piece in mirrored for end in piece.span if not end.is_infinite]
    derivation.say("The absolute value is $#1$ at $#1$ and at $#2$, so those two densities add.", y, -y)
    for cell in regions.cells(ends, (sympy.S.Zero, sympy.oo), signs, False):
        if parts := [piece.density for piece in mirrored if transformations.covers(piece.span, cell, signs)]:
            with derivation.locally():
                derivation.suppose("For $#1$,", within(derivation, y, cell))
                chain = derivation.chain(total(*(derivation.formula("(#1)", part) for part in parts)))
                found.append(Piece(cell, chain.equals(tidy(build.total(*parts), derivation.signs), "simplify").value))
    return found


def _extreme(derivation: Derivation, randomness: Randomness, quantity: Expr, y: Expr) -> Piece:
    """The least or the greatest of independent variables with one support."""
    spans = {randomness.support(str(randomness.name_of(leaf))) for leaf in quantity.args}
    if len(spans) > 1 or len(randomness.independent_groups(list(quantity.args))) < len(quantity.args):
        raise NoDerivation("the extreme of variables with different supports, or of dependent ones, is not derived")
    span, least = spans.pop(), isinstance(quantity, sympy.Min)
    event = "#1 > #2" if least else r"#1 \le #2"
    with derivation.locally():
        derivation.suppose("For $#1$,", within(derivation, y, span))
        tails = [chance(derivation, derivation.formula(event, leaf, y)).value for leaf in quantity.args]
        each = joined("logic", "and", [derivation.formula(event, leaf, y) for leaf in quantity.args])
        both = derivation.stated(
            derivation.formula(f"P({event})", quantity, y), derivation.formula("P(#1)", each), "all must be"
        )
        both.by_theorem(build.product(*map(Held, tails)), "independence")
        slope = (-1 if least else 1) * derivative(both.value, y)
        chain = derivation.chain((-1 if least else 1) * Slope(Held(both.value), y, 1))
        derivation.check(
            "density", chain.equals(tidy(slope, derivation.signs), "differentiate"), "numerical differentiation"
        )
        return Piece(span, chain.value)


def _merged(pieces: list[Piece], y: Expr, discrete: bool, derivation: Derivation) -> list[Piece]:
    """Neighbours that one formula serves, as one."""
    found = pieces[:1]
    for piece in pieces[1:]:
        last = found[-1]
        shared = next(
            (keeps for keeps, other in ((piece, last), (last, piece)) if _serves(keeps, other, y, derivation)), None
        )
        if shared and piece.span[0] == last.span[1] + int(discrete):
            found[-1] = Piece((last.span[0], piece.span[1]), shared.density)
        else:
            found.append(piece)
    return found


def _serves(piece: Piece, other: Piece, y: Expr, derivation: Derivation) -> bool:
    at = {y: other.span[0]} if other.span[0] == other.span[1] else {}
    return is_zero(build.put(piece.density - other.density, at), derivation.signs)


def _pieces(derivation: Derivation, quantity: Expr, y: Expr) -> tuple[list[Piece], bool, Node | None]:
    randomness = randomness_of(derivation)
    leaves = sorted(randomness.leaves(quantity), key=str)
    names = [str(randomness.name_of(leaf)) for leaf in leaves]
    if not leaves:
        raise InputError("the quantity is constant, so it has no density")
    discrete = all(randomness.setting.densities[name].discrete for name in names)
    if any(map(randomness.ancestors, names)):
        if quantity != leaves[0]:
            raise NoDerivation("in a hierarchy, only the law of a variable itself is derived")
        return _marginal(derivation, randomness, names[0], y), discrete, None
    if isinstance(quantity, sympy.floor) and not discrete:
        return [_rounded_down(derivation, quantity.args[0], y)], True, None
    if isinstance(quantity, sympy.Min | sympy.Max) and set(quantity.args) == set(leaves) and not discrete:
        return [_extreme(derivation, randomness, quantity, y)], False, None
    if isinstance(quantity, sympy.Abs) and len(leaves) == 2 and not discrete:
        derivation.say("First take the quantity without its bars.")
        return _folded(derivation, _pieces(derivation, quantity.args[0], y)[0], y), False, None
    if len(leaves) == 1 and discrete:
        pieces, support = _relabelled(derivation, randomness, leaves[0], quantity, y)
        return pieces, True, support
    if len(leaves) == 1:
        return transformations.of_one(derivation, randomness, leaves[0], quantity, y), False, None
    if len(leaves) > 2 or not randomness.are_independent(*leaves):
        raise NoDerivation("the quantity rests on more than two variables, or on dependent ones")
    with suppress(NoDerivation), derivation.attempt():
        return transformations.of_two(derivation, randomness, leaves[0], leaves[1], quantity, y), discrete, None
    return transformations.of_two(derivation, randomness, leaves[1], leaves[0], quantity, y), discrete, None


def _state(
    derivation: Derivation, of: Node, pieces: list[Piece], y: Expr, discrete: bool, support: Node | None
) -> None:
    # Off the integers the formula holds only on the support, so it is not set equal to a probability.
    if discrete and support is None:
        left = derivation.formula("P(#1 = #2)", of, y)
    elif discrete and of.kind == "name":
        left = derivation.formula("f_{#1}(#2)", of, y)
    else:
        left = derivation.formula("#1(#2)", derivation.fresh("g", "h", "q"), y)
    conditions = [
        derivation.formula("#1 = #2", y, p.span[0])
        if p.span[0] == p.span[1]
        else within(derivation, y, p.span, discrete)
        for p in pieces
    ]
    if len(pieces) == 1:
        derivation.state("density", left, derivation.formula(pieces[0].density))
    else:
        cases = Node(
            "cases",
            "",
            tuple(part for p, c in zip(pieces, conditions, strict=True) for part in (derivation.formula(p.density), c)),
        )
        at = derivation.quote(y)
        tests = [
            sympy.Eq(at, derivation.quote(p.span[0])) if p.span[0] == p.span[1] else at <= derivation.quote(p.span[1])
            for p in pieces[:-1]
        ]
        derivation.results["density"] = sympy.Piecewise(
            *zip([derivation.quote(p.density) for p in pieces], [*tests, True], strict=True)
        )
        derivation.statements["density"] = Statement(left, cases)
    ends = (pieces[0].span[0], pieces[-1].span[1])
    if all(p.span[0] == p.span[1] for p in pieces):
        written = derivation.formula(
            r"#1 \in \{#2\}", y, joined("list", ",", [derivation.formula(p.span[0]) for p in pieces])
        )
        derivation.results["support"] = sympy.FiniteSet(*(derivation.quote(p.span[0]) for p in pieces))
    else:
        law = Law(y.name, left, *map(derivation.formula, ends), discrete=discrete)  # type: ignore[arg-type,misc]
        written = support or support_statement(law, derivation.formula(y))
        quoted = [derivation.quote(end) for end in ends]
        derivation.results["support"] = sympy.Function("Range" if discrete else "Interval")(
            quoted[0], quoted[1] + int(discrete)
        )
        if support:
            values = [support.args[0].args[2], *(value for value in support.operands[1:] if value != DOTS)]
            derivation.results["support"] = sympy.Function("Progression")(*map(derivation.quote, values))
    derivation.statements["support"] = Statement(written, written, sign="")


def _name_family(derivation: Derivation, of: Node, piece: Piece, y: Expr, discrete: bool) -> None:
    named = recognition.from_density(piece.density, y, *piece.span, discrete, derivation.signs)
    if named is None:
        return
    law = named_law(derivation, named, y.name)
    with suppress(NoDerivation), derivation.locally():
        derivation.facts = derivation.facts.assuming(within(derivation, y, piece.span, discrete)).with_integers(
            *[y.name] * discrete
        )
        ours = derivation.formula(piece.density)
        derivation.confirm(Relation(ours, "=", law.density), ours)
        derivation.results["family"] = sympy.Function(named[0])(*map(derivation.quote, named[1]))
        derivation.statements["family"] = Statement(of, law.label, sign="~")


def distribution(derivation: Derivation, model: Model, of: Node | None) -> None:
    derivation.facts = tested(model)
    of = quantity_of(model, of)
    open_with(derivation, model)
    points = {variable.law.point for variable in model.variables if variable.law}
    y = symbol("y" if "y" not in model.facts.symbols else derivation.fresh("z", "w", "v"))
    with settling(derivation, "density", "support"):
        derivation.heading("The distribution" + " of $#1$" * (of.kind == "name"), of)
        if y.name in points:
            _free_letter(derivation, y.name)
        if y.name != "y":
            derivation.say("The model uses $y$, so we write the result in $#1$.", y)
        derivation.facts, derivation.focus = derivation.facts.with_symbols(y.name), (y,)
        [quantity], reduction = in_few_variables(derivation, derivation.expression(of))
        pieces, discrete, support = settled(derivation, lambda: _pieces(derivation, quantity, y))
        pieces = _merged(pieces, y, discrete, derivation)
        if len(randomness_of(derivation).leaves(quantity)) > 1 and not discrete:
            derivation.say("The pieces make up a whole density:" if len(pieces) > 1 else "That is a whole density:")
            derivation.chain(
                build.total(*(build.operation(sympy.Integral, piece.density, (y, *piece.span)) for piece in pieces))
            ).equals(1, "the total mass")
        _state(derivation, derivation.formula(quantity) if reduction else of, pieces, y, discrete, support)
        if len(pieces) == 1 and support is None:
            _name_family(derivation, of, pieces[0], y, discrete)


def _free_letter(derivation: Derivation, letter: str) -> None:
    """Where a variable's own values are written y, they take another letter, and y means the quantity's."""
    facts, new = derivation.facts, derivation.fresh("w", "u", "v")
    for variable in facts.variables.values():
        if variable.law and variable.law.point == letter:
            law = replace(variable.law, point=new, density=variable.law.at(derivation.formula(symbol(new))))
            kept = tuple(c for c in facts.conditions if not any(part.is_("name", letter) for part in c.walk()))
            derivation.facts = replace(
                facts.with_variable(replace(variable, law=law)), conditions=kept, integers=facts.integers - {letter}
            )
