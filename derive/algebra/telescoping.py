"""Sums that telescope, and the sums with a kink that lead to them, as a mean absolute error does."""

import sympy

from derive.algebra.expansion import linear
from derive.algebra.factoring import factored
from derive.algebra.forms import gathered
from derive.algebra.moves import Move
from derive.algebra.normal import is_zero
from derive.algebra.ratios import polynomial_part, term_ratio
from derive.algebra.tidying import tidy
from derive.meaning import build
from derive.meaning.contents import has
from derive.meaning.held import Expr, Held, release
from derive.meaning.signs import Signs


def at_kink(series: Expr, signs: Signs) -> Move | None:
    """Σ|d| t is Σ d t, less twice the terms in which d is negative."""
    x, lower, upper = series.limits[0]
    sizes = [factor for factor in sympy.Mul.make_args(series.function) if isinstance(factor, sympy.Abs)]
    line = linear(sizes[0].args[0], x) if len(sizes) == 1 else None
    if line is None or not (direction := signs.sign(line[1])):
        return None
    kink = factored(-line[0] / line[1])
    if not all(gap.is_infinite or signs.nonnegative(factored(gap)) for gap in (kink - lower, upper - kink)):
        return None
    deviation, rest = direction * sizes[0].args[0], series.function / sizes[0]
    whole = sympy.Sum(deviation * rest, *series.limits)
    below = build.operation(
        sympy.Sum, -deviation * rest, (x, lower, kink if signs.is_integer(kink) else sympy.floor(kink))
    )
    ends = _differences(whole, signs)
    if ends and build.put(ends[2], {x: lower}) == 0 and (upper.is_infinite or build.put(ends[1], {x: upper}) == 0):
        return Move(2 * below, "the two sides of $#1$ balance", (kink,))
    return Move(whole + 2 * below, "the sign changes at $#1 = #2$", (x, kink))


def _differences(series: Expr, signs: Signs) -> tuple[Expr, Expr, Expr] | None:
    """c, u(x+1) and u(x) such that each term is c(u(x+1) - u(x)): Gosper's method, where its polynomial is a constant.

    A term is a polynomial times t(x), with t(x+1)/t(x) = A(x)/B(x). If the polynomial is a constant multiple of
    A(x) - B(x-1), then u(x) = B(x-1) t(x) serves.
    """
    x, weight = series.limits[0][0], polynomial_part(series)
    ratio = term_ratio(series.function / weight, x, signs) if weight.is_Add else None
    if ratio is None:
        return None
    top, bottom = ratio[0].as_numer_denom()
    top, bottom = (-top, -bottom) if signs.sign(bottom) < 0 else (top, bottom)
    rising, falling = build.product(*(x + a for a in ratio[1])), build.product(*(x + b - 1 for b in ratio[2]))
    top, rising = (-top, -rising) if signs.sign(top) < 0 else (top, rising)
    gap = factored(top * rising - bottom * falling)
    if gap == 0 or has(scale := tidy(weight / gap, signs), x):
        return None
    term = series.function / weight
    return scale, gathered(term * top * rising), gathered(term * bottom * falling)


def as_differences(series: Expr, signs: Signs) -> Move | None:
    found = None if series.limits[0][2].is_infinite else _differences(series, signs)
    if found is None:
        return None
    scale, later, earlier = found
    return Move(scale * sympy.Sum(Held(later) - Held(earlier), *series.limits), "write each term as a difference")


def collapsed(series: Expr, signs: Signs) -> Move | None:
    """The value of a sum that `as_differences` wrote."""
    x, lower, upper = series.limits[0]
    terms = sympy.Add.make_args(series.function)
    subtracted = next((-term for term in terms if isinstance(-term, Held)), None)
    if len(terms) != 2 or subtracted is None or upper.is_infinite:
        return None
    later, earlier = release(series.function + subtracted), release(subtracted)
    if not is_zero(later - build.put(earlier, {x: x + 1}), signs):
        return None
    value = build.put(later, {x: upper}) - build.put(earlier, {x: lower})
    return Move(value if value == 0 else Held(value), "the sum telescopes")
