"""The laws of order statistics, and of the range."""

import sympy

from derive.algebra.expectations import Randomness
from derive.algebra.substitutions import fresh_symbol
from derive.algebra.tidying import tidy
from derive.errors import InputError, NoDerivation
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, Held, Ranked, Slope, item_name, release
from derive.meaning.slopes import derivative
from derive.methods.derivation import Derivation


def as_integral(derivation: Derivation, mean: Expr, randomness: Randomness, densities: dict[Expr, Expr]) -> Expr | None:
    """The mean of a function of one extreme, as an integral. Its density is derived once, and kept in `densities`."""
    [extreme, *others] = atoms(mean, Ranked)
    name = str(item_name(extreme.args[0]))
    if others or name not in randomness.setting.densities:
        return None
    weight = mean.args[0].xreplace({extreme: randomness.point(name)})
    if randomness.leaves(weight):
        return None
    if extreme not in densities:
        densities[extreme] = density_of(derivation, extreme, randomness)
    return randomness.over_support(name, Held(weight) * densities[extreme])


def density_of(derivation: Derivation, extreme: Expr, randomness: Randomness) -> Expr:
    """The density of a continuous extreme, or the mass function of a discrete one, in the sample's own letter."""
    name = str(item_name(extreme.args[0]))
    if name not in randomness.setting.densities or randomness.ancestors(name):
        raise NoDerivation("only an order statistic of an iid sample itself has its law derived")
    if extreme.args[3] not in (1, extreme.args[2]):
        return _of_any_rank(derivation, extreme, name, randomness)
    discrete = randomness.setting.densities[name].discrete
    point, (lower, upper), size = randomness.point(name), randomness.support(name), extreme.args[2]
    greatest = extreme.args[3] == size
    dummy = fresh_symbol("tsw", randomness.density(name, point), lower, upper, signs=derivation.signs)
    event = r"P(#1 \le #2)" if greatest else "P(#1 > #2)"
    derivation.say(
        f"The {'greatest' if greatest else 'least'} observation is {'at most' if greatest else 'above'} $#1$ just when all of them are.",
        point,
    )
    span = (lower, point) if greatest else (point + int(discrete), upper)
    tail = (sympy.Sum if discrete else sympy.Integral)(randomness.density(name, dummy), (dummy, *span))
    one = (
        derivation.chain(derivation.formula(event, randomness.first(name), point))
        .equals(tail, "from the density")
        .worked_out()
        .value
    )
    derivation.chain(derivation.formula(event, extreme, point)).equals(Held(one) ** size, "independence")
    derivation.say(f"So its {'mass function' if discrete else 'density'} is")
    sign = 1 if greatest else -1
    if discrete:
        mass = sign * (one**size - tidy(one.xreplace({point: point - 1}), derivation.signs) ** size)
        chain = derivation.chain(derivation.formula("P(#1 = #2)", extreme, point)).equals(mass, "take the difference")
        return chain.equals(tidy(mass, derivation.signs), "simplify").value
    density = tidy(sign * size * one ** (size - 1) * derivative(one, point), derivation.signs)
    return derivation.chain(sign * Slope(Held(one) ** size, point, 1)).equals(density, "differentiate").value


def _distribution_function(derivation: Derivation, name: str, randomness: Randomness) -> Expr:
    if randomness.setting.densities[name].discrete:
        raise NoDerivation("of a discrete sample, only the greatest and the least have their laws derived")
    point, (lower, upper) = randomness.point(name), randomness.support(name)
    dummy = fresh_symbol("tsw", randomness.density(name, point), lower, upper, signs=derivation.signs)
    chain = derivation.chain(derivation.formula(r"P(#1 \le #2)", randomness.first(name), point))
    return (
        chain.equals(sympy.Integral(randomness.density(name, dummy), (dummy, lower, point)), "from the density")
        .worked_out()
        .value
    )


def _of_any_rank(derivation: Derivation, statistic: Expr, name: str, randomness: Randomness) -> Expr:
    size, rank, point = statistic.args[2], statistic.args[3], randomness.point(name)
    if (size - rank).is_negative or rank.is_nonpositive or (rank.is_number and not rank.is_Integer):
        raise InputError("the rank of an order statistic is a whole number from 1 to the sample's size")
    derivation.facts = derivation.facts.with_integers(*(found.name for found in rank.free_symbols))
    derivation.provide([gap for gap in (rank, size - rank + 1) if not gap.is_number])
    below = _distribution_function(derivation, name, randomness)
    derivation.argue(
        "For $#4$ to be at $#1$, one observation falls there, with $#2$ below it and $#3$ above.",
        point,
        rank - 1,
        size - rank,
        statistic,
        by="counting the arrangements",
    )
    derivation.say("So its density is")
    ways = sympy.factorial(size) / (sympy.factorial(rank - 1) * sympy.factorial(size - rank))
    above = tidy(1 - below, derivation.signs)
    line = ways * Held(below) ** (rank - 1) * Held(above) ** (size - rank) * Held(randomness.density(name, point))
    chain = derivation.stated(derivation.formula("#1(#2)", derivation.fresh("h", "q"), point), derivation.formula(line))
    return chain.equals(ways * tidy(release(line) / ways, derivation.signs), "simplify").value


def density_of_range(derivation: Derivation, greatest: Expr, randomness: Randomness, r: Expr) -> tuple[Expr, Expr]:
    """The density at r of the greatest observation less the least, and the most that it can be."""
    name, size = str(item_name(greatest.args[0])), greatest.args[2]
    point, (lower, upper) = randomness.point(name), randomness.support(name)
    derivation.provide([size - 1])
    below = _distribution_function(derivation, name, randomness)
    with derivation.locally():
        derivation.provide([gap for gap in (r, upper - lower - r) if not has(gap, sympy.oo)])
        derivation.argue(
            "The least falls at $#1$, the greatest at $#2$, and the rest between them.",
            point,
            point + r,
            by="counting the arrangements",
        )
        derivation.say("So the range has density")
        between = tidy(below.xreplace({point: point + r}) - below, derivation.signs)
        ends = randomness.density(name, point) * randomness.density(name, point + r)
        line = size * (size - 1) * sympy.Integral(ends * between ** (size - 2), (point, lower, upper - r))
        left = derivation.formula("#1(#2)", derivation.fresh("h", "q"), r)
        return derivation.stated(left, derivation.formula(line)).worked_out().value, upper - lower
