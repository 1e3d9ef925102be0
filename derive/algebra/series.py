"""The next move on a sum over a range of integers: power sums, and the series that the families are built on.

A term whose ratio t(x+1)/t(x) is z(x+a)/(x+b) is a multiple of the terms of one known series, perhaps shifted.
"""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import sympy
from sympy.functions.combinatorial.numbers import stirling

from derive.algebra import growth, telescoping
from derive.algebra.expansion import is_polynomial, polynomial, terms_in
from derive.algebra.factoring import factored
from derive.algebra.forms import as_gammas, gathered, separated
from derive.algebra.integrals import pull_constants
from derive.algebra.moves import Move
from derive.algebra.normal import are_equal
from derive.algebra.ratios import polynomial_part, term_ratio
from derive.algebra.substitutions import fresh_symbol
from derive.algebra.tidying import tidy
from derive.meaning import build
from derive.meaning.contents import has
from derive.meaning.held import Expr, Held
from derive.meaning.signs import Signs
from derive.meaning.symbolic import binomial

_WRITTEN_OUT, _ADDED_UP, _HIGHEST_POWER = 6, 1000, 12


@dataclass(frozen=True)
class Known:
    """Σ term over j = first..last is `value`. The series in hand starts `skipped` terms later."""

    name: str
    term: Expr
    first: int
    last: Expr
    value: Expr
    skipped: int = 0
    needs: tuple[Expr, ...] = ()


@lru_cache(maxsize=4096)
def next_move(series: Expr, signs: Signs) -> Move | None:
    x, lower, upper = series.limits[0]
    count = upper - lower + 1
    if collapsed := telescoping.collapsed(series, signs):
        return collapsed
    if count.is_Integer and count <= _WRITTEN_OUT:
        values = [build.put(series.function, {x: lower + k}) for k in range(count)]
        return Move(build.total(*(Held(value) if value != 0 else value for value in values)), "write out the terms")
    growth.refuse_divergent(series, signs)
    pulled = pull_constants(series, signs)
    if (
        pulled
        and pulled.reason != "collect powers"
        and term_ratio(series.function, x, signs) is None
        or pulled
        and is_polynomial(series.function, x)
    ):
        return pulled
    move = _power_sums(series, signs)
    # The tail of a series in numbers is added up, and not found from the whole less its first terms.
    if not (move or count.is_Integer and count <= _ADDED_UP and lower.is_number and lower > 2 and series.is_number):
        move = _hypergeometric(series, signs) or telescoping.as_differences(series, signs)
        move = move or _by_falling_factorials(series, signs)
    if move is None and count.is_Integer and count <= _ADDED_UP:
        return Move(
            Held(build.total(*(build.put(series.function, {x: lower + k}) for k in range(count)))), "add up the terms"
        )
    return move or telescoping.at_kink(series, signs)


def _power_sums(series: Expr, signs: Signs) -> Move | None:
    x, lower, upper = series.limits[0]
    coefficients = polynomial(series.function, x)
    if coefficients is None or upper.is_infinite or lower.is_infinite or len(coefficients) > _HIGHEST_POWER:
        return None
    if sum(coefficient != 0 for coefficient in coefficients) > 1:
        parts = [constant * sympy.Sum(x**k, *series.limits) for k, constant in enumerate(coefficients)]
        return Move(build.total(*parts), "sum term by term")
    degree = len(coefficients) - 1
    value = (sympy.bernoulli(degree + 1, upper + 1) - sympy.bernoulli(degree + 1, lower)) / (degree + 1)
    reason = ("count the terms", "the sum of consecutive integers", "the sum of squares", "the sum of cubes")
    return Move(coefficients[-1] * Held(factored(value)), reason[degree] if degree < 4 else "the sum of powers")


def _first_term(series: Expr) -> Expr:
    """Where the terms start, after those that a factor such as x(x-1) makes zero."""
    x, start, _ = series.limits[0]
    factors = [f for f in sympy.Mul.make_args(series.function) if has(f, x) and is_polynomial(f, x)]
    while any(build.put(factor, {x: start}) == 0 for factor in factors):
        start += 1
    return start


def _hypergeometric(series: Expr, signs: Signs) -> Move | None:
    x, lower, upper = series.limits[0]
    ratio = None if lower.is_infinite else term_ratio(series.function, x, signs)
    if ratio is None:
        return None
    start, j = _first_term(series), fresh_symbol("jklm", series, signs=signs)
    known = _known(ratio[0], [a + start for a in ratio[1]], [b + start for b in ratio[2]], upper - start, j, signs)
    if known is None:
        return None
    begins = known.first + known.skipped
    canonical = build.put(known.term, {j: x - start + begins})
    scale = tidy(
        as_gammas(separated(build.quotient(series.function, canonical), signs.between(x, start, upper, whole=True))),
        signs,
    )
    if has(scale, x):
        scale = tidy(build.put(build.quotient(series.function, canonical), {x: start}), signs)
    if begins == start == lower and are_equal(scale, sympy.S.One, signs):
        missing = build.total(*(build.put(known.term, {j: known.first + k}) for k in range(known.skipped)))
        reason = known.name + (
            ", less its first terms" if known.skipped > 1 else ", less its first term" * known.skipped
        )
        value = known.value - missing
        return Move(value if value == 1 else Held(value), reason, needs=known.needs)
    if begins == start == lower:
        return Move(build.product(scale, build.rebuilt(series, (canonical, *series.limits))), "take out the constant")
    shifted = build.product(scale, build.operation(sympy.Sum, known.term, (j, begins, known.last)))
    return Move(
        shifted,
        ("drop the zero terms, cancel, and " if start != lower else "") + "put $#1 = #2$",
        (j, x - start + begins),
    )


def _known(z: Expr, above: list[Expr], below: list[Expr], last: Expr, j: Expr, signs: Signs) -> Known | None:
    """The known series whose terms have the ratio z Π(j+a)/Π(j+b), for j = 0..last."""
    endless = last.is_infinite
    inside = tuple(gap for gap in (1 - z, 1 + z) if not signs.positive(gap))
    if not above and not below:
        if endless:
            return Known("the geometric series", z**j, 0, last, 1 / (1 - z), needs=inside)
        return Known("the finite geometric series", z**j, 0, last, (1 - z ** (last + 1)) / (1 - z)) if z != 1 else None
    whole = next((b for b in below if b.is_Integer and 0 < b < 30), None)
    if whole is None:
        return None
    skipped = int(whole) - 1
    if endless and above == [whole - 1] and below == [whole] and skipped:
        return Known("the logarithmic series", z**j / j, 1, last, -build.log(1 - z), skipped - 1, inside)
    above, last = [a - skipped for a in above], last + skipped
    below = [b - skipped for b in (Counter(below) - Counter([whole])).elements()]
    if endless and not above and not below:
        return Known(
            "the exponential series",
            build.quotient(build.power(z, j), sympy.factorial(j)),
            0,
            last,
            build.exp(z),
            skipped,
        )
    if endless and len(above) == 1 and not below and z != 1 and not (above[0].is_Integer and above[0] <= 0):
        a = above[0]
        ways = (
            factored(sympy.expand_func(sympy.binomial(j + a - 1, a - 1)))
            if a.is_Integer and 0 < a < 5
            else binomial(j + a - 1, j)
        )
        return Known("the negative binomial series", ways * z**j, 0, last, (1 - z) ** -a, skipped, inside)
    if not endless and above == [-last] and not below:
        p, q = (-z).as_numer_denom()
        p, q = (p / (p + q), q / (p + q)) if z.is_Rational and z < 0 else (-p, -q) if signs.sign(q) < 0 else (p, q)
        return Known(
            "the binomial theorem",
            build.product(binomial(last, j), build.power(p, j), build.power(q, last - j)),
            0,
            last,
            (p + q) ** last,
            skipped,
        )
    if not endless and z == 1 and len(above) == 2 and len(below) == 1 and -last in above:
        marked, others = last - sum(above) - 2 * last, below[0] + last - 1
        term = binomial(marked, j) * binomial(others, last - j)
        return Known("Vandermonde's identity", term, 0, last, sympy.binomial(marked + others, last), skipped)
    return None


def _by_falling_factorials(series: Expr, signs: Signs) -> Move | None:
    """x² = x(x-1) + x, so that each part cancels against a factorial."""
    x, weight = series.limits[0][0], polynomial_part(series)
    coefficients = polynomial(weight, x) or []
    rest = build.quotient(series.function, weight)
    falling = [
        factored(build.total(*(constant * stirling(power, k) for power, constant in enumerate(coefficients))))
        for k in range(min(len(coefficients), _HIGHEST_POWER))
    ]
    parts = {
        build.product(*(x - step for step in range(k))): constant for k, constant in enumerate(falling) if constant != 0
    }
    reason, shown = "write $#1 = #2$", (weight, build.total(*(constant * part for part, constant in parts.items())))
    if len(parts) < 2 or not 2 < len(coefficients) <= _HIGHEST_POWER:
        parts, rest, reason = terms_in(series.function, x), sympy.S.One, "sum term by term"
    sums = {
        build.rebuilt(series, (gathered(build.product(part, rest)), *series.limits)): constant
        for part, constant in parts.items()
    }
    if len(parts) < 2 or any(part == series or next_move(part, signs) is None for part in sums):
        return None
    return Move(
        build.total(*(build.product(constant, part) for part, constant in sums.items())),
        reason if len(parts) < 4 else "expand in falling factorials",
        shown,
    )
