"""Fitting a discrete law to a table of values and their counts."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import sympy
from mpmath import mp

from derive.algebra import equations
from derive.algebra.expansion import terms_in
from derive.algebra.forms import separated
from derive.errors import InputError, NoDerivation
from derive.judge import checks
from derive.judge.claims import Relation
from derive.meaning.held import Expr, Held, Slope, symbol
from derive.meaning.model import Model
from derive.meaning.names import name_tree
from derive.meaning.numerals import decimal
from derive.meaning.setting import setting_of
from derive.meaning.slopes import derivative
from derive.meaning.statements import is_infinite
from derive.meaning.tables import Counts, value_range
from derive.methods.derivation import Derivation
from derive.methods.opening import Part, open_with
from derive.methods.vetting import tested
from derive.notation.tree import Node, relation, total

DIGITS = 40
_SHORT = 30


def _ranges(derivation: Derivation, table: Counts, part: Part) -> list[tuple[str, int, int, int | None]]:
    """Each cell's label, count and values. Together they cover the support: what the table leaves out had no count."""
    lower, upper = (derivation.expression(end) for end in (part.laws[0].lower, part.laws[0].upper))
    if not (part.laws[0].discrete and lower.is_Integer and upper.is_number):
        raise InputError("`--fit` needs a discrete law whose support is given in numbers")
    spans = [(label, row[0], *value_range(label)) for label, row in zip(table.rows, table.counts, strict=True)]
    found: list[tuple[str, int, int, int | None]] = []
    following: Expr = lower
    for label, count, first, last in sorted(spans, key=lambda span: lower if span[2] is None else span[2]):
        first = int(lower) if first is None else first
        if first < following or (last or first) > upper or (last is not None and last < first):
            raise InputError(f"`{label}` overlaps another cell, or lies outside the support")
        if first > following:
            found.append(
                (f"{following}-{first - 1}" if first - 1 > following else str(following), 0, int(following), first - 1)
            )
        found.append((label, count, first, last))
        following = sympy.oo if last is None else sympy.Integer(last + 1)
    if not following.is_infinite and following <= upper:
        found.append((f"{following}+", 0, int(following), None))
    return found


def _solved(derivation: Derivation, likelihood: Node, theta: Expr) -> None:
    """The estimate from the likelihood equation, where that has a single root in closed form."""
    signs = derivation.signs
    logarithm = separated(derivation.expression(likelihood), signs)
    kernel = sympy.Add(*(scale * term for term, scale in terms_in(logarithm, theta).items() if term != 1))
    slope = derivative(kernel, theta)
    roots = equations.roots(slope, theta, signs)
    if len(roots) != 1 or not roots[0].is_Rational:
        raise NoDerivation("the likelihood equation has no single rational root")
    derivation.confirm(Relation(likelihood, "=", derivation.formula(kernel), (theta.name,), True), likelihood)
    derivation.say("Its logarithm, less the terms free of $#1$, has the slope", theta)
    derivation.chain(Slope(Held(kernel), theta, 1)).equals(slope, "differentiate")
    equation, root = (
        relation(derivation.formula(left), "=", derivation.formula(right))
        for left, right in ((slope, 0), (theta, roots[0]))
    )
    derivation.solve(equation, theta, "set the slope to zero").iff(root, "solve")
    [check] = checks.against_search(derivation.facts, likelihood, {theta.name: root.args[2]}, set())
    derivation.checks.append(replace(check, result=f"fitted-{theta}"))
    derivation.state(f"fitted-{theta}", _estimate(theta.name), roots[0])
    derivation.say("From here on, let $#1$.", derivation.define(theta, roots[0]))


def _estimate(name: str) -> Node:
    return Node("accent", "hat", (name_tree(name),))


def _fit(derivation: Derivation, likelihood: Node, unknown: Sequence[str], grouped: bool) -> None:
    derivation.heading("The fit")
    derivation.say("The likelihood is the product of each cell's chance raised to its count.")
    if len(unknown) == 1 and not grouped:
        with suppress(NoDerivation), derivation.attempt():
            _solved(derivation, likelihood, symbol(unknown[0]))
            return
    derivation.say("Numerically, it is greatest at")
    values = dict(zip(unknown, checks.search(derivation.facts, likelihood, unknown, checks.DIGITS), strict=True))
    derivation.display(*(relation(name_tree(name), "approx", decimal(value, 10)) for name, value in values.items()))
    for name, value in values.items():
        derivation.define(symbol(name), decimal(value, checks.DIGITS))
        derivation.approximate(f"fitted-{name}", _estimate(name), symbol(name))


def fitted_counts(derivation: Derivation, table: Counts, model: Model) -> tuple[list[tuple[str, int, Fraction]], int]:
    """Each cell's label, count and expected count, and the number of parameters fitted."""
    derivation.facts = tested(model)
    if len(model.variables) != 1:
        raise InputError("`--fit` takes one variable, as in `X ~ Poisson(lambda)`")
    unknown = sorted(setting_of(derivation.facts).densities[model.variables[0].name].parameters)
    [part] = open_with(derivation, model)
    spans, law = _ranges(derivation, table, part), part.laws[0]
    point = name_tree(law.point)

    def chance(first: int, last: int | None) -> Node:
        if first == last:
            return derivation.formula("#1(#2)", part.head, first)
        return derivation.formula(
            r"\sum_{#1=#2}^{#3} #4", point, first, law.upper if last is None else last, part.density()
        )

    def quick(first: int, last: int | None) -> Node:
        """A search sums each cell hundreds of times, so an endless tail is taken by its complement."""
        lower = int(derivation.expression(law.lower))
        if last is None and is_infinite(law.upper) and lower < first <= lower + _SHORT:
            return derivation.formula("1 - #1", chance(lower, first - 1))
        return chance(first, last)

    if unknown:
        seen = [(count, first, last) for _, count, first, last in spans if count]
        if len(seen) < 2:
            raise InputError("all of the counts are in one cell, so nothing can be fitted; give the parameters numbers")
        likelihood = total(*(derivation.formula(r"#1 \log\left(#2\right)", n, quick(a, b)) for n, a, b in seen))
        _fit(derivation, likelihood, unknown, grouped=any(first != last for _, first, last in seen))
    size = sum(count for _, count, _, _ in spans)
    derivation.heading("Expected counts")
    derivation.say("Each is the total, $#1$, times the cell's chance. So the first is", size)
    expected = [derivation.formula(r"#1 \cdot #2", size, chance(first, last)) for _, _, first, last in spans]
    derivation.chain(expected[0]).then("approx", derivation.number(expected[0], 7), "")
    values = [Fraction(mp.nstr(checks.value_of(derivation.facts, formula, DIGITS), DIGITS)) for formula in expected]
    return [(label, count, value) for (label, count, _, _), value in zip(spans, values, strict=True)], len(unknown)
