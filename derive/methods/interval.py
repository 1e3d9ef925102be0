"""`interval`: an equal-tailed confidence interval, by a pivot."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy

from derive.algebra import equations, recognition
from derive.algebra.regions import interior
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.meaning.contents import has
from derive.meaning.data import Data
from derive.meaning.facts import Law
from derive.meaning.held import Expr, NormalQuantile, item, symbol
from derive.meaning.model import Model
from derive.meaning.names import name_tree
from derive.meaning.slopes import derivative
from derive.methods.chances import chance
from derive.methods.cutoffs import error_rate
from derive.methods.derivation import Derivation
from derive.methods.evidence import as_observed, as_random, evidence, require
from derive.methods.likelihood import sample_means
from derive.methods.observations import Observed, bind
from derive.methods.opening import Part, fixing, open_with
from derive.methods.outcomes import settling
from derive.methods.record import listed
from derive.methods.statistics import in_few_variables, named_law, randomness_of, reduced
from derive.methods.vetting import tested
from derive.notation.tree import Node, relation

_QUANTILES = {"StudentT": "qt", "ChiSquared": "qchisq"}


@dataclass(frozen=True)
class Pivot:
    """A function of the data and the parameter, with a law that is free of the parameter."""

    quantity: Expr
    named: recognition.Named

    def quantile(self, chance: Expr) -> Expr:
        family, arguments = self.named
        if family == "Uniform":
            return chance
        if family != "ChiSquared" and chance.subs(symbol("alpha"), 0) < sympy.S.Half:
            return -self.quantile(1 - chance)
        return (
            NormalQuantile(chance)
            if family == "Normal"
            else sympy.Function(_QUANTILES[family], real=True)(chance, *arguments)
        )


def _family(derivation: Derivation, name: str) -> recognition.Named | None:
    randomness = randomness_of(derivation)
    point = randomness.point(name)
    if randomness.setting.densities[name].discrete:
        raise NoDerivation("a discrete law has no exact pivot")
    return recognition.from_density(
        randomness.density(name, point), point, *randomness.support(name), False, derivation.signs
    )


def _normal_with_unknown_variance(
    derivation: Derivation, part: Part, theta: Expr, index: str, known: set[Expr]
) -> Pivot | None:
    sample = part.variables[0].name
    named = _family(derivation, sample)
    if part.size is None or named is None or named[0] != "Normal":
        return None
    (mean, variance), size, i = named[1], derivation.expression(part.size), symbol(index)
    if has(mean, theta) == has(variance, theta) or not variance.free_symbols - known:
        return None
    if not mean.free_symbols - known:
        derivation.argue(
            "About the known mean, and in standard units, the observations are standard normal.",
            by="the definition of chi-square",
        )
        return Pivot(sympy.Sum((item(sample, i) - mean) ** 2, (i, 1, size)) / variance, ("ChiSquared", (size,)))
    average = sympy.Sum(item(sample, i), (i, 1, size)) / size
    squares = sympy.Sum((item(sample, i) - average) ** 2, (i, 1, size))
    derivation.say("Both the mean and the variance are unknown.")
    reduced(derivation, squares)
    if has(variance, theta):
        return Pivot(squares / variance, ("ChiSquared", (size - 1,)))
    derivation.argue("The sample mean is normal, and independent of that sum.", by="Student's theorem")
    return Pivot(
        (average - mean) / sympy.sqrt(squares / (size * (size - 1)), evaluate=False), ("StudentT", (size - 1,))
    )


def _pivot(derivation: Derivation, parts: Sequence[Part], theta: Expr, index: str, known: set[Expr]) -> Pivot:
    if len(parts) == 1 and (found := _normal_with_unknown_variance(derivation, parts[0], theta, index, known)):
        return found
    alone = len(parts) == 1 and parts[0].size is None
    statistic = (
        symbol(parts[0].variables[0].name)
        if alone
        else as_random(require(evidence(derivation, parts, theta, index))[0], parts)
    )
    _, reduction = in_few_variables(derivation, statistic)
    variable, statistic = (reduction.variable, reduction.statistic) if reduction else (statistic, statistic)
    family, arguments = _family(derivation, variable.name) or ("", ())
    if family == "Normal":
        derivation.say("Standardising leaves a law that is free of $#1$.", theta)
        return Pivot(
            (statistic - arguments[0]) / tidy(sympy.sqrt(arguments[1]), derivation.signs),
            ("Normal", (sympy.S.Zero, sympy.S.One)),
        )
    if family in ("Gamma", "Exponential") and not any(has(shape, theta) for shape in arguments[:-1]):
        derivation.say("Twice its rate times a gamma variable is chi-square, which is free of $#1$.", theta)
        return Pivot(
            2 * arguments[-1] * statistic, ("ChiSquared", (2 * (arguments[0] if family == "Gamma" else sympy.S.One),))
        )
    point = symbol(derivation.fresh("c", "k", "w"))
    with derivation.locally():
        derivation.facts = derivation.facts.with_symbols(point.name)
        span = randomness_of(derivation).support(variable.name)
        derivation.provide([gap for gap in (point - span[0], span[1] - point) if not has(gap, sympy.oo)])
        below = chance(derivation, relation(derivation.formula(variable), "<=", derivation.formula(point))).value
    derivation.argue(
        "A continuous variable put into its own distribution function is uniform.",
        by="the probability integral transform",
    )
    return Pivot(below.xreplace({point: statistic}), ("Uniform", (sympy.S.Zero, sympy.S.One)))


def _refined(derivation: Derivation, law: Law, quantile: Expr, chance: Expr) -> Node:
    """A quantile after one Newton step on the quadrature of the pivot's density."""
    area = Node(
        "int",
        "",
        (law.lower, derivation.formula(quantile), derivation.formula("(#1)", law.density), name_tree(law.point)),
    )
    return derivation.formula(r"#1 + \frac{#2 - #3}{#4}", quantile, chance, area, law.at(derivation.formula(quantile)))


def _bounds(
    derivation: Derivation,
    parts: Sequence[Part],
    pivot: Pivot,
    theta: Expr,
    level: Expr,
    observed: Observed | None,
    index: str,
) -> None:
    q, tail = symbol(derivation.fresh("q", "z", "w")), (1 - level) / 2
    law = named_law(derivation, pivot.named, derivation.fresh("u", "w", "r"))
    derivation.say("So $#1$.", relation(derivation.formula(pivot.quantity), "~", law.label))
    derivation.state(
        "pivot", derivation.formula(symbol(derivation.fresh("Q", "Z", "U"))), derivation.formula(pivot.quantity)
    )
    derivation.heading("The interval")
    chances = (tail, 1 - tail)
    ends = [derivation.formula(pivot.quantile(found)) for found in chances]
    derivation.say("The pivot lies between $#1$ and $#2$ with probability", *ends)
    derivation.chain(
        Node("int", "", (*ends, derivation.formula(derivation.expression(law.density)), name_tree(law.point)))
    ).equals(level, "equal tails")
    quantity = as_observed(pivot.quantity, parts).xreplace(sample_means(derivation, parts, index))
    with derivation.locally():
        span = [derivation.expression(end) for end in (law.lower, law.upper)]
        derivation.provide([gap for gap in (q - span[0], span[1] - q) if not has(gap, sympy.oo)])
        signs = derivation.signs
        roots = [
            r
            for r in equations.roots(quantity - q, theta, signs)
            if not (signs.positive(theta) and signs.nonnegative(-r))
        ]
        if not roots:
            raise NoDerivation("the pivot cannot be solved for the parameter")
        root = (
            sympy.Add(*(tidy(term, signs) for term in sympy.Add.make_args(sympy.expand_mul(roots[0]))))
            if has(roots[0], sympy.Add) and pivot.named[0] in ("Normal", "StudentT")
            else roots[0]
        )
        derivation.solve(
            relation(derivation.formula(quantity), "=", derivation.formula(q)), theta, "the pivot at an end"
        ).iff(relation(derivation.formula(theta), "=", derivation.formula(root)), "solve")
        slope = derivation.number(derivation.formula(derivative(root, q).xreplace({q: interior(*span)})))
    derivation.provisos = ()
    if observed:
        observed.announce(derivation)
    for result, found in zip(("lower", "upper"), chances[:: -1 if slope.kind == "neg" else 1], strict=True):
        letter, quantile = symbol(derivation.fresh(result[0].upper(), result[0])), pivot.quantile(found)
        chain = derivation.let(letter, root.xreplace({q: quantile}), f"the {result} end")
        numeric = bool(observed) and not (observed and observed.put(chain.value, derivation).free_symbols)
        with derivation.locally():
            derivation.define(q, _refined(derivation, law, quantile, found))
            derivation.check(
                result,
                chain,
                "a Newton step on the quadrature of the pivot's density",
                against=derivation.formula(root),
            )
        if numeric:
            chain.then("approx", derivation.number(letter, 8), "put in the data")
            derivation.approximate(result, chain.first)
        else:
            derivation.state(result, chain.first, chain.exact)


def interval(
    derivation: Derivation,
    model: Model,
    parameter: str,
    level: Fraction | None,
    data: Data | None,
    known: Sequence[str],
) -> None:
    derivation.facts = fixing(tested(model), [parameter])
    parts, theta = open_with(derivation, model, [parameter]), symbol(parameter)
    observed = bind(derivation, parts, data) if data else None
    if known:
        derivation.say(("We take ", *listed([name_tree(found) for found in known]), " as known."))
    alpha = error_rate(derivation, None if level is None else 1 - level)
    with settling(derivation, "pivot", "lower", "upper"):
        derivation.heading("A pivot")
        pivot = _pivot(derivation, parts, theta, model.typesetter.index, set(map(symbol, known)))
        _bounds(derivation, parts, pivot, theta, 1 - alpha, observed, model.typesetter.index)
