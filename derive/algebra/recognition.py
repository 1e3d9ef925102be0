"""Naming a law: from its density, or from its moment generating function."""

from collections.abc import Iterator

import sympy

from derive.algebra import kernels
from derive.algebra.expansion import polynomial
from derive.algebra.forms import separated
from derive.algebra.normal import is_zero
from derive.algebra.ratios import term_ratio
from derive.algebra.substitutions import split_integrand
from derive.algebra.tidying import tidy
from derive.meaning import build
from derive.meaning.contents import has
from derive.meaning.held import Expr, replaced
from derive.meaning.signs import Signs
from derive.meaning.slopes import derivative

Named = tuple[str, tuple[Expr, ...]]


def _gamma(shape: Expr, rate: Expr) -> Named:
    if rate == sympy.S.Half and shape != 1:
        return "ChiSquared", (2 * shape,)
    return ("Exponential", (rate,)) if shape == 1 else ("Gamma", (shape, rate))


def from_density(density: Expr, y: Expr, lower: Expr, upper: Expr, discrete: bool, signs: Signs) -> Named | None:
    """The family that a density would belong to, going by its kernel."""
    kernel = split_integrand(density, y, signs.between(y, lower, upper, discrete))[1]
    if kernel == 1:
        return "DiscreteUniform" if discrete else "Uniform", (lower, upper)
    if discrete:
        ratio = term_ratio(kernel, y, signs)
        if ratio is None or lower != 0:
            return None
        z, above, below = ratio
        if upper.is_infinite and below == [1] and not above:
            return "Poisson", (z,)
        if upper.is_infinite and (len(above), below) in ((1, [1]), (0, [])):
            return "NegativeBinomial", (above[0] if above else sympy.S.One, tidy(1 - z, signs))
        return ("Binomial", (upper, tidy(z / (z - 1), signs))) if (above, below) == ([-upper], [1]) else None
    shape = kernels.shape_of(kernel, y)
    square = polynomial(shape.exponent, y)
    if lower.is_infinite and square and len(square) == 3 and not (shape.power or shape.others or shape.logs):
        return "Normal", (tidy(-square[1] / (2 * square[2]), signs), tidy(-1 / (2 * square[2]), signs))
    found = kernels.recognise(kernel, y, lower, upper)
    if found is None:
        return None
    arguments = tuple(tidy(argument, signs) for argument in found[1])
    return _gamma(*arguments) if found[0] == "Gamma" else (found[0], arguments)


def from_mgf(mgf: Expr, t: Expr, least: Expr, discrete: bool, signs: Signs) -> tuple[Named, Expr] | None:
    """The family whose generating function this is, once the variable is moved down by a shift; and that shift.

    The first cumulants fix the only member of each family that it could be.
    """
    slope = derivative(replaced(separated(build.log(mgf), signs), sympy.Abs, lambda positive: positive), t)
    mean, variance = (tidy(build.put(found, {t: 0}), signs) for found in (slope, derivative(slope, t)))
    if has(mean, sympy.nan, sympy.zoo) or has(variance, sympy.nan, sympy.zoo) or variance == 0:
        return None
    shift = sympy.S.Zero if least.is_infinite else least
    for (family, arguments), expected in _candidates(mean - shift, variance, t, discrete, least.is_infinite, signs):
        if is_zero(slope - shift - expected, signs):
            return (family, tuple(tidy(argument, signs) for argument in arguments)), shift
    return None


def _candidates(
    mean: Expr, variance: Expr, t: Expr, discrete: bool, unbounded: bool, signs: Signs
) -> Iterator[tuple[Named, Expr]]:
    """Members with this mean and variance, each with the derivative of its log generating function."""
    if unbounded:
        yield ("Normal", (mean, variance)), mean + variance * t
    elif not discrete:
        shape, rate = tidy(mean**2 / variance, signs), tidy(mean / variance, signs)
        yield _gamma(shape, rate), shape / (rate - t)
    else:
        ratio, growth = tidy(variance / mean, signs), build.exp(t)
        if ratio == 1:
            yield ("Poisson", (mean,)), mean * growth
            return
        slope = mean * growth / (ratio + (1 - ratio) * growth)
        trials = tidy(mean / (1 - ratio), signs)
        yield (
            ("Binomial", (trials, 1 - ratio)) if signs.positive(trials) else ("NegativeBinomial", (-trials, 1 / ratio)),
            slope,
        )
