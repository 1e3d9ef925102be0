"""`improve`: Rao and Blackwell's improvement of an estimator that uses the first observation alone."""

import sympy

from derive.algebra import calculus, regions
from derive.algebra.expectations import Randomness
from derive.algebra.regions import Event
from derive.algebra.tidying import tidy
from derive.errors import InputError, NoDerivation
from derive.meaning.contents import has
from derive.meaning.held import Expr, Held, item, item_name, release, symbol
from derive.meaning.model import Model
from derive.methods.chances import event_of, over, settled
from derive.methods.derivation import Derivation
from derive.methods.evidence import as_random, evidence, require
from derive.methods.opening import fixing, open_with
from derive.methods.outcomes import settling
from derive.methods.statistics import randomness_of, reduced
from derive.methods.vetting import tested
from derive.notation.tree import Node


def _conditional_mean(
    derivation: Derivation, randomness: Randomness, sample: str, estimator: Node, total: Expr, rest: Expr
) -> Expr:
    """The sum or integral of the estimator against the law of the first observation, given the total."""
    first, x, s = randomness.first(sample), randomness.point(sample), randomness.point(total.name)
    is_event = estimator.kind in ("rel", "logic")
    lower, upper = randomness.support(rest.name)
    possible = [Event("<=", gap) for gap in (lower - (s - x), s - x - upper) if not has(gap, sympy.oo)]
    asked = [event_of(derivation, estimator).put({first: x})] if is_event else []
    if randomness.setting.facts.variables[rest.name].law.family == "Binomial":  # type: ignore[union-attr]
        # Its coefficient is already 0 where the rest cannot make up the total.
        possible = []
    elif not lower.is_infinite:
        edges = [edge for found in asked for gap in found.gaps for edge in regions.boundaries(gap, x, derivation.signs)]
        derivation.provide([s - edge for edge in edges if not derivation.signs.nonnegative(s - edge)])
    event = Event("and", None, (Event("<=", sympy.Integer(-1)), *possible, *asked))
    discrete = randomness.setting.densities[sample].discrete
    spans = settled(
        derivation, lambda: regions.region(event, x, randomness.support(sample), derivation.signs, discrete)
    )
    weight = sympy.S.One if is_event else Held(derivation.expression(estimator).xreplace({first: x}))
    body = weight * randomness.density(sample, x) * randomness.density(rest.name, s - x)
    return sympy.Add(*(over(randomness, sample, body, span) for span in spans)) / randomness.density(total.name, s)


def improve(derivation: Derivation, model: Model, estimator: Node, parameter: str) -> None:
    derivation.facts = fixing(tested(model), [parameter])
    parts, theta = open_with(derivation, model, [parameter]), symbol(parameter)
    sample = parts[0].variables[0].name
    is_event = estimator.kind in ("rel", "logic")
    used = sympy.Tuple(*event_of(derivation, estimator).gaps) if is_event else derivation.expression(estimator)
    if (
        len(parts) > 1
        or parts[0].size is None
        or randomness_of(derivation).leaves(used) != {item(sample, 1)}
        or has(used, theta)
    ):
        raise InputError(f"`improve` takes one sample, and an estimator or an event in `{sample}_1` alone")
    with settling(derivation, "estimator"):
        statistic = as_random(require(evidence(derivation, parts, theta, model.typesetter.index))[0], parts)
        if not (isinstance(statistic, sympy.Sum) and item_name(statistic.function)):
            raise NoDerivation("the improvement is derived only where the sample's total is sufficient")
        index, _, count = statistic.limits[0]
        derivation.heading("The sufficient statistic")
        derivation.say("The likelihood holds the data only through $#1$, which is therefore sufficient.", statistic)
        derivation.provide([count - 1])
        total, rest = (reduced(derivation, sympy.Sum(statistic.function, (index, start, count))) for start in (1, 2))
        if total.statistic != statistic:
            raise NoDerivation("the improvement is derived only where the total itself has a named law")
        randomness = randomness_of(derivation)
        s = randomness.point(total.variable.name)
        derivation.heading("Conditioning on it")
        derivation.say(
            "The total is $#1$ when the first observation is $#2$ and the rest add up to $#3$, so the estimator's conditional mean is",
            s,
            randomness.point(sample),
            s - randomness.point(sample),
        )
        line = _conditional_mean(derivation, randomness, sample, estimator, total.variable, rest.variable)
        moves = calculus.working(release(line), derivation.signs)
        chain = derivation.let(derivation.formula("#1(#2)", derivation.fresh("g", "h"), s), line).follow(moves)
        chain.equals(tidy(chain.value, derivation.signs), "simplify")
        if has(chain.value, theta):
            raise NoDerivation("the conditional mean still holds the parameter")
        derivation.check("estimator", chain, "summation or quadrature of the conditional law", against=line)
        derivation.argue(
            "It has the same mean as the first estimator, and no greater variance.", by="the Rao–Blackwell theorem"
        )
        derivation.provisos = tuple(quantity.xreplace({s: statistic}) for quantity in derivation.provisos)
        derivation.state(
            "estimator", derivation.formula(r"\tilde{T}"), derivation.formula(chain.value.xreplace({s: statistic}))
        )
