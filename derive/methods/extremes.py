"""The density of the greatest or the least of a sample."""

import sympy

from derive.algebra.expectations import Randomness
from derive.algebra.forms import tidy
from derive.algebra.substitutions import fresh_symbol
from derive.errors import NoDerivation
from derive.meaning.held import Expr, Held, Ranked, Slope, item_name
from derive.methods.derivation import Derivation


def as_integral(derivation: Derivation, mean: Expr, randomness: Randomness, densities: dict[Expr, Expr]) -> Expr | None:
    """The mean of a function of one extreme, as an integral. Its density is derived once, and kept in `densities`."""
    [extreme, *others] = mean.atoms(Ranked)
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
    if (
        name not in randomness.setting.densities
        or extreme.args[3] not in (1, extreme.args[2])
        or randomness.ancestors(name)
    ):
        raise NoDerivation("only the greatest or the least of an iid sample itself has its law derived")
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
    density = tidy(sign * size * one ** (size - 1) * one.diff(point), derivation.signs)
    return derivation.chain(sign * Slope(Held(one) ** size, point, 1)).equals(density, "differentiate").value
