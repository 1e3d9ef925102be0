"""The one statistic through which a model's data bear on a parameter, and its quantiles."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from derive.algebra.expansion import terms_in
from derive.algebra.forms import gathered, separated
from derive.algebra.samples import spread_all
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, Ranked, item, item_name, items_in, symbol
from derive.meaning.slopes import derivative
from derive.methods.derivation import Derivation
from derive.methods.likelihood import joint_density, refuse_latent, support_bounds
from derive.methods.opening import Part


@dataclass(frozen=True)
class Evidence:
    """The log-likelihood is `weight` × `statistic`, plus terms free of the data or of the parameter."""

    logarithm: Expr
    statistic: Expr | None
    weight: Expr


def log_likelihood(derivation: Derivation, parts: Sequence[Part], index: str) -> Expr:
    joint = derivation.expression(joint_density(parts, index))
    collected = gathered(spread_all(joint, derivation.signs, multiply_out=False))
    return spread_all(separated(sympy.log(collected), derivation.signs), derivation.signs)


def data_parts(expression: Expr, parts: Sequence[Part]) -> list[Expr]:
    """The statistics and single observations in an expression."""
    totals = [found for found in atoms(expression, sympy.Sum, sympy.Product, Ranked) if items_in(found)]
    points = [symbol(law.point) for part in parts if part.size is None for law in part.laws]
    return sorted([*totals, *(point for point in points if has(expression, point))], key=sympy.default_sort_key)


def evidence(derivation: Derivation, parts: Sequence[Part], theta: Expr, index: str) -> Evidence:
    refuse_latent(derivation, parts)
    logarithm = log_likelihood(derivation, parts, index)
    lower, upper = support_bounds(derivation, parts, theta, index)
    data = data_parts(logarithm, parts)
    terms = (
        {t: c for t, c in terms_in(logarithm, *data).items() if t != 1 and (has(t, theta) or has(c, theta))}
        if data
        else {}
    )
    if lower or upper:
        extremes = data_parts(sympy.Add(*lower, *upper), parts)
        return (
            Evidence(logarithm, extremes[0], theta)
            if len(extremes) == 1 and not terms
            else Evidence(logarithm, None, None)
        )
    if not terms or any(has(term, theta) for term in terms):
        return Evidence(logarithm, None, None)
    first = next(iter(terms.values()))
    ratios = {
        term: tidy(derivative(scale, theta) / derivative(first, theta), derivation.signs)
        for term, scale in terms.items()
    }
    if any(has(ratio, theta) for ratio in ratios.values()):
        return Evidence(logarithm, None, None)
    statistic = sympy.Add(*(ratio * term for term, ratio in ratios.items()))
    if statistic.is_Add and all(isinstance(term, sympy.Sum) for term in ratios):
        limits = next(iter(ratios)).limits[0]
        statistic = sympy.Sum(sympy.Add(*(ratio * term.function for term, ratio in ratios.items())), limits)
    return Evidence(logarithm, statistic, first)


def _renamed(expression: Expr, names: dict[str, str]) -> Expr:
    items = {
        found: item(names[name], *found.args)
        for found in items_in(expression)
        if (name := str(item_name(found))) in names
    }
    return expression.xreplace(items | {symbol(old): symbol(new) for old, new in names.items()})


def _variables(parts: Sequence[Part]) -> dict[str, str]:
    return {law.point: variable.name for part in parts for law, variable in zip(part.laws, part.variables, strict=True)}


def as_random(expression: Expr, parts: Sequence[Part]) -> Expr:
    """Observed values as the random variables that they are values of."""
    return _renamed(expression, _variables(parts))


def as_observed(expression: Expr, parts: Sequence[Part]) -> Expr:
    return _renamed(expression, {variable: point for point, variable in _variables(parts).items()})


def require(found: Evidence) -> tuple[Expr, Expr]:
    if found.statistic is None:
        raise NoDerivation("the data bear on the parameter through no single statistic")
    return found.statistic, found.weight
