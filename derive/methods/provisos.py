"""The conditions that steps had to suppose, as a reader would state them."""

from math import prod

import sympy

from derive.algebra.factoring import factored
from derive.meaning.held import Expr
from derive.meaning.signs import Signs


def as_inequality(quantity: Expr, signs: Signs) -> tuple[Expr, Expr]:
    """The larger side and the smaller of `quantity > 0`, without the factors whose sign is known."""
    gap = prod((_unsettled(factor, signs) for factor in sympy.Mul.make_args(factored(quantity))), start=sympy.S.One)
    smaller = -sympy.Add(*(term for term in sympy.Add.make_args(gap) if term.could_extract_minus_sign()))
    return gap + smaller, smaller


def _unsettled(factor: Expr, signs: Signs) -> Expr:
    """The simplest thing with the factor's sign."""
    if signs.positive(factor) or signs.positive(-factor):
        return 1 if signs.positive(factor) else -1
    base, exponent = factor.as_base_exp()
    return base if exponent.is_odd or not exponent.is_Integer else factor
