"""The density of a function of one continuous variable, or of two independent variables, piece by piece."""

from dataclasses import dataclass

import sympy

from derive.algebra import calculus, regions
from derive.algebra.equations import roots
from derive.algebra.expansion import linear
from derive.algebra.expectations import Randomness
from derive.algebra.factoring import factored
from derive.algebra.forms import separated
from derive.algebra.normal import is_zero
from derive.algebra.regions import Event, Span
from derive.algebra.substitutions import image
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.facts import Law
from derive.meaning.held import Expr, Held, release
from derive.meaning.signs import Signs
from derive.meaning.slopes import derivative
from derive.meaning.statements import support_statement
from derive.methods.derivation import Derivation
from derive.methods.record import listed
from derive.notation.tree import EMPTY, Node, op


@dataclass(frozen=True)
class Piece:
    span: Span
    density: Expr


@dataclass(frozen=True)
class Branch:
    """A stretch on which the function is monotone: its image, its inverse there, and whether it rises."""

    span: Span
    inverse: Expr
    direction: int


def within(derivation: Derivation, y: Expr, span: Span, closed: bool = False) -> Node:
    sign = op("<=" if closed else "<")
    lower, upper, point = (derivation.formula(part) for part in (*span, y))
    if span[1].is_infinite and not span[0].is_infinite:
        return Node("rel", "", (point, op(">=" if closed else ">"), lower))
    return Node(
        "rel",
        "",
        (point, sign, upper) if span[0].is_infinite and not span[1].is_infinite else (lower, sign, point, sign, upper),
    )


def values_in(derivation: Derivation, y: Expr, span: Span, discrete: bool) -> Node:
    """`y = 2`, `y = 0, 1, ..., n` or `0 < y < 1`."""
    if span[0] == span[1]:
        return derivation.formula("#1 = #2", y, span[0])
    if not discrete or span[0].is_infinite:
        return within(derivation, y, span, discrete)
    lower, upper = map(derivation.formula, span)
    return support_statement(Law(y.name, EMPTY, lower, upper, discrete=True), derivation.formula(y))


def _turning_points(function: Expr, x: Expr, span: Span, signs: Signs) -> list[Expr]:
    points = [point for bar in atoms(function, sympy.Abs) for point in roots(bar.args[0], x, signs)]
    if waves := [found for found in atoms(function, sympy.sin, sympy.cos, sympy.tan) if has(found, x)]:
        line = linear(waves[0].args[0], x)
        if line is None or any(end.is_infinite for end in span):
            raise NoDerivation("a wave over an unbounded range has infinitely many branches")
        first = 0 if isinstance(waves[0], sympy.cos) else sympy.pi / 2
        return [(first + k * sympy.pi - line[0]) / line[1] for k in range(-8, 9)]
    smooth = function.replace(sympy.Abs, lambda inner: inner)
    top, bottom = factored(derivative(smooth, x)).as_numer_denom()
    return [*points, *roots(top, x, signs), *roots(bottom, x, signs)]


def _branches(function: Expr, x: Expr, y: Expr, span: Span, signs: Signs) -> list[Branch]:
    found = []
    for lower, upper in regions.cells(_turning_points(function, x, span, signs.between(x, *span)), span, signs, False):
        inside = signs.between(x, lower, upper)
        piece, middle = separated(function, inside), regions.interior(lower, upper)
        slope = signs.probe(build.put(derivative(piece, x), {x: middle}))
        ends: list[Expr] = [image(piece, x, end, inside) for end in (lower, upper)]
        if not slope or None in ends:
            raise NoDerivation("the function is not plainly monotone on any stretch of the support")
        direction = 1 if slope > 0 else -1
        ends = [
            sympy.oo * direction * side if end is sympy.zoo or end.is_infinite else end
            for end, side in zip(ends, (-1, 1), strict=True)
        ]
        value = {y: build.put(piece, {x: middle})}
        reach = inside.between(y, ends[::direction][0], ends[::direction][1])
        candidates = roots(piece - y, x, reach) or roots(function - y, x, reach)
        inverse = next((c for c in candidates if signs.probe(build.put(c, value) - middle) == 0), None)
        if inverse is None:
            raise NoDerivation("the function has no inverse in closed form")
        found.append(Branch((ends[::direction][0], ends[::direction][1]), inverse, direction))
    return found


def covers(branch: Span, cell: Span, signs: Signs) -> bool:
    middle = regions.interior(*cell)
    gaps = [gap for gap in (middle - branch[0], branch[1] - middle) if not has(gap, sympy.oo)]
    return all((signs.probe(gap) or 0) > 0 for gap in gaps)


def of_one(derivation: Derivation, randomness: Randomness, leaf: Expr, quantity: Expr, y: Expr) -> list[Piece]:
    name = str(randomness.name_of(leaf))
    x, signs = randomness.point(name), derivation.signs
    branches = _branches(build.put(quantity, {leaf: x}), x, y, randomness.support(name), signs)
    line = (-sympy.oo, sympy.oo)
    cells = regions.cells(
        [end for branch in branches for end in branch.span if not end.is_infinite], line, signs, False
    )
    pieces = []
    for cell in cells:
        active = [branch for branch in branches if covers(branch.span, cell, signs)]
        if not active:
            continue
        with derivation.locally():
            derivation.suppose("For $#1$,", within(derivation, y, cell))
            below = derivation.formula(r"P(#1 \le #2)", quantity, y)
            if len(branches) > 1:
                solutions = [derivation.formula(branch.inverse) for branch in active]
                derivation.say(("the function takes that value at ", *listed(solutions), "."))
            else:
                sign = r"\le" if active[0].direction > 0 else r"\ge"
                trend = "rises" if active[0].direction > 0 else "falls"
                derivation.chain(below).equals(
                    derivation.formula(f"P(#1 {sign} #2)", leaf, active[0].inverse), f"the function {trend}"
                )
            terms = [
                Held(randomness.density(name, b.inverse))
                * Held(tidy(b.direction * derivative(b.inverse, y), derivation.signs))
                for b in active
            ]
            shown = [
                derivation.formula(
                    r"#1 \cdot #2",
                    randomness.density(name, b.inverse),
                    tidy(b.direction * derivative(b.inverse, y), derivation.signs),
                )
                for b in active
            ]
            chain = derivation.chain(derivation.formula(r"\frac{d}{d#1} #2", y, below))
            chain.equals(
                derivation.formula(" + ".join(f"#{k + 1}" for k in range(len(shown))), *shown),
                "its density" if quantity == leaf else "the chain rule" + ", on each branch" * (len(active) > 1),
            )
            density = tidy(release(build.total(*terms)), derivation.signs)
            chain.equals(density, "simplify")
            pieces.append(Piece(cell, density))
            derivation.check(
                "density", chain, "numerical differentiation of the distribution function, found by quadrature"
            )
    return pieces


def of_two(
    derivation: Derivation, randomness: Randomness, inner: Expr, outer: Expr, quantity: Expr, y: Expr
) -> list[Piece]:
    """Holds one variable, changes the other to the quantity, and averages: convolution, and its kin for products."""
    first, second = (str(randomness.name_of(leaf)) for leaf in (inner, outer))
    w = (
        randomness.point(second)
        if randomness.point(second) != y
        else sympy.Symbol(derivation.fresh("w", "u"), real=True)
    )
    span, signs = randomness.support(second), derivation.signs
    discrete = [randomness.setting.densities[name].discrete for name in (first, second)]
    solutions = roots(
        build.put(quantity, {outer: w}) - y,
        inner,
        Signs(tuple(k for k in signs.between(w, *span).known if not has(k[0], inner))),
    )
    if (
        len(solutions) != 1
        or discrete[0] != discrete[1]
        or (discrete[0] and not signs.between(w, *span, True).is_integer(build.put(solutions[0], {y: 0})))
    ):
        raise NoDerivation("the quantity cannot be solved for one of its variables")
    if not is_zero(build.put(quantity, {outer: w, inner: solutions[0]}) - y, signs.between(w, *span)):
        raise NoDerivation("the quantity is not one to one in either variable")
    x, operator = solutions[0], sympy.Sum if discrete[1] else sympy.Integral
    lower, upper = randomness.support(first)
    bounds = [Event("<=", gap) for gap in (lower - x, x - upper) if not has(gap, -sympy.oo)] or [
        Event("<=", sympy.Integer(-1))
    ]
    inside = Event("and", None, tuple(bounds))
    body = (
        randomness.density(first, x)
        * randomness.density(second, w)
        * (1 if discrete[0] else sympy.Abs(derivative(x, y)))
    )
    free = signs.between(y, -sympy.oo, sympy.oo, discrete[0])
    breaks = regions.crossings(inside, w, span, y, free) + [
        p for gap in inside.gaps for p in regions.boundaries(gap, y, free.between(w, *span)) if not has(p, w)
    ]
    derivation.argue(
        "Given $#1 = #2$, the quantity is $#3$ when $#4 = #5$. We average over $#2$.",
        outer,
        w,
        y,
        inner,
        x,
        by="the law of total probability" if discrete[0] else "the change of variables formula",
    )
    pieces = []
    for cell in regions.cells(breaks, (-sympy.oo, sympy.oo), free, discrete[0]):
        at = {y: cell[0]} if cell[0] == cell[1] else {}
        spans = regions.region(inside.put(at), w, span, signs.between(y, *cell, discrete[0]), discrete[1])
        if spans:
            line = build.total(
                *(
                    operator(separated(build.put(body, at), signs.between(y, *cell).between(w, *part)), (w, *part))
                    for part in spans
                )
            )
            pieces.append(averaged(derivation, line, y, cell, discrete[0]))
    if not pieces:
        raise NoDerivation("the range of the quantity was not found")
    return pieces


def averaged(derivation: Derivation, line: Expr, y: Expr, cell: Span, discrete: bool) -> Piece:
    """One piece of a density that is defined as a sum or an integral."""
    with derivation.locally():
        derivation.suppose("For $#1$,", values_in(derivation, y, cell, discrete))
        derivation.facts = derivation.facts.with_integers(*[y.name] * discrete)
        moves = calculus.working(line, derivation.signs)
        margins = [gap for gap in (y - cell[0], cell[1] - y) if not has(gap, sympy.oo)]
        needs = [q for move in moves for q in move.needs if not any((q - gap).is_positive for gap in margins)]
        derivation.provide(needs, ", so that this converges")
        chain = derivation.let(derivation.formula("#1(#2)", derivation.fresh("g", "h", "q"), y), line).follow(moves)
        derivation.check(
            "density",
            chain,
            f"{'summation' if has(line, sympy.Sum) else 'quadrature'} of the joint density",
            against=line,
        )
        return Piece(cell, chain.value)
