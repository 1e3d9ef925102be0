"""The term of a sum, as a polynomial and the ratio of one term to the next."""

from collections import Counter

import sympy

from derive.algebra.expansion import is_polynomial, linear
from derive.algebra.factoring import factored
from derive.algebra.forms import as_gammas
from derive.algebra.tidying import tidy
from derive.meaning import build
from derive.meaning.contents import has
from derive.meaning.held import Expr
from derive.meaning.signs import Signs


def polynomial_part(series: Expr) -> Expr:
    x = series.limits[0][0]
    return build.product(*(f for f in sympy.Mul.make_args(series.function) if has(f, x) and is_polynomial(f, x)))


def term_ratio(term: Expr, x: Expr, signs: Signs) -> tuple[Expr, list[Expr], list[Expr]] | None:
    """z, the a's and the b's of t(x+1)/t(x) = z Π(x+a)/Π(x+b)."""
    z, shifts = sympy.S.One, Counter[Expr]()
    for factor in (
        part
        for whole in sympy.Mul.make_args(as_gammas(term))
        for part in sympy.Mul.make_args(factored(whole) if whole.is_Add else whole)
    ):
        base, power = factor.as_base_exp()
        if not has(factor, x):
            continue
        line = linear(power if has(power, x) else base.args[0] if isinstance(base, sympy.gamma) else base, x)
        if line is None or (has(base, x) and not power.is_Integer):
            return None
        offset, slope = line
        if has(power, x):
            z *= base**slope
        elif not isinstance(base, sympy.gamma):
            shifts.update({offset / slope + 1: int(power), offset / slope: -int(power)})
        elif abs(slope) == 1:
            z *= slope**power
            shifts[offset if slope == 1 else 1 - offset] += int(slope * power)
        else:
            return None
    return tidy(z, signs), list((+shifts).elements()), list((-shifts).elements())
