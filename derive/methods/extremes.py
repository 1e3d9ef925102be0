"""The density of the greatest or the least of a continuous sample."""

import sympy

from derive.algebra.expectations import Randomness
from derive.algebra.forms import tidy
from derive.algebra.substitutions import fresh_symbol
from derive.meaning.held import Expr, Held, Ranked, Slope, item_name
from derive.methods.derivation import Derivation


def as_integral(derivation: Derivation, mean: Expr, randomness: Randomness, densities: dict[Expr, Expr]) -> Expr | None:
    """The mean of a function of one extreme, as an integral. Its density is derived once, and kept in `densities`."""
    [extreme, *others] = mean.atoms(Ranked)
    body, _, size, rank = extreme.args
    name = item_name(body)
    if others or name not in randomness.setting.densities or rank not in (1, size) or randomness.ancestors(name):
        return None
    point = randomness.point(name)
    weight = mean.args[0].xreplace({extreme: point})
    if randomness.leaves(weight) or randomness.setting.densities[name].discrete:
        return None
    if extreme not in densities:
        densities[extreme] = _density(derivation, extreme, name, randomness)
    return randomness.over_support(name, Held(weight) * densities[extreme])


def _density(derivation: Derivation, extreme: Expr, name: str, randomness: Randomness) -> Expr:
    point, (lower, upper), size = randomness.point(name), randomness.support(name), extreme.args[2]
    greatest = extreme.args[3] == size
    dummy = fresh_symbol("tsw", randomness.density(name, point), lower, upper, signs=derivation.signs)
    event = r"P(#1 \le #2)" if greatest else "P(#1 > #2)"
    derivation.say(
        f"The {'greatest' if greatest else 'least'} observation is {'at most' if greatest else 'above'} $#1$ just when all of them are.",
        point,
    )
    tail = sympy.Integral(randomness.density(name, dummy), (dummy, lower, point) if greatest else (dummy, point, upper))
    one = (
        derivation.chain(derivation.formula(event, randomness.first(name), point))
        .equals(tail, "from the density")
        .worked_out()
        .value
    )
    derivation.chain(derivation.formula(event, extreme, point)).equals(Held(one) ** size, "independence")
    derivation.say("So its density is")
    sign = 1 if greatest else -1
    density = tidy(sign * size * one ** (size - 1) * one.diff(point), derivation.signs)
    return derivation.chain(sign * Slope(Held(one) ** size, point, 1)).equals(density, "differentiate").value
